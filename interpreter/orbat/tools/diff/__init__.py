"""Says a rulebook's clauses in a player's words, and what differs between two rulesets."""
