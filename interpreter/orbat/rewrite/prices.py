"""The prices that a list states: what they are after a change, and how its lines write them."""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.check.checker import Checker
from orbat.check.outcome import cost_of
from orbat.model.symbols import POINTS
from orbat.roster.items import Heading, Roster, RosterItem, within
from orbat.roster.layouts.outline import FIGURE, figure

_FIGURES = re.compile(rf"(?<![\d.])(?:{FIGURE})", re.IGNORECASE)
_UNIT = re.compile(r"\s?(?:pts?|points?)\b", re.IGNORECASE)
_IN_FRONT = re.compile(r"(?:\s?(?:pts?|points?))?\s*[-–:]\s+", re.IGNORECASE)
_OPENING = re.compile(r"(?:\s+[-–])?\s*[(\[]?$")
_CLOSING = re.compile(r"(?:\s?(?:pts?|points?)\b)?[)\]]?", re.IGNORECASE)
PRICE = re.compile(rf"\d{_UNIT.pattern}", re.IGNORECASE)


class Prices:
    """What an army costs under a roster's header. Each is None if the army cannot be priced."""

    def __init__(
        self, checker: Checker, roster: Roster, army: Sequence[RosterItem], points: Exact | None
    ) -> None:
        copies = [each.copy() for each in army]
        # A pick is traced to its order by its line, and a new order has none yet.
        for line, copy in enumerate(within(copies), 1):
            copy.line, copy.stated = line, None
        self._outcome = checker.check_roster(Roster(dict(roster.header), copies), points)
        self._lines = {item: line for line, item in enumerate(within(army), 1)}
        self._costs: dict[int | None, Exact] = {}
        for pick in self._outcome.army.inside if self._outcome.army else ():
            if pick.parent and pick.parent.line != pick.line:
                self._costs[pick.line] = self._costs.get(pick.line, 0) + cost_of(pick)
        self.total = self._outcome.costs.get(POINTS)

    def of(self, item: RosterItem) -> Exact | None:
        return self._costs.get(self._lines[item])

    def under(self, heading: Heading) -> Exact | None:
        names = {each.name for each in heading.categories}
        return self.total and sum(self._outcome.categories.get(name, 0) for name in names)


@frozen
class Marks:
    """What stands around a price, such as `[` and ` pts]`. One that is `in_front` begins its line."""

    before: str = " ["
    after: str = " pts]"
    in_front: bool = False

    def around(self, price: Exact) -> str:
        return f"{self.before}{format_number(price)}{self.after}"


def marks_in(words: str, stated: Exact) -> Marks:
    if (first := _FIGURES.match(words)) and (sign := _IN_FRONT.match(words, first.end())):
        return Marks("", sign[0], True)
    if not (found := price_in(words, stated)):
        return Marks()
    before, after = _OPENING.search(words, 0, found.start()), _CLOSING.match(words, found.end())
    marks = Marks(before[0] if before else "", after[0] if after else "")
    is_balanced = marks.before.endswith(("(", "[")) == marks.after.endswith((")", "]"))
    return evolve(marks, before=marks.before or " ") if is_balanced and marks.after else Marks()


def price_in(words: str, stated: Exact) -> re.Match[str] | None:
    """A count or a limit may have the same figure. A price has a bracket or `pts`, and comes first."""
    same = [each for each in _FIGURES.finditer(words) if figure(each[0]) == stated]
    marked = (
        each
        for each in same
        if _UNIT.match(words, each.end())
        or words[each.start() - 1 : each.start()] in ("(", "[")
        or words[each.end() :].lstrip().startswith("/")
    )
    return next(marked, same[0] if same else None)


def repriced(words: str, stated: Exact | None, price: Exact | None) -> str:
    if stated is None or price is None or price == stated or not (found := price_in(words, stated)):
        return words
    return words[: found.start()] + format_number(price) + words[found.end() :]
