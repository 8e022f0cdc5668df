"""What an editor asks about a text. Only `server`, `session` and `positions` need pygls."""
