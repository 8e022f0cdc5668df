"""One package for each author's or player's tool. None imports another."""
