"""A list's lines, grouped by the unit and the force that they belong to.

Dwarf Allies         a ForceBlock
  10 Warriors        the head of a UnitBlock
    Champion: Axe    one of its details
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

from attrs import define, evolve, field

from orbat.base import limits
from orbat.engine.entries import Option
from orbat.engine.roster_items import RosterItem
from orbat.model.symbols import Symbol
from orbat.roster.counts_and_prices import WrittenPrice, price_in_front
from orbat.roster.lines import Role, RosterLine
from orbat.roster.matching import Matcher, is_imported
from orbat.roster.phrases import Link, NameStart, openings
from orbat.roster.questions import TooBigError
from orbat.roster.tokens import Tokens

# A line that ends in one of these may go on below.
CONTINUED_BY = (",", "and", "with", "on", "+", ":")


@define(eq=False)
class TokenLine:
    """A line that names something. Its words begin at the token `start`, after any `price` in front."""

    line: RosterLine
    tokens: Tokens
    start: int = 0
    price: WrittenPrice | None = None
    parent: "TokenLine | None" = None
    link: Link = Link.INSIDE

    @classmethod
    def of(cls, line: RosterLine, tokens: Tokens, matcher: Matcher) -> Self:
        price = None if line.role is Role.DETAIL else price_in_front(tokens, matcher.currencies)
        if price and not matcher.starts_name(tokens, 0):
            return cls(line, tokens, price.end, price)
        return cls(line, tokens)

    @cached_property
    def openings(self) -> list[NameStart]:
        return openings(self.tokens, self.start)


@define(eq=False)
class UnitBlock:
    """The lines of one unit, or of one item that a whole force takes.

    Its name runs from `opening` to `end`, and may mean any of the `options`, each with its distance. If it
    `is_near`, the rulebook has no such name, and the options are the nearest ones. `attached` are the units
    that an app lists, and prices, as part of this one. A line such as `Characters: Daimyo, Monk`
    `may_list_units` where options would stand. `item` is what the block is read as.
    """

    head: TokenLine
    opening: NameStart
    end: int
    options: dict[Option, int]
    force: "ForceBlock"
    heading: frozenset[Symbol] = frozenset()
    is_near: bool = False
    in_app_header: bool = False
    may_list_units: bool = False
    details: list[TokenLine] = field(factory=list)
    attached: list["UnitBlock"] = field(factory=list)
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
class ForceBlock:
    """The army, or a force in it. One that is `by_layout` was opened by an app's heading.

    `army_choices` are the items that an imported force takes as a whole, such as a detachment. `supplied` are
    those that the reader added to it.
    """

    item: RosterItem
    parent: "ForceBlock | None" = None
    by_layout: bool = False
    parts: list["ForceBlock | UnitBlock"] = field(factory=list)
    army_choices: list[UnitBlock] = field(factory=list)
    supplied: list[RosterItem] = field(factory=list)

    def add(self, block: UnitBlock) -> UnitBlock:
        self.parts.append(block)
        # What an imported force takes as a whole can change the prices of its units.
        if block.is_item and all(each.offered_by and is_imported(each.entry) for each in block.options):
            self.army_choices.append(block)
        return block

    def open(self, item: RosterItem, by_layout: bool = False) -> "ForceBlock":
        self.parts.append(force := ForceBlock(item, self, by_layout))
        return force

    @property
    def offered_forces(self) -> list[Option]:
        return [each for each in self.item.option.compiled.options.values() if each.entry.sort == "force"]

    @property
    def blocks(self) -> Iterator[UnitBlock]:
        for part in self.parts:
            yield from part.blocks if isinstance(part, ForceBlock) else (part,)

    @property
    def forces(self) -> Iterator["ForceBlock"]:
        """The forces inside it, at any depth."""
        for part in self.parts:
            if isinstance(part, ForceBlock):
                yield part
                yield from part.forces

    def items(self) -> list[RosterItem]:
        """The roster items of all that is inside it and has been read."""
        items = list(self.supplied)
        for part in self.parts:
            if isinstance(part, ForceBlock):
                part.item.items = part.items()
                if part.parts or not part.by_layout or part.item.stated is not None:
                    items.append(part.item)
            elif part.item:
                items.append(part.item)
        return items

    def around(self, items: list[RosterItem]) -> list[RosterItem]:
        """A trial army with just these items in this force, and the army choices that can affect them."""
        chosen = [block.item for block in self.army_choices if block.item]
        inside = [*self.supplied, *chosen, *items]
        if self.parent is None:
            return inside
        return self.parent.around([evolve(self.item, number=None, copies=1, items=inside)])


@define(eq=False)
class OpenLine:
    """A line that later ones could belong to: a `force`, a `row` of a `block`, or an unread line.

    `breaks` is how many blank lines came before it, and `last_word` is the sign or word that it ends in.
    """

    indent: int = -1
    rank: int = 0
    breaks: int = 0
    last_word: str = ""
    force: ForceBlock | None = None
    block: UnitBlock | None = None
    row: TokenLine | None = None

    @property
    def name(self) -> str:
        if self.block:
            return next(iter(self.block.options)).name
        return self.force.item.option.name if self.force else ""


class OpenLines:
    """The stack of lines that the next one could belong to. `open` has them, outermost first.

    `top_level` are all the lines so far that belong to no other.
    """

    def __init__(self, army: ForceBlock) -> None:
        self.open = [OpenLine(force=army)]
        self.top_level: list[OpenLine] = []
        self.breaks = 0
        self.last_line = 0

    @property
    def last(self) -> OpenLine:
        return self.open[-1]

    def base(self, line: RosterLine) -> OpenLine:
        """What the line belongs to, by its indentation alone."""
        return next(open_line for open_line in reversed(self.open) if open_line.indent < line.indent)

    def level_with(self, line: RosterLine) -> list[OpenLine]:
        return [each for each in self.open if each.indent == line.indent and (each.force or each.block)]

    def with_outer_bullet(self, line: RosterLine) -> OpenLine | None:
        """The nearest line with the same indentation and a higher-ranking bullet, or with none."""
        return next((each for each in reversed(self.level_with(line)) if each.rank < line.rank), None)

    def of(self, force: ForceBlock) -> OpenLine:
        """The force's open line. A force that has been closed is opened again."""
        open_line = next((each for each in self.open if each.force is force), None)
        if not open_line:
            assert force.parent
            self.close(self.of(force.parent))
            self.open.append(open_line := OpenLine(force=force))
        return open_line

    def close(self, holder: OpenLine) -> None:
        """Closes the lines inside this one, so that nothing more can belong to them."""
        while self.last is not holder:
            self.open.pop()

    def add(self, holder: OpenLine, row: TokenLine, part: ForceBlock | UnitBlock) -> OpenLine:
        """Opens a line that belongs to this force or block."""
        line, last_word = row.line, row.tokens.keys[row.tokens.count - 1]
        for open_line in self.open:
            if open_line.last_word != ":" and last_word not in CONTINUED_BY:
                open_line.last_word = ""
        force, block = (part, None) if isinstance(part, ForceBlock) else (None, part)
        open_line = OpenLine(line.indent, line.rank, self.breaks, last_word, force, block, row)
        return self._add(holder, line, open_line)

    def unread(self, line: RosterLine) -> None:
        self._add(self.base(line), line, OpenLine(line.indent))

    def _add(self, holder: OpenLine, line: RosterLine, open_line: OpenLine) -> OpenLine:
        self.last_line = line.number
        self.close(holder)
        if len(self.open) > limits.NESTING:
            raise TooBigError(limits.PICKS_TOO_DEEP)
        if holder.indent < 0:
            self.top_level.append(open_line)
        self.open.append(open_line)
        return open_line
