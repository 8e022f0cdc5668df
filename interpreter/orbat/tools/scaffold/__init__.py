"""Starts a new rulebook or variant that already works."""
