"""The engine's input: what a roster asks for, once its lines are matched to the rulebook's entries."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from attrs import define, field

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.engine.entries import Option
from orbat.model.symbols import Symbol, Value

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


@define(eq=False)
class RosterItem:
    """One name in a roster, with the items inside it.

    `number` is the 15 and `copies` the 2 of `2x 15 Samurai`. `stated` is a price that the player wrote,
    which is only compared with the real one. An `implied` item is not in the text: the rulebook left no
    choice about it, or something that the text names is inside it. `element` is the force or selection
    of a saved roster that it was read from.
    """

    option: Option
    line: int | None
    number: int | None = None
    copies: int = 1
    items: list["RosterItem"] = field(factory=list)
    stated: Exact | None = None
    implied: bool = False
    element: "Element | None" = None

    @property
    def times_bought(self) -> int:
        """The number in front of a sized unit or a per-model option counts models, not purchases."""
        is_one = self.option.resolved.sized or self.option.per_model
        return self.copies * (1 if is_one else self.number or 1)

    def copy(self) -> "RosterItem":
        """With copies of all that is inside it."""
        inside = [each.copy() for each in self.items]
        return RosterItem(
            self.option, self.line, self.number, self.copies, inside, self.stated, self.implied, self.element
        )


@define
class HeaderLine:
    key: str
    value: str
    line: int


@define
class CategoryHeading:
    """A line that names a category (one for each book that has the name), with the subtotal that it gives."""

    categories: list[Symbol]
    line: int
    stated: Exact | None = None


@define
class Total:
    stated: Exact
    line: int


@define
class PassedOver:
    """Words of the text that were read as nothing. One that `is_unknown` stands where a name would."""

    text: str
    line: int
    is_unknown: bool = False


@define
class Roster:
    """`header` is by folded key. Any error among `findings` means that a line was not understood.

    `title` is the lines above the first unit that were read as nothing else. `layout` names the app whose
    export this is, and is empty for a typed list. `lines` are those of each unit and each force.
    """

    header: dict[str, HeaderLine] = field(factory=dict)
    items: list[RosterItem] = field(factory=list)
    findings: list[Finding] = field(factory=list)
    title: list[str] = field(factory=list)
    headings: list[CategoryHeading] = field(factory=list)
    totals: list[Total] = field(factory=list)
    layout: str = ""
    passed_over: list[PassedOver] = field(factory=list)
    lines: dict[RosterItem, list[int]] = field(factory=dict)


@define
class GameSetup:
    """`limits` are in ticks. `overruled` are the header's limits that the rules set for themselves."""

    limits: dict[str, Exact] = field(factory=dict)
    overruled: dict[str, tuple[Exact, HeaderLine]] = field(factory=dict)
    settings: dict[Symbol, Value] = field(factory=dict)
    findings: list[Finding] = field(factory=list)


def within(items: Iterable[RosterItem]) -> Iterator[RosterItem]:
    for item in items:
        yield item
        yield from within(item.items)
