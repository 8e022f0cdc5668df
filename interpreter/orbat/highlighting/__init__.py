"""Colours for rulebooks and rosters."""
