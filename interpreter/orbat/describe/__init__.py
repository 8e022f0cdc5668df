"""The English for rules, prices, offers and picks."""
