"""Finds, loads and keeps rulebooks. Below the apps, only this package reads or writes a user's files."""
