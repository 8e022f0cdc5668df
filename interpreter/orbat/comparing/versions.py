"""Loads the two rulesets that a pair of names stands for."""

from collections.abc import Sequence
from contextlib import suppress

from orbat.common.problems import Problem, RulebookError
from orbat.loading.loader import load_ruleset
from orbat.loading.shelf import Reference
from orbat.model.ruleset import Ruleset


def versions(old: str, new: str, book: str | None, variants: Sequence[str]) -> tuple[Ruleset, Ruleset]:
    """With a `book`, both are variants to lay over it. `variants` lie over both. Raises `RulebookError`."""

    def load(*names: str) -> Ruleset:
        return load_ruleset([Reference(name) for name in (*names, *variants)])

    if book:
        return load(book, old), load(book, new)
    before, after = _alone(old), _alone(new)
    if before and after:
        # A variant of one book also serves any book that takes that one in.
        with suppress(RulebookError):
            if after.variants and not before.variants:
                return load(old), load(old, new)
            if before.variants and not after.variants:
                return load(new, old), load(new)
        return load(old), load(new)
    if before:
        return load(old), load(old, new)
    if after:
        return load(new, old), load(new)
    message = f"{old} and {new} are both variants, and neither says which one rulebook to compare them over."
    raise RulebookError([Problem("wrong-file", message, hint="Name the rulebook with `-r BOOK`.")])


def _alone(name: str) -> Ruleset | None:
    """None for a variant that has to be laid over something."""
    try:
        return load_ruleset([Reference(name)])
    except RulebookError as error:
        first, *others = error.diagnostics
        if first.code == "wrong-file" and first.span and first.span.text.startswith("variant") and not others:
            return None
        raise
