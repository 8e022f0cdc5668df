"""Reads BattleScribe's XML. It never needs a DOCTYPE, so a file with one is refused."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn
from xml.etree import ElementTree

from defusedxml import DTDForbidden
from defusedxml.ElementTree import DefusedXMLParser

from orbat.base import limits
from orbat.base.numbers import Exact, simplest
from orbat.formats.text import UnreadableError

_LARGEST = 10 ** (limits.DIGITS - 1)


class _StopAtRoot(ElementTree.TreeBuilder):
    def start(self, *_: object) -> NoReturn:
        raise StopIteration


def parse(text: str, name: str) -> ElementTree.Element:
    text = text.lstrip("\ufeff \t\r\n")
    try:
        # defusedxml parses several times more slowly. A DOCTYPE comes before the root, so it stops there.
        with suppress(StopIteration):
            DefusedXMLParser(target=_StopAtRoot(), forbid_dtd=True).feed(text)
        return ElementTree.fromstring(text)
    except DTDForbidden:
        message = f"{name} has a DOCTYPE, which can declare XML entities, so it is not read."
        raise UnreadableError(message) from None
    except (ElementTree.ParseError, ValueError) as error:
        raise UnreadableError(
            f"{name} is cut short or damaged, so its XML cannot be read ({error}).",
            "Save or download it again.",
        ) from None


@lru_cache(4096)
def number(text: str | None) -> Exact | None:
    """Reads a number that an app wrote as a float, without the noise in its last digits."""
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
