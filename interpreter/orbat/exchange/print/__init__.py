"""`orbat print`: a roster's sheet or an army book, as HTML or PDF, and a roster as text for a forum."""
