"""An event that is kept in a folder: its terms, its players, and every list that they have sent."""
