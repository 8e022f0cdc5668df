"""A unit may become another by a change to its first line alone, and keep the lines that stand under it."""

from collections.abc import Iterator

from orbat.base.numbers import Exact
from orbat.base.text import fold
from orbat.check.outcome import cost_of
from orbat.engine.picks import TICKS
from orbat.engine.plans import CompiledEntry
from orbat.roster.items import RosterItem
from orbat.tools.solve.encode.candidates import Candidate, holds_units, stands_alone
from orbat.tools.solve.search.task import Question

_ROOM = 1000


class Heirs:
    """They are many and seldom of use, so they are added only where they could beat a repair in hand."""

    def __init__(self, question: Question) -> None:
        self._question, layout = question, question.layout
        self._waiting = {
            each.item: holder
            for holder in question.scope.root.walk()
            # In any other list a unit is written as a whole, so none of its lines can be handed on.
            if holds_units(holder.compiled) and layout.is_spelt_out
            for each in holder.inner
            if each.item and layout.is_alone(each.item) and layout.size_line(each.item) == each.item.line
            if any(inner.line != each.item.line for inner in each.item.items)
        }

    def rivals(self, lines: Exact, moved: Exact) -> list[tuple[Candidate, Candidate]]:
        """With their holders. An heir changes a line, and moves at least the points of the unit that goes."""
        return [
            (holder, heir)
            for item, holder in self._waiting.items()
            if lines > 1 or self._cost(item) < moved
            for heir in self._heirs(holder, item)
        ]

    def add(self, rivals: list[tuple[Candidate, Candidate]]) -> bool:
        """Gives whether there was room."""
        if sum(1 for _, heir in rivals for _ in heir.walk()) > _ROOM:
            return False
        for holder, heir in rivals:
            holder.inner.append(heir)
            self._question.scope.equip(heir)
        gone = {heir.replaces for _, heir in rivals}
        self._waiting = {item: holder for item, holder in self._waiting.items() if item not in gone}
        return bool(rivals)

    def _cost(self, item: RosterItem) -> Exact:
        army = self._question.outcome.army
        picks = (
            each
            for each in (army.inside if army else ())
            if each.line == item.line and each.option is item.option
        )
        return sum(map(cost_of, picks)) * TICKS

    def _heirs(self, holder: Candidate, item: RosterItem) -> Iterator[Candidate]:
        scope = self._question.scope
        below = [each for each in item.items if each.line != item.line]
        for option in scope.choices(holder.compiled):
            fits = (
                option is not item.option and stands_alone(option) and scope.may_add(holder.compiled, option)
            )
            if fits and (adopted := _adopted(below, option.compiled)):
                yield Candidate(option, inner=adopted, replaces=item)


def _adopted(items: list[RosterItem], holder: CompiledEntry) -> list[Candidate]:
    return [
        Candidate(option, item, _adopted(item.items, option.compiled))
        for item in items
        for option in holder.names.get(fold(item.option.name), ())[:1]
        if option.resolved.sized == item.option.resolved.sized
    ]
