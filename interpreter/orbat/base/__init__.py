"""What every stage shares: spans, problems, numbers, names and limits."""
