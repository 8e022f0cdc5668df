"""Checks an event's rosters together: finds them, keeps their results, and reports as CSV or HTML."""
