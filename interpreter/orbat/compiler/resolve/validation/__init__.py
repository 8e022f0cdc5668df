"""Stage 4: reports the mistakes that show only once the entries are complete."""
