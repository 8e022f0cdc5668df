"""How a checked roster's prices and rules were worked out, as data for any front end."""
