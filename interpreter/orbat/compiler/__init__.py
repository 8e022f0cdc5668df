"""Turns rulebook text into the model: `syntax` parses each file, and `resolve` works out what they mean.

The caller supplies every rulebook's text, so nothing here reads a user's files.
"""
