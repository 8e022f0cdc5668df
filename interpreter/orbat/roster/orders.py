"""What a roster asks for, once its lines are matched to the rulebook."""

from collections.abc import Iterable, Iterator

from attrs import define, field

from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.engine.options import Option
from orbat.model.things import Thing


@define(eq=False)
class Order:
    """`number` is as written before the name, and `copies` is the 2 of `2x 15 Samurai`.

    `stated` is a price that the player wrote, which is only ever compared.
    """

    option: Option
    line: int | None
    number: int | None = None
    copies: int = 1
    orders: list["Order"] = field(factory=list)
    stated: Exact | None = None


@define
class HeaderLine:
    key: str
    value: str
    line: int


@define
class Heading:
    """A line that names a category (one for each book that has the name), with the subtotal that it gives."""

    categories: list[Thing]
    line: int
    stated: Exact | None = None


@define
class Total:
    stated: Exact
    line: int


@define
class Roster:
    """`header` is by folded key. Any error among `findings` means that a line was not understood.

    `title` is the lines above the first unit that were read as nothing else.
    """

    header: dict[str, HeaderLine] = field(factory=dict)
    orders: list[Order] = field(factory=list)
    findings: list[Finding] = field(factory=list)
    title: list[str] = field(factory=list)
    headings: list[Heading] = field(factory=list)
    totals: list[Total] = field(factory=list)


def within(orders: Iterable[Order]) -> Iterator[Order]:
    for order in orders:
        yield order
        yield from within(order.orders)
