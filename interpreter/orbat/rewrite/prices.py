"""The prices that a roster states: what they are after a change, and where they stand in a line."""

import re
from collections.abc import Sequence

from orbat.base.numbers import Exact, format_number
from orbat.check.checker import Checker
from orbat.describe.picks import cost_of
from orbat.engine.roster_items import CategoryHeading, Roster, RosterItem, within
from orbat.model.symbols import POINTS
from orbat.rewrite.change import RosterChange
from orbat.roster.counts_and_prices import POINT_WORDS
from orbat.roster.layouts.outline import FIGURE, figure
from orbat.roster.writer import PricePlace, PriceStyle

_FIGURES = re.compile(rf"(?<![\d.])(?:{FIGURE})", re.IGNORECASE)
_POINTS = rf"\s?(?:{'|'.join(map(re.escape, sorted(POINT_WORDS)))})\b"
_POINT_WORD = re.compile(_POINTS, re.IGNORECASE)
_IN_FRONT = re.compile(rf"(?:{_POINTS})?\s*[-–:]\s+", re.IGNORECASE)
_OPENING = re.compile(r"(?:\s+[-–])?\s*[(\[]?$")
_CLOSING = re.compile(rf"(?:{_POINTS}(?:\.(?=[)\]]))?)?[)\]]?", re.IGNORECASE)
PRICE = re.compile(rf"\d{_POINTS}", re.IGNORECASE)


class ArmyPrices:
    """What an army and its parts cost under the roster's header. Each is None if it cannot be priced."""

    def __init__(self, checker: Checker, change: RosterChange, army: Sequence[RosterItem]) -> None:
        copies = [each.copy() for each in army]
        # Each item gets a line of its own. New ones have none, and the engine settles `has … when` by line.
        for line, copy in enumerate(within(copies), 1):
            copy.line, copy.stated = line, None
        self._outcome = checker.check_roster(Roster(dict(change.text.roster.header), copies), change.points)
        self._lines = {item: line for line, item in enumerate(within(army), 1)}
        self._costs: dict[int | None, Exact] = {}
        for pick in self._outcome.army.inside if self._outcome.army else ():
            if pick.parent and pick.parent.line != pick.line:
                self._costs[pick.line] = self._costs.get(pick.line, 0) + cost_of(pick)
        self.total = self._outcome.costs.get(POINTS)

    def of(self, item: RosterItem) -> Exact | None:
        return self._costs.get(self._lines[item])

    def under(self, heading: CategoryHeading) -> Exact | None:
        names = {each.name for each in heading.categories}
        return self.total and sum(self._outcome.categories.get(name, 0) for name in names)


def price_style_of(words: str, stated: Exact, place: PricePlace) -> PriceStyle:
    """How a line writes its `stated` price. `place` is where it goes unless the line begins with it."""
    if (first := _FIGURES.match(words)) and (sign := _IN_FRONT.match(words, first.end())):
        return PriceStyle("", sign[0], PricePlace.IN_FRONT)
    if found := price_in(words, stated):
        opening, closing = _OPENING.search(words, 0, found.start()), _CLOSING.match(words, found.end())
        before, after = opening[0] if opening else "", closing[0] if closing else ""
        if after and before.endswith(("(", "[")) == after.endswith((")", "]")):
            return PriceStyle(before or " ", after, place)
    return PriceStyle(place=place)


def price_in(words: str, stated: Exact) -> re.Match[str] | None:
    """Finds the stated price in a line. Of equal figures, one with a bracket or `pts` wins."""
    same = [each for each in _FIGURES.finditer(words) if figure(each[0]) == stated]
    for each in same:
        is_marked = _POINT_WORD.match(words, each.end()) or words[: each.start()].endswith(("(", "["))
        if is_marked or words[each.end() :].lstrip().startswith("/"):
            return each
    return same[0] if same else None


def repriced(words: str, stated: Exact | None, price: Exact | None) -> str:
    """The line with `price` in the place of the `stated` one."""
    if stated is None or price is None or price == stated or not (found := price_in(words, stated)):
        return words
    return words[: found.start()] + format_number(price) + words[found.end() :]
