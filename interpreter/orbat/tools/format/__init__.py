"""`orbat fmt`: gives a rulebook file the standard layout. Start at `formatter.formatted`."""
