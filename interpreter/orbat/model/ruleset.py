"""Everything that a roster is checked against: the books in play, with their variants applied."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from attrs import frozen

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.model import clauses
from orbat.model.expressions import Condition
from orbat.model.symbols import Symbol, Value

C = TypeVar("C", bound=clauses.Clause)

# Clauses of which only one can apply, such as an entry's own `cost` and its kind's, in order of precedence.
# The first tier that has a clause whose `when` holds decides, and `usual` is what the later tiers would give.
# A tier has several clauses only if they have conditions.
Tiers = tuple[tuple[C, ...], ...]


@frozen(eq=False, slots=False, repr=False)
class HiddenClause:
    """A clause that a house rule is responsible for. It misses `entry`, because `exception` comes first."""

    clause: clauses.Clause
    house_rule: clauses.HouseRule
    exception: Span
    entry: Symbol


@frozen(eq=False, slots=False, repr=False)
class ResolvedEntry:
    """An entry in one book, with the clauses of its kinds and of every amendment merged in.

    `kinds` may include categories, which it then also counts in. Its own offers and defaults come before
    those that it inherits.
    """

    symbol: Symbol
    book: Symbol
    kinds: frozenset[Symbol] = frozenset()
    conditional_kinds: tuple[clauses.Label, ...] = ()
    sized: bool = False
    costs: Tiers[clauses.Cost] = ()
    categories: Tiers[clauses.Label] = ()
    charges: Tiers[clauses.Label] = ()
    limits: Tiers[clauses.Limit] = ()
    has: tuple[clauses.Including, ...] = ()
    brings: tuple[clauses.Including, ...] = ()
    defaults: tuple[clauses.Including, ...] = ()
    offers: tuple[clauses.Offer, ...] = ()
    # Whether a house rule has a `may not take` for it.
    has_withdrawals: bool = False
    rules: tuple[clauses.Rule, ...] = ()
    profile: tuple[clauses.ProfileValue, ...] = ()
    stat_changes: tuple[clauses.StatChange, ...] = ()
    shows: tuple[clauses.Show, ...] = ()
    prints: tuple[clauses.Print, ...] = ()
    akas: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    notes: tuple[clauses.Text, ...] = ()
    bans: tuple[clauses.Ban, ...] = ()
    set_limits: tuple[clauses.SetLimit, ...] = ()
    whole: Symbol | None = None
    # Its nearest kind that says `is one unit`.
    one_unit: Symbol | None = None
    # For one size or imported copy of a unit, that unit, if its limit counts them all together.
    limited_with: Symbol | None = None
    # Only the army has these: its `unlocks` lines, and the rule that checks them and those of its allies.
    unlocks: tuple[clauses.Unlock, ...] = ()
    unlock_rule: clauses.Rule | None = None
    # The stricter house rules that its exceptions hide, where the variant does not say whether they may.
    hidden: tuple[HiddenClause, ...] = ()
    # If there are any, the entry as it would be if they applied.
    without_exceptions: "ResolvedEntry | None" = None

    @property
    def copy_of(self) -> Symbol:
        """What its picks have in common with their copies."""
        return self.one_unit or self.symbol

    @property
    def army_book(self) -> Symbol:
        """For the army, or a force that is a whole army, the book whose army-wide rules apply in it."""
        return self.whole or self.book

    def lists(self, entry: Symbol) -> bool:
        """Whether one of its offers lists the entry."""
        return any(entry in entries for offer in self.offers for _, entries in clauses.choice_groups(offer))


class Entries(Mapping[Symbol, ResolvedEntry]):
    """A book's entries, in the order of their declarations."""

    def offering(self, entry: Symbol) -> Sequence[Symbol]:
        """The entries whose offers list this one."""
        return [symbol for symbol, resolved in self.items() if resolved.lists(entry)]


class BuiltEntries(Entries):
    def __init__(self, entries: Iterable[ResolvedEntry]) -> None:
        self._entries = {resolved.symbol: resolved for resolved in entries}

    def __getitem__(self, symbol: Symbol) -> ResolvedEntry:
        return self._entries[symbol]

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


@frozen(eq=False, slots=False, repr=False)
class Book:
    """`army` is the entry for a roster's top level, and holds the army-wide rules.

    A check must not go through all of `entries`, which is slow in a large book. So `required` lists the
    entries whose limit has a minimum, and `teams` the forces that are whole armies.
    """

    symbol: Symbol
    army: ResolvedEntry
    entries: Entries
    categories: tuple[Symbol, ...]
    required: tuple[Symbol, ...] = ()
    teams: tuple[Symbol, ...] = ()


@frozen(eq=False, slots=False, repr=False)
class Setting:
    """`fixed` is the `set` that keeps a roster's header from changing it."""

    symbol: Symbol
    default: Value
    choices: tuple[str, ...] = ()
    fixed: Span | None = None


@frozen(eq=False, slots=False, repr=False)
class Expectation:
    """`word` is a verdict, `broken` or `message` (both with `texts`), or empty for a `test`."""

    span: Span
    word: str
    texts: tuple[str, ...] = ()
    test: Condition | None = None


@frozen(eq=False, slots=False, repr=False)
class Test:
    """A `test` block. The roster's first line is the line after `span`."""

    span: Span
    name: str
    roster: str
    expectations: tuple[Expectation, ...]


@frozen(eq=False, slots=False, repr=False)
class Doubt:
    """A clause that cannot do what it seems to say. An army for which `test` holds is undecided.

    If a currency is named in `missing_limit`, that is so only while it has no limit.
    """

    problem: Problem
    test: Condition
    missing_limit: str = ""


@frozen(eq=False, slots=False, repr=False)
class Ruleset:
    """The result of compiling: the main book, its allies' books, and the variants applied to them.

    `rolls` are the stats written like `5+`, which are kept as numbers. `conditional_kinds` are the kinds
    that some entry has only under a condition, and `second_categories` the categories given with `is`.
    `tests` come from every file, and `fingerprint` is a hash of all the text. `companions` are the other
    books of an imported game from which the roster takes forces.
    """

    main: Book
    books: Mapping[Symbol, Book]
    variants: tuple[Symbol, ...]
    settings: tuple[Setting, ...]
    currencies: tuple[str, ...]
    # What reports call points, and the currencies that they leave out.
    points_name: str
    hidden_currencies: frozenset[str]
    stats: tuple[Symbol, ...]
    rolls: frozenset[Symbol]
    conditional_kinds: frozenset[Symbol]
    second_categories: frozenset[Symbol]
    tests: tuple[Test, ...]
    warnings: tuple[Problem, ...]
    fingerprint: str
    companions: tuple[Symbol, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    def bans_in_army(self, own_book: Symbol) -> Iterator[tuple[clauses.Ban, Symbol | None]]:
        """Each ban, with the only book whose picks it covers. The army's own bans cover its allies too."""
        yield from ((ban, None) for ban in self.books[own_book].army.bans)
        for book in self.books.values():
            if book.symbol is not own_book:
                yield from ((ban, book.symbol) for ban in book.army.bans)
