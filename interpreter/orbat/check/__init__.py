"""Orders to a priced and judged army, and its report."""
