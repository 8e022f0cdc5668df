"""Checks a roster against a ruleset: its prices, rules, limits, bans and offers."""
