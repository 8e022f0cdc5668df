"""What every layer shares: source spans, problems, findings, exact numbers, text helpers and limits."""
