"""Everything that a roster is checked against: the books in play, with their variants applied."""

from collections.abc import Mapping
from typing import TypeVar

from attrs import frozen

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.model import clauses
from orbat.model.expressions import Condition
from orbat.model.symbols import Symbol, Value

C = TypeVar("C", bound=clauses.Clause)

# Rival clauses, strongest tier first. The first tier in which one holds decides, and `usual` is what
# the tiers after it would give. A tier has several clauses only if they have conditions.
Tiers = tuple[tuple[C, ...], ...]


@frozen(eq=False, slots=False)
class ResolvedEntry:
    """One entry as one book has it, with the clauses of its kinds and amendments worked in.

    `kinds` may hold categories, in which it then also counts. Offers and defaults stand nearest first.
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
    rules: tuple[clauses.Rule, ...] = ()
    profile: tuple[clauses.ProfileValue, ...] = ()
    stat_changes: tuple[clauses.StatChange, ...] = ()
    shows: tuple[clauses.Show, ...] = ()
    akas: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    notes: tuple[clauses.Text, ...] = ()
    bans: tuple[clauses.Ban, ...] = ()
    set_limits: tuple[clauses.SetLimit, ...] = ()
    whole: Symbol | None = None


@frozen(eq=False, slots=False)
class Book:
    """`army` is the sheet of a roster's top level, and holds the army-wide rules.

    Sheets from the cache are unpacked one by one, so checking never goes through them all: `required`
    are the entries whose limit has a least, and `teams` the forces that are whole armies.
    """

    symbol: Symbol
    army: ResolvedEntry
    entries: Mapping[Symbol, ResolvedEntry]
    categories: tuple[Symbol, ...]
    required: tuple[Symbol, ...] = ()
    teams: tuple[Symbol, ...] = ()


@frozen(eq=False, slots=False)
class Setting:
    """`fixed` is the `set` that keeps a roster's header from changing it."""

    symbol: Symbol
    default: Value
    choices: tuple[str, ...] = ()
    fixed: Span | None = None


@frozen(eq=False, slots=False)
class Expectation:
    """`word` is a verdict, `broken` or `message` (both with `texts`), or empty for a `test`."""

    span: Span
    word: str
    texts: tuple[str, ...] = ()
    test: Condition | None = None


@frozen(eq=False, slots=False)
class Test:
    """The roster's first line is the line after `span`."""

    span: Span
    name: str
    roster: str
    expectations: tuple[Expectation, ...]


@frozen(eq=False, slots=False)
class Ruleset:
    """`rolls` are the stats written like `5+`, which are kept as numbers. `conditional_kinds` are given
    under a condition somewhere, and `second_categories` with `is`.

    `tests` are those of every file, and `fingerprint` stands for the text of them all.
    """

    main: Book
    books: Mapping[Symbol, Book]
    variants: tuple[Symbol, ...]
    settings: tuple[Setting, ...]
    currencies: tuple[str, ...]
    stats: tuple[Symbol, ...]
    rolls: frozenset[Symbol]
    conditional_kinds: frozenset[Symbol]
    second_categories: frozenset[Symbol]
    tests: tuple[Test, ...]
    warnings: tuple[Problem, ...]
    fingerprint: str
    companions: tuple[Symbol, ...] = ()
