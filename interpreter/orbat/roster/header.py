"""The lines at the top of a roster, such as `Rulebook: nippon`, that say what it is checked against."""

import re
from collections.abc import Container

from orbat.base.numbers import Exact
from orbat.base.text import fold
from orbat.engine.roster_items import HeaderLine
from orbat.roster.counts_and_prices import amount
from orbat.roster.lines import RosterLine, split_lines, strip_markup

# A list that was converted from an app's file says in these lines what it lacks, and what was amiss.
NOT_CONVERTED = "Not converted"
WHEN_CONVERTED = "When converted"
CONVERSION_KEYS = (NOT_CONVERTED, WHEN_CONVERTED)

_NUMBER = re.compile(r"(-?)(\d[\d,. ]*?) ?(?:pts?\.?|points?)?")
_SPACED = re.compile(r"\d{1,3}(?: \d{3})+")
# `2.000` is two thousand in much of Europe.
_DOTTED = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_LONGEST = 40
_OTHER_KEYS = {
    **dict.fromkeys(("pack", "event pack", "rules pack", "comp pack"), "House rules"),
    **dict.fromkeys(("limit", "points limit", "point limit", "game size"), "Points"),
}


def header_line(line: RosterLine, keys: Container[str]) -> HeaderLine | None:
    """None unless the line has one of the folded `keys`, or a synonym such as `Limit` for `Points`.

    A key may itself hold a colon.
    """
    at = -1
    while (at := line.text.find(":", at + 1, 200)) >= 0:
        key = line.text[:at].strip()
        if fold(key) not in keys and not (line.indent or line.bullet):
            key = _OTHER_KEYS.get(fold(key), key)
        if fold(key) in keys:
            return HeaderLine(key, line.text[at + 1 :].strip(), line.number)
    return None


def books_named(text: str) -> tuple[str | None, list[str]]:
    """The header's rulebook and house rules, which are needed before the rest can be read."""
    found: dict[str, str] = {}
    for raw in split_lines(text):
        likely = not raw.isascii() or (":" in raw and ("rule" in raw.lower() or "pack" in raw.lower()))
        if likely and (line := header_line(strip_markup(raw, 0), ("rulebook", "house rules"))):
            found.setdefault(fold(line.key), line.value)
    return found.get("rulebook") or None, names_in(found.get("house rules", ""))


def names_in(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if fold(name) not in ("", "none")]


def number_in(value: str) -> Exact | None:
    """The number in a value such as `2 000 pts`. None if there is none, or if it is ambiguous."""
    found = _NUMBER.fullmatch(fold(value)) if len(value) <= _LONGEST else None
    if not found or _DOTTED.fullmatch(found[2]):
        return None
    number = amount(found[2].replace(" ", "") if _SPACED.fullmatch(found[2]) else found[2])
    return -number if number and found[1] else number
