"""Finds what loads but is surely a mistake. Start at `linter.lint`."""
