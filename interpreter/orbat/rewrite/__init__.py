"""Writes a changed army into the text of its roster, and reads the text back to be sure. See rewriter.py."""
