"""What a player may add to a roster, and at what price. The workbench and `orbat show` both ask here."""
