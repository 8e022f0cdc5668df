"""Checks rosters against the folders of rulebooks that `orbat import` writes from BattleScribe data."""
