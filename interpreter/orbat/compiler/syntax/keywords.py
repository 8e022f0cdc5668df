"""The language's keywords, for whatever colours its text without loading the parser."""

KEYWORDS = (
    *("advice", "aka", "amend", "and", "any", "army", "at", "ban", "brings", "category", "charged"),
    *("copies of", "cost", "count", "define", "distinct", "drop", "each", "earlier", "else", "except"),
    *("force", "free", "from", "greatest", "has", "if", "in", "is", "item", "items", "kind", "language"),
    *("least", "limit", "list", "may", "model", "models", "must", "no", "none", "not", "note", "number"),
    *("of", "one", "or", "own", "parent", "per", "per model", "points", "price", "profile", "replace"),
    *("round", "rounded", "rule", "rulebook", "say", "setting", "source", "spent", "stat", "sum of"),
    *("table", "take", "then", "this", "to", "undecided", "unit", "units", "unless", "up", "use", "usual"),
    *("variant", "when", "with", "without", "yes"),
    # These may be names too, where no keyword could stand.
    *("all", "as", "broken", "currency", "default", "down", "expect", "for", "id", "illegal"),
    *("legal", "matches", "message", "set", "show", "swap", "test", "where", "whole"),
)
