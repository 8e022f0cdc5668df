"""Which book and variants each of a pair of names stands for."""

from collections.abc import Sequence
from contextlib import suppress

from orbat.base.problems import Problem, RulebookError
from orbat.model.ruleset import Ruleset
from orbat.workspace.loader import load_ruleset
from orbat.workspace.lookup import Reference

# A book, and then its variants.
Stack = list[Reference]


def versions(old: str, new: str, book: str | None, variants: Sequence[str]) -> tuple[Stack, Stack]:
    """With a `book`, both are variants to lay over it. `variants` lie over both. Raises `RulebookError`."""

    def stack(*names: str) -> Stack:
        references = [Reference(name) for name in (*names, *variants)]
        load_ruleset(references)
        return references

    if book:
        return stack(book, old), stack(book, new)
    before, after = _alone(old), _alone(new)
    if before and after:
        # A variant of one book also serves any book that takes that one in.
        with suppress(RulebookError):
            if after.variants and not before.variants:
                return stack(old), stack(old, new)
            if before.variants and not after.variants:
                return stack(new, old), stack(new)
        return stack(old), stack(new)
    if before:
        return stack(old), stack(old, new)
    if after:
        return stack(new, old), stack(new)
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
