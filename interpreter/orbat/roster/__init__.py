"""Roster text to orders: lines matched to what the rulebook offers."""
