"""Writes a changed army into the text of its list, unit by unit, and reads it back to be sure."""
