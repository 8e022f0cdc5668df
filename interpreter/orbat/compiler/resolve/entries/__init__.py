"""Stage 3: gives each entry the clauses of its kinds and amendments. Start at `book_builder`."""
