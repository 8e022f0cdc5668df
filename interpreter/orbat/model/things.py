"""Everything that has a name. A thing is itself alone, so things compare by identity."""

from attrs import frozen

from orbat.common.numbers import Exact
from orbat.common.spans import Span

ENTRY_SORTS = ("unit", "model", "item", "force")

# A quantity's dimension is one of these, or the name of a currency.
PLAIN = ""
MODELS = "models"
UNITS = "units"
POINTS = "points"

Value = Exact | str | bool


def is_currency(dimension: str) -> bool:
    return dimension not in (PLAIN, MODELS, UNITS)


@frozen(eq=False, slots=False)
class Thing:
    """`sort` is an entry's, or kind, category, stat, currency, setting, define, variable, book or army.

    `owner` is the entry or kind in whose block it was declared.
    """

    sort: str
    name: str
    span: Span
    owner: "Thing | None" = None

    @property
    def is_entry(self) -> bool:
        return self.sort in ENTRY_SORTS

    def __repr__(self) -> str:
        return f"<{self.sort} {self.name}>"
