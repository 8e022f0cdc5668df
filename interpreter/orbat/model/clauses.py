"""What a block says about an entry, with its names looked up."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from orbat.base.spans import Span
from orbat.model.expressions import Condition, Quantity, Selection
from orbat.model.symbols import Symbol, Value

# One quantity for each currency that is named.
Price = Mapping[str, Quantity]

# The keyword that opens a clause, for the classes that stand for several.
LabelWord = Literal["is", "in", "charged to", "is not", "has no", "may not take"]
IncludingWord = Literal["has", "brings", "default"]
TextWord = Literal["aka", "id", "note"]


@frozen(eq=False, slots=False)
class Clause:
    """It holds only where `when` does, worked out at the pick (for a limit or a ban, at the army)."""

    span: Span
    when: Condition | None = field(default=None, kw_only=True)


@frozen(eq=False, slots=False)
class Cost(Clause):
    """`for_all_models` is the price of a sized unit as a whole."""

    price: Price
    per_model: bool = False
    for_all_models: bool = False

    @property
    def sizes(self) -> bool:
        return self.per_model or self.for_all_models


@frozen(eq=False, slots=False)
class Label(Clause):
    """`word` is `is`, `in` or `charged to`; or `is not`, `has no` or `may not take`, which take away."""

    word: LabelWord
    symbol: Symbol


@frozen(eq=False, slots=False)
class Dropping(Clause):
    """Takes away the clauses that start with `word` and one of these things or folded texts."""

    word: str
    names: frozenset[Symbol | str]


@frozen(eq=False, slots=False)
class Limit(Clause):
    minimum: Quantity | None
    maximum: Quantity | None


@frozen(eq=False, slots=False)
class Including(Clause):
    """`word` is `has`, `brings` or `default`."""

    word: IncludingWord
    entry: Symbol
    number: int | None


@frozen(eq=False, slots=False)
class Text(Clause):
    """`word` is `aka`, `id` or `note`."""

    word: TextWord
    text: str


@frozen(eq=False, slots=False)
class ProfileValue(Clause):
    stat: Symbol
    value: Value


@frozen(eq=False, slots=False)
class StatChange(Clause):
    """Changes are made in the order of `rank`: files in the order taken in, and lines from the top."""

    stat: Symbol
    picks: Selection
    value: Quantity
    rank: int


@frozen(eq=False, slots=False)
class SetLimit(Clause):
    """The currency is the value's dimension."""

    value: Quantity


@frozen(eq=False, slots=False)
class SetSetting(Clause):
    setting: Symbol
    value: Value


@frozen(eq=False, slots=False)
class Show(Clause):
    label: str
    value: Quantity


@frozen(eq=False, slots=False)
class Ban(Clause):
    picks: Selection


@frozen(eq=False, slots=False)
class Rule(Clause):
    """`citation` is the text of its `source` line."""

    name: str
    advice: bool
    test: Condition
    say: str = ""
    citation: str = ""
    replaces: "Rule | None" = None


@frozen(eq=False, slots=False)
class RuleChange(Clause):
    """Replaces or drops the rule of that name, or `original` where a variant has already found it."""

    name: str
    advice: bool
    replacement: Rule | None
    original: Rule | None = None


@frozen(eq=False, slots=False)
class Choice:
    """One thing that an offer lists. In a sheet it is always an entry, never a kind.

    `book` is set where it comes `from` another book, and `number` is how many one swap gives. `by` is
    the kind or category that the author named, if it was not the entry itself.
    """

    span: Span
    symbol: Symbol
    price: Price | None = None
    category: Symbol | None = None
    number: int = 1
    book: Symbol | None = None
    by: Symbol | None = None


@frozen(eq=False, slots=False)
class Offer(Clause):
    """The bounds are on all its choices together, or with `apart` on each. In a swap they count swaps.

    Taking nothing is always allowed unless `must`. `block` joins the clauses of whatever is taken.
    """

    choices: tuple[Choice, ...]
    minimum: Quantity | None = None
    maximum: Quantity | None = None
    apart: bool = False
    must: bool = False
    each_model: bool = False
    given_up: Choice | None = None
    block: tuple[Clause, ...] = ()
    replaces: bool = False


@frozen(eq=False, slots=False)
class Whole(Clause):
    """`from "book" whole`: the force is an army of that book."""

    book: Symbol
