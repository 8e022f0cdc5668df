"""The one layout of a rulebook file. `formatter.formatted` is the way in."""
