"""Drafts a new rulebook or variant that already works."""
