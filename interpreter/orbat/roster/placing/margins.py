"""The lines around the units: category headings, totals and an app's footer."""

import re
from collections.abc import Iterator

from orbat.base.numbers import Exact
from orbat.roster.figures import POINT_WORDS, amount, count_at, price_at
from orbat.roster.items import Heading
from orbat.roster.matching import Matcher
from orbat.roster.names import EXACT
from orbat.roster.tokens import CLOSERS, LEADER, Tokens

_SIGNS = frozenset({":", LEADER, ",", ".", "|", "/", "%", *CLOSERS, *CLOSERS.values()})
_TOTALS = frozenset({"total", "subtotal", "sub-total"})
_TOTAL_WORDS = _TOTALS | POINT_WORDS | {"army", "grand", "cost", "list", "roster", "spent", "of", "out"}
_HEADING_WORDS = _TOTALS | POINT_WORDS | {"units", "unit", "choices", "min", "max", "of", "none"}
_FOOTER = re.compile(
    r"(?:(?:list|roster) )?(?:created|exported|generated|made|built) (?:with|by|using|from|in|on) "
    r"|sent from my |data version: |[\[<(]?(?:https?://|www\.)\S+$",
    re.IGNORECASE,
)
_LONGEST = 40


def heading(tokens: Tokens, line: int, matcher: Matcher) -> tuple[Heading, bool] | None:
    """A category's name and nothing but figures. Also gives whether the name was exact."""
    if not (found := matcher.categories.longest(tokens, 0, whole=False)):
        return None
    if not _only(tokens, found.end, _HEADING_WORDS, matcher):
        return None
    return Heading(found.best, line, next(_prices(tokens, found.end, matcher), None)), found.distance == EXACT


def after_heading(tokens: Tokens, matcher: Matcher) -> str:
    """The `Daimyo` of `Characters: Daimyo`."""
    found = matcher.categories.longest(tokens, 0)
    is_label = found and tokens.keys[found.end] in (":", LEADER)
    return tokens.written(found.end + 1, tokens.count) if found and is_label else ""


def total(tokens: Tokens, matcher: Matcher) -> Exact | None:
    """`Total: 1547 pts`, `1547 points total` or `Army total: 1547/2000`."""
    if _TOTALS.isdisjoint(tokens.keys) or not _only(tokens, 0, _TOTAL_WORDS, matcher):
        return None
    tokens = Tokens(tokens.text.replace(":", "-"))
    numbers = (amount(key) for key in tokens.keys)
    first = next((number for number in numbers if number is not None), None)
    return first if {"/", "of"} & set(tokens.keys) else next(_prices(tokens, 0, matcher), first)


def limit(tokens: Tokens) -> Exact | None:
    """The 2000 of a total that is written `1547/2000` or `1547 of 2000`."""
    numbers = [number for key in tokens.keys if (number := amount(key)) is not None]
    return numbers[1] if len(numbers) == 2 and {"/", "of"} & set(tokens.keys) else None


def lone_number(tokens: Tokens, matcher: Matcher) -> Exact | None:
    price = price_at(tokens, 0, matcher.currencies)
    if price and price.end == tokens.count:
        return price.points
    return (
        amount(tokens.keys[0]) if tokens.keys[1] == "/" and _only(tokens, 0, POINT_WORDS, matcher) else None
    )


def is_footer(tokens: Tokens, matcher: Matcher) -> bool:
    """Not if a unit has run into it: after a count, or after a comma."""
    if tokens.count > 2 * _LONGEST or not _FOOTER.match(tokens.text):
        return False
    units = matcher.units
    for at in range(tokens.count):
        count = count_at(tokens, at, in_front=True)
        if (count or tokens.keys[at] == ",") and units.longest(tokens, count.end if count else at + 1):
            return False
    return True


def _only(tokens: Tokens, start: int, words: frozenset[str], matcher: Matcher) -> bool:
    return tokens.count <= _LONGEST and all(
        key in _SIGNS
        or key in words
        or amount(key) is not None
        or any(key in currency for currency in matcher.currencies)
        for key in tokens.keys[start : tokens.count]
    )


def _prices(tokens: Tokens, start: int, matcher: Matcher) -> Iterator[Exact]:
    if "/" not in tokens.keys:
        for at in range(start, tokens.count):
            if (price := price_at(tokens, at, matcher.currencies)) and price.points is not None:
                yield price.points
