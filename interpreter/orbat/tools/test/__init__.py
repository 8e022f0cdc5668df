"""Runs the `test` blocks that authors write beside their rules."""
