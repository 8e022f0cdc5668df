"""Finds legal rosters with OR-Tools CP-SAT."""
