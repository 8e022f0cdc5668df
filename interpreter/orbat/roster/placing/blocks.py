"""A list's lines, grouped by the unit and the force that they belong to."""

from collections.abc import Iterator
from functools import cached_property

from attrs import define, evolve, field

from orbat.engine.options import Option
from orbat.model.symbols import Symbol
from orbat.roster.figures import Price, price_in_front
from orbat.roster.items import RosterItem
from orbat.roster.lines import Line, Role
from orbat.roster.matching import Matcher, is_imported
from orbat.roster.phrases import Link, Opening, openings
from orbat.roster.tokens import Tokens


@define(eq=False)
class Row:
    """A line that names something. Its words begin at `start`, after any `price` in front."""

    line: Line
    tokens: Tokens
    start: int = 0
    price: Price | None = None
    parent: "Row | None" = None
    link: Link = Link.INSIDE

    @cached_property
    def openings(self) -> list[Opening]:
        return openings(self.tokens, self.start)


def row_for(line: Line, tokens: Tokens, matcher: Matcher) -> Row:
    price = None if line.role is Role.DETAIL else price_in_front(tokens, matcher.currencies)
    if price and matcher.starts_name(tokens, 0):
        price = None
    return Row(line, tokens, price.end if price else 0, price)


@define(eq=False)
class Block:
    """The lines of one unit, or of one item that a whole force takes.

    Its name runs from `opening` to `end`, and may be any of `options`, each with its distance. If it
    `is_near`, the rulebook has no such name, and they are those that it nearly is. `attached` are the
    units that an app lists, and prices, as part of this one. A block that `is_term` is in an app's header.
    After a category's name, a line `may_list_units`.
    """

    head: Row
    opening: Opening
    end: int
    options: dict[Option, int]
    force: "Force"
    heading: frozenset[Symbol] = frozenset()
    is_near: bool = False
    is_term: bool = False
    may_list_units: bool = False
    details: list[Row] = field(factory=list)
    attached: list["Block"] = field(factory=list)
    item: RosterItem | None = None

    @property
    def name(self) -> str:
        return self.head.tokens.written(self.opening.start, self.end)

    @property
    def lines(self) -> list[int]:
        return list(dict.fromkeys(row.line.number for row in (self.head, *self.details)))

    @property
    def is_item(self) -> bool:
        return all(option.entry.sort == "item" for option in self.options)


@define(eq=False)
class Force:
    """The army, or a force in it. One that is `by_layout` was opened by an app's heading."""

    item: RosterItem
    parent: "Force | None" = None
    by_layout: bool = False
    parts: list["Force | Block"] = field(factory=list)
    army_choices: list[Block] = field(factory=list)
    supplied: list[RosterItem] = field(factory=list)

    def add(self, block: Block) -> Block:
        self.parts.append(block)
        # What an imported force takes as a whole can change the prices of its units.
        if block.is_item and all(each.offered_by and is_imported(each.entry) for each in block.options):
            self.army_choices.append(block)
        return block

    def open(self, item: RosterItem, by_layout: bool = False) -> "Force":
        self.parts.append(force := Force(item, self, by_layout))
        return force

    @property
    def offered_forces(self) -> list[Option]:
        return [each for each in self.item.option.compiled.options.values() if each.entry.sort == "force"]

    @property
    def blocks(self) -> Iterator[Block]:
        for part in self.parts:
            yield from part.blocks if isinstance(part, Force) else (part,)

    @property
    def forces(self) -> Iterator["Force"]:
        """Those inside it, at any depth."""
        for part in self.parts:
            if isinstance(part, Force):
                yield part
                yield from part.forces

    def items(self) -> list[RosterItem]:
        """Of all that is inside it and has been read."""
        items = list(self.supplied)
        for part in self.parts:
            if isinstance(part, Force):
                part.item.items = part.items()
                if part.parts or not part.by_layout or part.item.stated is not None:
                    items.append(part.item)
            elif part.item:
                items.append(part.item)
        return items

    def around(self, items: list[RosterItem]) -> list[RosterItem]:
        """An army of just these orders, in this force with the items that it and those around it take."""
        chosen = [block.item for block in self.army_choices if block.item]
        inside = [*self.supplied, *chosen, *items]
        if self.parent is None:
            return inside
        return self.parent.around([evolve(self.item, number=None, copies=1, items=inside)])
