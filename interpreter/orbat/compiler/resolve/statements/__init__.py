"""Stage 2: turns the statements of a file into blocks of clauses. Start at `top_level`."""
