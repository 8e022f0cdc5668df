"""Turns syntax trees into a `Ruleset`. `resolver.resolve` runs these stages, each of which is a package:

1. `linking` finds the files that a rulebook needs, and the names that each of them can use.
2. `statements` turns each block into clauses. It calls on `expressions` for the formulas in them.
3. `entries` gives each entry the clauses of its kinds and amendments, and decides which of them apply.
4. `validation` reports the mistakes that show only once the entries are complete.

A mistake is recorded as a problem and never stops the work, so an author sees all of them at once.

In an indexed file, stages 2 and 3 are deferred for each line until a field of an entry needs it.
"""
