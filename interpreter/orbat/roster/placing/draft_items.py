"""A unit's items while its lines are being read, with their numbers as the list gives them."""

from collections import Counter
from collections.abc import Iterator

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.engine.entries import Option
from orbat.engine.roster_items import RosterItem
from orbat.roster.matching import Route
from orbat.roster.placing.compulsory import Quota, maximum, quotas
from orbat.roster.totals_per_model import shared_out


@define(eq=False)
class DraftItem:
    """`route` leads to it from its unit. One that is not `named` is only there for what stands inside it.

    `number` is for each of its holders, or for all of them together if it `is_total`. One that `is_given`
    comes with its holder anyway.
    """

    option: Option
    line: int
    parent: "DraftItem | None" = None
    route: Route = ()
    named: bool = False
    number: int | None = None
    copies: int = 1
    is_total: bool = False
    is_given: bool = False
    stated: Exact | None = None
    inner: list["DraftItem"] = field(factory=list)
    latest: dict[Option, "DraftItem"] = field(factory=dict)

    def add(self, option: Option, line: int) -> "DraftItem":
        self.inner.append(node := DraftItem(option, line, self, (*self.route, option)))
        self.latest[option] = node
        return node

    def last(self, option: Option) -> "DraftItem | None":
        return self.latest.get(option)

    def reach(self, route: Route, line: int) -> "DraftItem":
        """The item at the end of a route from here. Any that are missing on the way are added."""
        node = self
        for option in route:
            node = node.last(option) or node.add(option, line)
        return node

    def within(self) -> Iterator["DraftItem"]:
        """This item, and all inside it."""
        yield self
        for node in self.inner:
            yield from node.within()

    def is_within(self, other: "DraftItem") -> bool:
        return self is other or bool(self.parent and self.parent.is_within(other))

    def item(self) -> RosterItem:
        """The finished roster item of a whole unit."""
        item = self._bare_item()
        item.items = [each for node in self._kept() for each in node._roster_items(1)]
        return item

    def _kept(self) -> list["DraftItem"]:
        return [node for node in self.inner if not node._is_redundant()]

    def _is_redundant(self) -> bool:
        return (self.is_given or not (self.named or self.number)) and not self._kept()

    def _has_totals(self) -> bool:
        return any(node.is_total or node._has_totals() for node in self._kept())

    def _bare_item(self) -> RosterItem:
        number = None if self.is_given else self.number
        return RosterItem(
            self.option, self.line, number, self.copies, [], self.stated, not self.named and not number
        )

    def _roster_items(self, holders: int) -> list[RosterItem]:
        """The finished roster items, with numbers that are for all the `holders` together."""
        item, option = self._bare_item(), self.option
        if option.resolved.sized or (holders == 1 and not self._has_totals()):
            item.items = [each for node in self._kept() for each in node._roster_items(1)]
            item.copies *= holders
            return [item]
        total = item.copies * (item.number or 1) * (1 if self.is_total and item.number else holders)
        if item.number is None and holders == 1 and option.entry.sort != "item":
            # Nothing says how many there are, so there are at least enough to carry what is listed.
            counted = [node for node in self._kept() if node.is_total]
            total = _carriers(counted)
            total, item.implied = min(total, maximum(option) or total), True
            item.number = total if counted and maximum(option) != 1 else None
        item.copies, inner = 1, [each for node in self._kept() for each in node._roster_items(total)]
        if total > 1:
            return shared_out(item, total, inner)
        item.items = inner
        return [item]


def _carriers(nodes: list[DraftItem]) -> int:
    """How many models it takes to carry them all, as far as their offers limit each model."""
    taken = Counter[tuple[Quota, int]]()
    for node in nodes:
        for quota, allowed in quotas(node.option):
            if allowed:
                taken[quota, allowed] += node.number or 1
    return max((-(-number // allowed) for (_, allowed), number in taken.items()), default=1)
