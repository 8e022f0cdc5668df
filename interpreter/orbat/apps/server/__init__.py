"""Serves the workbench and its page over HTTP."""
