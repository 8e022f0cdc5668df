"""Reads BattleScribe's files, and checks its rosters against the books that `orbat import` wrote."""
