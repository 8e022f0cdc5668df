"""Placing: the search for the picks that a list's words describe. It knows the book's offers, and no app."""
