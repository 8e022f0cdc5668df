"""Checking many players' rosters at once: finding them, summing up, and the spreadsheet and page."""
