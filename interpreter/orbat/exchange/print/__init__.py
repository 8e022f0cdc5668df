"""A roster to play from, or an army book: first as plain data, then as a page, a PDF or text for a forum."""
