"""Roster text to orders, in three stages: the layout, the phrases of each line, and placing."""
