"""Evaluates a ruleset: compiles its expressions to closures, builds a roster's army, and prices it.

Every closure takes a pick, which is what `this` means, and a frame, which holds the rest of the context.
"""
