"""Converts BattleScribe data and spreadsheets into Orbat text."""
