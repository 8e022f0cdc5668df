"""Finds what loads but cannot be meant. `linter.lint` is the way in."""
