"""Reads and writes files, and finds, loads and keeps rulebooks. Start at `store.RulebookStore`."""
