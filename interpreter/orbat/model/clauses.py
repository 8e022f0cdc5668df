"""The clauses of a block, such as `cost`, `limit` or `may take`, with their names looked up."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Literal, overload

from attrs import field, frozen

from orbat.base.spans import Span
from orbat.model import expressions as model
from orbat.model.expressions import Condition, Expression, Grant, Named, Quantity, Selection, has_usual
from orbat.model.operators import Operator
from orbat.model.symbols import Symbol, Value

# One quantity for each currency that is named.
Price = Mapping[str, Quantity]

# The keyword that opens a clause, for the classes that stand for several.
LabelWord = Literal["is", "in", "charged to", "is not", "has no", "may not take"]
IncludingWord = Literal["has", "brings", "default"]
TextWord = Literal["aka", "id", "note"]
DropWord = Literal["aka", "ban", "brings", "charged to", "default", "set", "show"]
ExceptionsWord = Literal["keep exceptions", "no exceptions"]


@frozen(eq=False, slots=False, repr=False)
class HouseRule:
    """What a clause in a variant knows about its place there. A later file has a higher `order`.

    `exceptions` says whether it gives way to an older, nearer clause. It is None if the variant does not
    say, and the line would then go under `heading`. A `set` has the setting that it `fixes`, with its value.
    """

    order: int
    heading: Span
    exceptions: ExceptionsWord | None
    fixes: tuple[Symbol, Value] | None = None

    def has_part_in(self, *nodes: Expression | None) -> bool:
        """Whether a part of the expressions is written in this `replace define`, or fixed by this `set`."""
        if self.fixes:
            return self.fixes[0] in map(model.setting_of, model.everything_in(*nodes))
        line = self.heading
        spans = (each.span for each in model.everything_in(*nodes))
        return any(span.source is line.source and line.start <= span.start < line.end for span in spans)


def order_of(house_rule: HouseRule | None) -> int:
    """What a book says comes before every house rule."""
    return house_rule.order if house_rule else -1


@frozen(eq=False, slots=False, repr=False)
class Redefined:
    """Each later `replace define` or `set` that changes a clause, and what the clause meant before them."""

    by: tuple[HouseRule, ...]
    formerly: tuple["Clause", ...]


@frozen(eq=False, slots=False, repr=False)
class Clause:
    """A clause applies only if `when` holds: at the pick, or for a limit or a ban, at the army."""

    span: Span
    when: Condition | None = field(default=None, kw_only=True)
    house_rule: HouseRule | None = field(default=None, kw_only=True)
    redefined: Redefined | None = field(default=None, kw_only=True)


@frozen(eq=False, slots=False, repr=False)
class Cost(Clause):
    """`cost 5 points`. With `for_all_models`, it is the price of a sized unit as a whole.

    With `each`, it is a kind's `each costs`, which applies after every other price. With `on_models`, its
    `usual` includes the prices of the unit's models.
    """

    price: Price
    per_model: bool = False
    for_all_models: bool = False
    each: bool = False
    on_models: bool = False

    @property
    def sizes(self) -> bool:
        return self.per_model or self.for_all_models


@frozen(eq=False, slots=False, repr=False)
class Label(Clause):
    """Gives the entry a kind or a category, as `is Hero` does, or takes something away, as `has no` does."""

    word: LabelWord
    symbol: Symbol


@frozen(eq=False, slots=False, repr=False)
class OneUnit(Clause):
    """`is one unit`: the entries of this kind are copies of each other."""

    kind: Symbol


@frozen(eq=False, slots=False, repr=False)
class Dropping(Clause):
    """`drop ban Griffin`: removes the clauses that start with `word` and one of these names."""

    word: DropWord
    names: frozenset[Symbol | str]


@frozen(eq=False, slots=False, repr=False)
class Limit(Clause):
    minimum: Quantity | None
    maximum: Quantity | None


@frozen(eq=False, slots=False, repr=False)
class Including(Clause):
    """An entry that a pick gets without the roster naming it, as with `has Sword`."""

    word: IncludingWord
    entry: Symbol
    number: int | None
    each_model: bool = False


@frozen(eq=False, slots=False, repr=False)
class Text(Clause):
    """Another name for the entry, its id, or a note."""

    word: TextWord
    text: str


@frozen(eq=False, slots=False, repr=False)
class ProfileValue(Clause):
    stat: Symbol
    value: Value


@frozen(eq=False, slots=False, repr=False)
class StatChange(Clause):
    """`set Save of unit: …`. Changes apply in order of `rank`: file by file, and from the top down."""

    stat: Symbol
    picks: Selection
    value: Quantity
    rank: tuple[int, ...]


@frozen(eq=False, slots=False, repr=False)
class SetLimit(Clause):
    """`set points limit: …`. The currency is the dimension of the value."""

    value: Quantity


@frozen(eq=False, slots=False, repr=False)
class SetSetting(Clause):
    setting: Symbol
    value: Value


@frozen(eq=False, slots=False, repr=False)
class Show(Clause):
    label: str
    value: Quantity


class Edit(Enum):
    """What a `print` or a `hide` does. Several edits of one thing are made in this order."""

    HIDE = auto()
    SET = auto()
    APPEND = auto()
    PREPEND = auto()
    ADD = auto()
    SUBTRACT = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    REPLACE = auto()


class PrintedPart(Enum):
    NAME = "name"
    TEXT = "text"


@frozen(eq=False, slots=False, repr=False)
class Print(Clause):
    """`print` or `hide`. The `subject` is the title of a note, some picks, or None for the pick's profile.

    `part` may be a stat's name. Without one, the subject itself is renamed. With `beside`, only the rows that
    also have that stat are changed. To replace, `texts` has the new text and then the old.
    """

    subject: str | Selection | None
    edit: Edit
    part: PrintedPart | str | None = None
    beside: str = ""
    texts: tuple[str, ...] = ()
    amount: Quantity | None = None


@frozen(eq=False, slots=False, repr=False)
class Ban(Clause):
    picks: Named


@frozen(eq=False, slots=False, repr=False)
class Rule(Clause):
    """`citation` is the text of its `source` line."""

    name: str
    advice: bool
    test: Condition
    say: str = ""
    citation: str = ""
    replaces: "Rule | None" = None


@frozen(eq=False, slots=False, repr=False)
class RuleChange(Clause):
    """Replaces or drops the rule of that name, or `original` where a variant has already found it."""

    name: str
    advice: bool
    replacement: Rule | None
    original: Rule | None = None


@frozen(eq=False, slots=False, repr=False)
class Unlock(Clause):
    """`Horde unlocks …`, where `subject` is "Horde" and `words` is the rest. Its condition is in its grant.

    With `changes`, it removes the earlier lines about that subject. A `drop` has no grant.
    """

    subject: str
    words: str
    grant: Grant | None
    changes: bool


@frozen(eq=False, slots=False, repr=False)
class Choice:
    """One name in an offer's list. In a resolved entry, a kind has been replaced by its entries.

    `book` is set if it comes `from` another book, and `number` is how many of it one swap gives. `by` is the
    kind or category that the author wrote, if that was not the entry itself.
    """

    span: Span
    symbol: Symbol
    price: Price | None = None
    category: Symbol | None = None
    number: int = 1
    book: Symbol | None = None
    by: Symbol | None = None


class Members(Collection[Symbol]):
    """The entries of a kind or a category, in order. All the offers of it share one of these."""

    def __init__(self, entries: Iterable[Symbol]) -> None:
        self._entries = dict.fromkeys(entries)

    def __contains__(self, entry: object) -> bool:
        return entry in self._entries

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


# One name in an offer as it is written, and the entries that it stands for.
ChoiceGroup = tuple[Choice, Collection[Symbol]]


class Choices(Sequence[Choice]):
    """A choice for each entry that an offer lists. An entry that is also named keeps its own price.

    They are made only when they are used, since each of many units may offer a kind of many items.
    """

    def __init__(self, groups: Iterable[ChoiceGroup]) -> None:
        self.groups = tuple(groups)

    @cached_property
    def _all(self) -> tuple[Choice, ...]:
        found: dict[tuple[Symbol, Symbol | None], Choice] = {}
        for choice, entries in self.groups:
            for entry in entries:
                if entry is choice.symbol:
                    found[entry, choice.category] = choice
                elif (entry, choice.category) not in found:
                    found[entry, choice.category] = Choice(
                        choice.span,
                        entry,
                        choice.price,
                        choice.category,
                        choice.number,
                        choice.book,
                        choice.symbol,
                    )
        return tuple(found.values())

    @overload
    def __getitem__(self, place: int) -> Choice: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Choice]: ...
    def __getitem__(self, place: int | slice) -> Choice | Sequence[Choice]:
        return self._all[place]

    def __iter__(self) -> Iterator[Choice]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def __bool__(self) -> bool:
        return any(entries for _, entries in self.groups)

    def __reduce__(self) -> tuple[object, ...]:
        return Choices, (self.groups,)


@frozen(eq=False, slots=False, repr=False)
class Offer(Clause):
    """`may take`, `must take` or `may swap`.

    The minimum and maximum apply to all the choices together, or with `apart` to each one. In a swap they
    count swaps. Taking nothing is allowed unless `must`. The clauses in `block` are added to what is taken.
    """

    choices: Sequence[Choice]
    minimum: Quantity | None = None
    maximum: Quantity | None = None
    apart: bool = False
    must: bool = False
    each_model: bool = False
    given_up: Choice | None = None
    block: tuple[Clause, ...] = ()
    replaces: bool = False


@frozen(eq=False, slots=False, repr=False)
class Whole(Clause):
    """`from "book" whole`: the force is an army of that book."""

    book: Symbol


def expressions_of(clause: Clause) -> Iterator[Expression]:
    """The expressions that a clause holds, its prices included, but not those of an offer's block."""
    yield from (value for value in vars(clause).values() if isinstance(value, Expression))
    if isinstance(clause, Cost):
        yield from clause.price.values()
    elif isinstance(clause, Offer):
        written = (choice for choice, entries in choice_groups(clause) if entries)
        yield from (amount for choice in written for amount in (choice.price or {}).values())


