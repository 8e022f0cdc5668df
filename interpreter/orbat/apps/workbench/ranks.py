"""A roster's orders, each beside the picks that it makes, so that a click can be traced to its words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.check.game_setup import game_setup
from orbat.check.outcome import cost_of, count_of
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.options import Option
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.plans import Engine
from orbat.roster.items import Roster, RosterItem

# What can keep an army from being mustered or priced. The check itself reports it.
FAILURES = (TooManyPicksError, EvaluationError, StepLimitError, RecursionError)


@define(eq=False)
class Rank:
    """`at` is the way to it, by places among `ranks`. One that is not `written` came with another pick."""

    item: RosterItem
    at: tuple[int, ...]
    holder: "Rank | None"
    picks: list[Pick]
    written: bool = True
    ranks: list["Rank"] = field(factory=list)

    @property
    def option(self) -> Option:
        return self.item.option

    @property
    def holds_units(self) -> bool:
        return self.holder is None or self.option.compiled.is_force

    @property
    def count(self) -> int:
        if self.option.resolved.sized or not self.picks:
            return self.item.number or 1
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

    def __init__(self, roster: Roster, engine: Engine) -> None:
        self.engine, self.lines = engine, roster.lines
        self._setup = game_setup(engine.ruleset, roster.header, None)
        self._root = RosterItem(engine.army, None, items=roster.items)
        pick, numbers = self._muster()
        self.size = len(pick.inside) if pick else 0
        self.army = Rank(self._root, (), None, [pick] if pick else [])
        self._fill(self.army, numbers)

    def costs(self, picks: list[Pick]) -> dict[str, Exact] | None:
        try:
            currencies = enumerate(self.engine.ruleset.currencies)
            return {name: sum(cost_of(pick, place) for pick in picks) for place, name in currencies}
        except FAILURES:
            return None

    def trial(self, holder: Rank, item: RosterItem) -> list[Pick]:
        """The picks that this order would make under the holder, with any that it would bring."""
        additions = [(holder.item, item)]
        additions += [
            (each.holder.item, each.item) for each in holder.chain() if each.holder and not each.written
        ]
        for outer, inner in additions:
            outer.items.append(inner)
        root, numbers = self._muster()
        for outer, _ in additions:
            outer.items.pop()
        line = numbers.get(item)
        made = [pick for pick in root.inside if pick.line == line] if root else []
        return [pick for pick in made if pick.parent is made[0].parent]

    def _muster(self) -> tuple[Pick | None, dict[RosterItem, int]]:
        """A pick knows only its line, so here each order is given a number of its own for a line."""
        numbers: dict[RosterItem, int] = {}

        def numbered(item: RosterItem) -> RosterItem:
            number = numbers[item] = len(numbers) + 1
            return RosterItem(item.option, number, item.number, item.copies, list(map(numbered, item.items)))

        with suppress(*FAILURES):
            return build_army(list(map(numbered, self._root.items)), self.engine, self._setup, []), numbers
        return None, numbers

    def _fill(self, holder: Rank, numbers: dict[RosterItem, int]) -> None:
        made: dict[tuple[int | None, Option], list[Pick]] = {}
        for pick in holder.picks[0].children if holder.picks else ():
            made.setdefault((pick.line, pick.option), []).append(pick)
        found = [(item, made.pop((numbers[item], item.option), []), True) for item in holder.item.items]
        found += [(_unwritten(pick), [pick], False) for picks in made.values() for pick in picks]
        for place, (item, picks, written) in enumerate(found):
            holder.ranks.append(Rank(item, (*holder.at, place), holder, picks, written))
            self._fill(holder.ranks[-1], numbers)


def _unwritten(pick: Pick) -> RosterItem:
    """What a roster would say to name the pick and change nothing."""
    counted = pick.compiled.sized or (pick.number > 1 and not pick.option.per_model)
    return RosterItem(pick.option, None, count_of(pick) if counted else None)
