"""Data on its way into or out of Orbat: imports, printed sheets and event reports."""