def uses_usual(clause: Clause) -> bool:
    if isinstance(clause, Cost):
        return has_usual(*clause.price.values())
    return isinstance(clause, Limit) and has_usual(clause.minimum, clause.maximum)


def may_ignore_usual(price: Price | None) -> bool:
    """Whether there is a price, and for some roster it owes nothing to the one that it replaces."""
    return price is not None and not any(map(_always_uses_usual, price.values()))


def _always_uses_usual(node: Expression) -> bool:
    match node:
        case model.Usual():
            return True
        case _ if not has_usual(node):
            return False
        case model.If():
            return _always_uses_usual(node.then) and _always_uses_usual(node.otherwise)
        case model.Arithmetic(operator=Operator.LEAST):
            # The least of `usual` and a number does not rise with `usual` beyond that number.
            return all(map(_always_uses_usual, node.operands))
    return any(map(_always_uses_usual, model.parts(node)))


def choice_groups(offer: Offer) -> Sequence[ChoiceGroup]:
    """What the offer lists. This is quicker than going through its choices, if it names a large kind."""
    if isinstance(offer.choices, Choices):
        return offer.choices.groups
    return [(choice, (choice.symbol,)) for choice in offer.choices]


def lists_an_entry_twice(offers: Iterable[Offer]) -> bool:
    groups = sorted((entries for offer in offers for _, entries in choice_groups(offer)), key=len)
    others = [entry for entries in groups[:-1] for entry in entries]
    return len(set(others)) < len(others) or any(entry in groups[-1] for entry in others)


def with_blocks(given: Iterable[Clause]) -> Iterator[Clause]:
    """The clauses, each offer followed by the clauses in its block, at any depth."""
    for clause in given:
        yield clause
        if isinstance(clause, Offer):
            yield from with_blocks(clause.block)
