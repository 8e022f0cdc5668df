"""A list's lines, grouped by the unit and the force that they belong to."""

from collections.abc import Iterator
from functools import cached_property

from attrs import define, evolve, field

from orbat.base import limits
from orbat.engine.options import Option
from orbat.model.symbols import Symbol
from orbat.roster.figures import Price, price_in_front
from orbat.roster.items import RosterItem
from orbat.roster.lines import Line, Role
from orbat.roster.matching import Matcher, is_imported
from orbat.roster.phrases import Link, Opening, openings
from orbat.roster.questions import TooBigError
from orbat.roster.tokens import Tokens

# A line that ends in one of these may go on below.
RUNNING_ON = (",", "and", "with", "on", "+", ":")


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


@define(eq=False)
class Branch:
    """A `force`, or a `row` of a `block`, or with neither, a line that could not be read.

    `breaks` is how many blank lines came before it, and `last_word` is the sign or word that it ends in.
    """

    indent: int = -1
    rank: int = 0
    breaks: int = 0
    last_word: str = ""
    force: Force | None = None
    block: Block | None = None
    row: Row | None = None

    @property
    def name(self) -> str:
        if self.block:
            return next(iter(self.block.options)).name
        return self.force.item.option.name if self.force else ""


class Branches:
    """`open` are outermost first. `top_level` are all the lines so far that stood under no other."""

    def __init__(self, army: Force) -> None:
        self.open = [Branch(force=army)]
        self.top_level: list[Branch] = []
        self.breaks = 0
        self.last_line = 0

    @property
    def last(self) -> Branch:
        return self.open[-1]

    def base(self, line: Line) -> Branch:
        """What the line stands under by its indentation alone."""
        return next(branch for branch in reversed(self.open) if branch.indent < line.indent)

    def level_with(self, line: Line) -> list[Branch]:
        return [each for each in self.open if each.indent == line.indent and (each.force or each.block)]

    def lesser(self, line: Line) -> Branch | None:
        """The nearest line with a lesser bullet, under which this one counts as indented."""
        return next((each for each in reversed(self.level_with(line)) if each.rank < line.rank), None)

    def of(self, force: Force) -> Branch:
        """Opens it again if it has been closed."""
        branch = next((each for each in self.open if each.force is force), None)
        if not branch:
            assert force.parent
            self.close(self.of(force.parent))
            self.open.append(branch := Branch(force=force))
        return branch

    def close(self, holder: Branch) -> None:
        """Nothing more can stand under the lines that are inside this one."""
        while self.last is not holder:
            self.open.pop()

    def grow(
        self, holder: Branch, row: Row, block: Block | None = None, force: Force | None = None
    ) -> Branch:
        line, last_word = row.line, row.tokens.keys[row.tokens.count - 1]
        for branch in self.open:
            if branch.last_word != ":" and last_word not in RUNNING_ON:
                branch.last_word = ""
        return self._add(
            holder, line, Branch(line.indent, line.rank, self.breaks, last_word, force, block, row)
        )

    def unread(self, line: Line) -> None:
        self._add(self.base(line), line, Branch(line.indent))

    def _add(self, holder: Branch, line: Line, branch: Branch) -> Branch:
        self.last_line = line.number
        self.close(holder)
        if len(self.open) > limits.NESTING:
            raise TooBigError(limits.PICKS_TOO_DEEP)
        if holder.indent < 0:
            self.top_level.append(branch)
        self.open.append(branch)
        return branch
