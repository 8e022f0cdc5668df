"""All the words in which rules, prices, limits, offers and picks are shown to a player."""
