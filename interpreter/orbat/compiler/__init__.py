"""Turns rulebook text into the model. It never reads a file."""
