"""Reads BattleScribe's XML, which never needs a document type and so is refused one."""

import math
import re
from fractions import Fraction
from xml.etree import ElementTree

from orbat.base import limits
from orbat.base.numbers import Exact, simplest
from orbat.formats.text import UnreadableError

# Entities can only be declared in a document type, and that only before the first element.
_PROLOGUE = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_LARGEST = 10 ** (limits.DIGITS - 1)


def parse(text: str, name: str) -> ElementTree.Element:
    text = text.lstrip("\ufeff \t\r\n")
    prologue = _PROLOGUE.match(text)
    if prologue and text.startswith("<!D", prologue.end()):
        raise UnreadableError(f"{name} has a DOCTYPE, which can declare XML entities, so it is not read.")
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise UnreadableError(
            f"{name} is cut short or damaged, so its XML cannot be read ({error}).",
            "Save or download it again.",
        ) from None


def number(text: str | None) -> Exact | None:
    """The apps write doubles, so digits past what Orbat reads are only their rounding."""
    try:
        value = float(text or "")
    except ValueError:
        return None
    if not math.isfinite(value):
        return None
    value = max(-_LARGEST, min(value, _LARGEST))
    if value == int(value):
        return int(value)
    return simplest(Fraction(f"{round(value, 8):.{limits.DIGITS - 1}g}"))
