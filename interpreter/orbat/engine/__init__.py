"""A resolved rulebook compiled to functions over picks."""
