"""Rulebook text to a syntax tree."""
