"""The `orbat` command."""
