"""A roster's orders, each beside the picks that it makes, so that a click can be traced to its words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.check.game_setup import agree
from orbat.check.outcome import cost_of, count_of
from orbat.engine.build_army import TooMany, muster
from orbat.engine.options import Option
from orbat.engine.picks import Exhausted, Pick, Unworkable
from orbat.engine.plans import Planner
from orbat.roster.items import Order, Roster

# What can keep an army from being mustered or priced. The check itself reports it.
FAILURES = (TooMany, Unworkable, Exhausted, RecursionError)


@define(eq=False)
class Rank:
    """`at` is the way to it, by places among `ranks`. One that is not `written` came with another pick."""

    order: Order
    at: tuple[int, ...]
    holder: "Rank | None"
    picks: list[Pick]
    written: bool = True
    ranks: list["Rank"] = field(factory=list)

    @property
    def option(self) -> Option:
        return self.order.option

    @property
    def holds_units(self) -> bool:
        return self.holder is None or self.option.plan.is_force

    @property
    def count(self) -> int:
        if self.option.sheet.sized or not self.picks:
            return self.order.number or 1
        return sum(pick.number for pick in self.picks)

    def find(self, at: Sequence[int]) -> "Rank":
        """As far along that way as there is something."""
        return self.ranks[at[0]].find(at[1:]) if at and 0 <= at[0] < len(self.ranks) else self

    def chain(self) -> Iterator["Rank"]:
        """Itself, and then all that it is in."""
        yield self
        if self.holder:
            yield from self.holder.chain()


class Parade:
    """One roster drawn up. `army.order.orders` is the roster's own list."""

    def __init__(self, roster: Roster, planner: Planner) -> None:
        self.planner, self.lines = planner, roster.lines
        self._agreement = agree(planner.ruleset, roster.header, None)
        self._root = Order(planner.army, None, orders=roster.orders)
        pick, numbers = self._muster()
        self.size = len(pick.inside) if pick else 0
        self.army = Rank(self._root, (), None, [pick] if pick else [])
        self._fill(self.army, numbers)

    def costs(self, picks: list[Pick]) -> dict[str, Exact] | None:
        try:
            currencies = enumerate(self.planner.ruleset.currencies)
            return {name: sum(cost_of(pick, place) for pick in picks) for place, name in currencies}
        except FAILURES:
            return None

    def trial(self, holder: Rank, order: Order) -> list[Pick]:
        """The picks that this order would make under the holder, with any that it would bring."""
        additions = [(holder.order, order)]
        additions += [
            (each.holder.order, each.order) for each in holder.chain() if each.holder and not each.written
        ]
        for outer, inner in additions:
            outer.orders.append(inner)
        root, numbers = self._muster()
        for outer, _ in additions:
            outer.orders.pop()
        line = numbers.get(order)
        made = [pick for pick in root.inside if pick.line == line] if root else []
        return [pick for pick in made if pick.parent is made[0].parent]

    def _muster(self) -> tuple[Pick | None, dict[Order, int]]:
        """A pick knows only its line, so here each order is given a number of its own for a line."""
        numbers: dict[Order, int] = {}

        def numbered(order: Order) -> Order:
            number = numbers[order] = len(numbers) + 1
            return Order(order.option, number, order.number, order.copies, list(map(numbered, order.orders)))

        with suppress(*FAILURES):
            return muster(list(map(numbered, self._root.orders)), self.planner, self._agreement, []), numbers
        return None, numbers

    def _fill(self, holder: Rank, numbers: dict[Order, int]) -> None:
        made: dict[tuple[int | None, Option], list[Pick]] = {}
        for pick in holder.picks[0].children if holder.picks else ():
            made.setdefault((pick.line, pick.option), []).append(pick)
        found = [(order, made.pop((numbers[order], order.option), []), True) for order in holder.order.orders]
        found += [(_unwritten(pick), [pick], False) for picks in made.values() for pick in picks]
        for place, (order, picks, written) in enumerate(found):
            holder.ranks.append(Rank(order, (*holder.at, place), holder, picks, written))
            self._fill(holder.ranks[-1], numbers)


def _unwritten(pick: Pick) -> Order:
    """What a roster would say to name the pick and change nothing."""
    counted = pick.plan.sized or (pick.number > 1 and not pick.option.per_model)
    return Order(pick.option, None, count_of(pick) if counted else None)
