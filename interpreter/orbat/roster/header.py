"""The lines at the top of a roster that say what it is to be checked against."""

import re

from orbat.common import limits
from orbat.common.numbers import Exact, exact
from orbat.common.words import fold

KEYS = ("army", "rulebook", "house rules", "points")

_NUMBER = re.compile(r"(-?[0-9]{1,3}(?:,[0-9]{3})+|-?[0-9]+)(?:[.,]([0-9]+))?\s*(?:pts?\.?|points?)?")


def books_named(text: str) -> tuple[str | None, list[str]]:
    """The header's rulebook and house rules, which are needed before the rest can be read."""
    found: dict[str, str] = {}
    for line in text.split("\n"):
        key, colon, value = line.partition("#")[0].partition(":")
        if colon and fold(key) in ("rulebook", "house rules"):
            found.setdefault(fold(key), value.strip())
    return found.get("rulebook") or None, names_in(found.get("house rules", ""))


def names_in(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if fold(name) not in ("", "none")]


def number_in(value: str) -> Exact | None:
    """A comma before exactly three digits groups thousands; any other is a decimal comma."""
    found = _NUMBER.fullmatch(fold(value))
    if not found or sum(map(str.isdecimal, value)) > limits.DIGITS:
        return None
    return exact(found[1].replace(",", "") + (f".{found[2]}" if found[2] else ""))
