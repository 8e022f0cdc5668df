"""`orbat diff`: what changes between two versions of a rulebook, and what that does to rosters."""
