"""Stage 1: finds the files that a rulebook needs, and the names that each of them can use."""
