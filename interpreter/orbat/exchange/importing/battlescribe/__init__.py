"""Converts BattleScribe data into Orbat text."""
