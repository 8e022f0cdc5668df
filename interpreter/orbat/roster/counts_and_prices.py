"""Finds counts such as `20x` and prices such as `[210 pts]` among a line's tokens.

Only a bare number can be either, and it is marked as not `sure`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from orbat.base import limits
from orbat.base.numbers import Exact, exact
from orbat.roster.tokens import BOUNDARIES, CLOSERS, END, LEADER, Tokens

POINT_WORDS = frozenset({"pts", "pt", "points", "point", "p", "pkt", "pkte", "punkte", "p.ti"})

_AMOUNT = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+)(?:[.,](\d+))?")
_DOTTED_AMOUNT = re.compile(r"(\d{1,3}(?:\.\d{3})+),(\d+)")
_MODEL_WORDS = ("models", "model", "strong")

# The currencies that the rulebook declares, as they are spelt in tokens.
Currencies = Sequence[tuple[str, ...]]


class PointsSpelling(tuple[str, ...]):
    """The spelling of the currency that is the game's own name for points."""


class WrittenCount(NamedTuple):
    """A count that stops before the token `end`. `times` is whether it has an `x`, and `units` a `units of`.

    One that is not `sure` stands bare in round brackets or in a column, where it may be a price.
    """

    number: int
    times: bool
    end: int
    sure: bool = True
    units: bool = False


class WrittenPrice(NamedTuple):
    """A price that stops before the token `end`. `points` is None if it is all in other currencies.

    It is `sure` unless it is a bare number, and `named` if it has a word such as `pts`.
    """

    points: Exact | None
    end: int
    sure: bool = True
    named: bool = False


def amount(digits: str) -> Exact | None:
    """A comma before exactly three digits groups thousands; any other is a decimal comma, as in `1.070,5`."""
    if not digits[:1].isdecimal() or too_long(digits):
        return None
    if not (found := _AMOUNT.fullmatch(digits) or _DOTTED_AMOUNT.fullmatch(digits)):
        return None
    return exact(found[1].replace(",", "").replace(".", "") + (f".{found[2]}" if found[2] else ""))


def too_long(digits: str) -> bool:
    return len(digits) > limits.DIGITS and sum(map(str.isdecimal, digits)) > limits.DIGITS


def count_at(tokens: Tokens, at: int, in_front: bool) -> WrittenCount | None:
    """`20x`, `x20`, `20 models`, any of them or `20` in round brackets, and `20` or `2 units of` in front."""
    keys = tokens.keys
    is_small_number = keys[at].isdecimal() and len(keys[at]) < 4
    if in_front and is_small_number and keys[at + 1] in ("unit", "units") and keys[at + 2] == "of":
        return WrittenCount(int(keys[at]), True, at + 3, units=True)
    closer = CLOSERS[keys[at]] if keys[at] in ("(", "[") else ""
    bracketed = bool(closer)
    at += bracketed or (keys[at] == LEADER and not in_front)
    times = keys[at] == "x"
    digits = keys[at + times]
    number = None if "." in digits else amount(digits)
    if not isinstance(number, int):
        return None
    end = at + times + 1
    marked = times or keys[end] == "x" or keys[end] in _MODEL_WORDS
    if marked and not times:
        times, end = keys[end] == "x", end + 1
    if bracketed:
        is_count = keys[end] == closer and (marked or closer == ")")
        return WrittenCount(number, times, end + 1, sure=marked) if is_count else None
    return WrittenCount(number, times, end) if in_front or (marked and tokens.may_end_name(end)) else None


def price_at(tokens: Tokens, at: int, currencies: Currencies) -> WrittenPrice | None:
    """`210 pts`, `(210 pts)`, `(+3)`, `[210]`, `- 210`, `[210 pts, 2 Support]`, or a last bare number."""
    keys = tokens.keys
    opening = keys[at]
    start = at + (opening in CLOSERS or opening == LEADER)
    start += keys[start] in ("+", LEADER) and start > at
    sign = -1 if opening in CLOSERS and keys[start - 1] == LEADER else 1
    if (figure := _figure(tokens, start, currencies, start > at)) is None:
        return None
    points, end, named = figure.points, figure.end, figure.sure
    for _ in currencies:
        more = _figure(tokens, end + 1, currencies) if keys[end] in (",", "+", "/", ";") else None
        if more and more.sure and None in (points, more.points):
            points, end = more.points if points is None else points, more.end
    points = points and points * sign
    if opening in CLOSERS:
        is_price = keys[end] == CLOSERS[opening] and (named or opening == "[" or start > at + 1)
        return WrittenPrice(points, end + 1, named=named or start > at + 1) if is_price else None
    if named or (opening == LEADER and keys[end] in BOUNDARIES):
        return WrittenPrice(points, end, named=named)
    return WrittenPrice(points, end, sure=False) if keys[end] == END else None


def first_price(tokens: Tokens, currencies: Currencies, start: int = 0) -> tuple[int, WrittenPrice | None]:
    """Where the line's first price starts, and that price. With none, it gives the end of the line."""
    for at in range(start, tokens.count):
        if price := price_at(tokens, at, currencies):
            return at, price
    return tokens.count, None


def price_in_front(tokens: Tokens, currencies: Currencies) -> WrittenPrice | None:
    """`210 -`, `210 pts` or `[210]` at the start of a line."""
    keys = tokens.keys
    price = price_at(tokens, 0, currencies)
    if price and price.sure:
        return price._replace(end=price.end + (keys[price.end] in (LEADER, ":", "|", ",")))
    points = amount(keys[0])
    return WrittenPrice(points, 2) if points is not None and keys[1] == LEADER else None


def _figure(tokens: Tokens, at: int, currencies: Currencies, led: bool = False) -> WrittenPrice | None:
    """A number, which is `sure` if its currency is named."""
    keys = tokens.keys
    if (number := amount(keys[at])) is None:
        return None
    # Thousands set apart by a space, as in `[1 500 pts]`. `Cannon 2 190 pts` is two numbers.
    is_grouped = len(keys[at]) == 1 and len(keys[at + 1]) == 3 and tokens.gap_before(at + 1) == " "
    if led and is_grouped and keys[at + 1].isdecimal():
        number, at = number * 1000 + int(keys[at + 1]), at + 1
    if keys[at + 1] in POINT_WORDS:
        return WrittenPrice(number, at + 2 + (keys[at + 2] == "."))
    for currency in currencies:
        end = at + 1 + len(currency)
        if tuple(keys[at + 1 : end]) == currency and keys[end] in BOUNDARIES:
            return WrittenPrice(number if isinstance(currency, PointsSpelling) else None, end)
    return WrittenPrice(number, at + 1, sure=False)
