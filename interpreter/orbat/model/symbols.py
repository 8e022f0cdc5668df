"""Symbols: the entries, kinds, categories and everything else that a rulebook gives a name."""

from typing import Literal

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.base.spans import Source, Span

Sort = Literal[
    "unit",
    "model",
    "item",
    "force",
    "army",
    "kind",
    "category",
    "stat",
    "currency",
    "setting",
    "define",
    "variable",
    "book",
    "unread",
]
ENTRY_SORTS: tuple[Sort, ...] = ("unit", "model", "item", "force")

# A quantity's dimension is one of these, or the name of a currency.
PLAIN = ""
MODELS = "models"
UNITS = "units"
POINTS = "points"

# What follows `as` in a currency's declaration: it is the game's name for points, or it is never printed.
CurrencyRole = Literal["points", "hidden"]

Value = Exact | str | bool


def is_currency(dimension: str) -> bool:
    return dimension not in (PLAIN, MODELS, UNITS)


@frozen(eq=False, slots=False, repr=False)
class NamedSize:
    """What makes an entry one size of a unit: `Shield Wall Horde` is the Horde of the `unit` Shield Wall."""

    unit: "Symbol"
    name: str
    models: int | None


@frozen(eq=False, slots=False, repr=False)
class Symbol:
    """Symbols compare by identity, not by name.

    `owner` is the entry or kind in whose block it was declared. The sort `unread` marks a name whose
    declaration has a mistake, so that its uses are not reported too.
    """

    sort: Sort
    name: str
    span: Span
    owner: "Symbol | None" = None
    role: CurrencyRole | None = None
    # A unit with named sizes is a kind that `has_sizes`. Each of the entries in it has a `size`.
    has_sizes: bool = False
    size: NamedSize | None = None

    @property
    def in_any_size(self) -> "Symbol":
        """The unit of which it is one size, or else itself."""
        return self.size.unit if self.size else self

    @property
    def models(self) -> int | None:
        """The number of models in its named size, if the rulebook gives that."""
        return self.size.models if self.size else None

    @property
    def dimension(self) -> str:
        """The dimension of an amount in this currency."""
        return POINTS if self.role == "points" else self.name

    @property
    def is_entry(self) -> bool:
        return self.sort in ENTRY_SORTS

    def __repr__(self) -> str:
        return f"<{self.sort} {self.name}>"


class _SortSymbol(Symbol):
    """The kind that `any model` or the like stands for. Unpickling gives back the same object."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return any_of, (self.name.removeprefix("any "),)


_SORTS: dict[str, Symbol] = {
    sort: _SortSymbol("kind", f"any {sort}", Span(Source("", ""), 0, 0)) for sort in (*ENTRY_SORTS, "army")
}


def any_of(sort: str) -> Symbol:
    """The kind that `any model` stands for. Every entry of that sort has it without saying so."""
    return _SORTS[sort]
