"""A unit may become another by a change to its first line alone, and keep the lines that stand under it."""

from collections.abc import Iterator

from orbat.base.numbers import Exact
from orbat.base.text import fold
from orbat.check.outcome import cost_of
from orbat.engine.picks import TICKS
from orbat.engine.plans import Plan
from orbat.roster.items import Order
from orbat.tools.solve.candidates import Candidate, holds_units, stands_alone
from orbat.tools.solve.question import Question

_ROOM = 1000


class Heirs:
    """They are many and seldom of use, so they are added only where they could beat a repair in hand."""

    def __init__(self, question: Question) -> None:
        self._question, layout = question, question.layout
        self._waiting = {
            each.order: holder
            for holder in question.scope.root.walk()
            # In any other list a unit is written as a whole, so none of its lines can be handed on.
            if holds_units(holder.plan) and layout.is_spelt_out
            for each in holder.inner
            if each.order and layout.is_alone(each.order) and layout.size_line(each.order) == each.order.line
            if any(inner.line != each.order.line for inner in each.order.orders)
        }

    def rivals(self, lines: Exact, moved: Exact) -> list[tuple[Candidate, Candidate]]:
        """With their holders. An heir changes a line, and moves at least the points of the unit that goes."""
        return [
            (holder, heir)
            for order, holder in self._waiting.items()
            if lines > 1 or self._cost(order) < moved
            for heir in self._heirs(holder, order)
        ]

    def add(self, rivals: list[tuple[Candidate, Candidate]]) -> bool:
        """Gives whether there was room."""
        if sum(1 for _, heir in rivals for _ in heir.walk()) > _ROOM:
            return False
        for holder, heir in rivals:
            holder.inner.append(heir)
            self._question.scope.equip(heir)
        gone = {heir.replaces for _, heir in rivals}
        self._waiting = {order: holder for order, holder in self._waiting.items() if order not in gone}
        return bool(rivals)

    def _cost(self, order: Order) -> Exact:
        army = self._question.outcome.army
        picks = (
            each
            for each in (army.inside if army else ())
            if each.line == order.line and each.option is order.option
        )
        return sum(map(cost_of, picks)) * TICKS

    def _heirs(self, holder: Candidate, order: Order) -> Iterator[Candidate]:
        scope = self._question.scope
        below = [each for each in order.orders if each.line != order.line]
        for option in scope.choices(holder.plan):
            fits = option is not order.option and stands_alone(option) and scope.may_add(holder.plan, option)
            if fits and (adopted := _adopted(below, option.plan)):
                yield Candidate(option, inner=adopted, replaces=order)


def _adopted(orders: list[Order], holder: Plan) -> list[Candidate]:
    return [
        Candidate(option, order, _adopted(order.orders, option.plan))
        for order in orders
        for option in holder.names.get(fold(order.option.name), ())[:1]
        if option.sheet.sized == order.option.sheet.sized
    ]
