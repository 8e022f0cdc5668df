"""What can be known about a rulebook without a roster."""
