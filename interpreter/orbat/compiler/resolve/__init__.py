"""Syntax trees to a resolved rulebook: names, dimensions, kinds and house rules."""
