"""Splits an entry, a book or a ruleset into properties that can be compared one by one.

Offers are compared in offer_changes.py, because one offer may be written over several lines.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto

from attrs import evolve, frozen

from orbat.analysis.bounds import fixed_limit, fixed_price
from orbat.base.text import fold, listed
from orbat.describe.clauses import NO_LIMIT, ClauseDescriber, describe_setting
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book, C, ResolvedEntry, Ruleset, Tiers
from orbat.model.symbols import POINTS
from orbat.tools.diff.counterparts import books_in_play
from orbat.tools.diff.signatures import Signatures


class Aspect(Enum):
    """What a property is about, where that decides how a change to it is worded."""

    COST = auto()
    LIMIT = auto()
    CATEGORY = auto()
    KIND = auto()
    # `has` and `brings`.
    INCLUDED = auto()
    OFFER = auto()
    NAME = auto()
    NOTE = auto()
    # A whole entry is new, or gone.
    ENTRY = auto()
    # Words that have not changed now stand for something else.
    DEFINE = auto()
    OTHER = auto()

    @property
    def has_verb(self) -> bool:
        """Whether its label is a verb, as in `is Mounted`, `has Sword` or `may take Bow`."""
        return self in (Aspect.KIND, Aspect.INCLUDED, Aspect.OFFER)


@frozen
class Property:
    """Such as the label `limit` with the words `1 to 3`. It is unchanged if its `signature` is.

    An old and a new property with the same label and `slot` are one property that has changed. One with no
    slot can only be added or dropped. `sources` are the clauses that state it.
    """

    label: str
    words: str
    signature: Hashable
    slot: Hashable = None
    sources: tuple[clauses.Clause, ...] = ()
    aspect: Aspect = Aspect.OTHER

    @property
    def phrase(self) -> str:
        return f"{self.label} {self.words}" if self.aspect.has_verb else self.words


class PropertyReader:
    """Gives the properties of one of the two rulesets."""

    def __init__(self, ruleset: Ruleset, signatures: Signatures) -> None:
        self.ruleset, self.signatures = ruleset, signatures
        self.describer = ClauseDescriber(ruleset)

    def of_ruleset(self) -> Iterator[Property]:
        ruleset, signature_of = self.ruleset, self.signatures.of
        for setting in ruleset.settings:
            label, slot = f"setting {setting.symbol.name}", signature_of(setting.symbol)
            yield Property(
                label, describe_setting(setting), signature_of((setting.default, bool(setting.fixed))), slot
            )
            if choices := setting.choices:
                yield Property(
                    f"choices of {label}", listed(choices, "or"), signature_of(frozenset(choices)), slot
                )
        yield from (
            Property("currency", each, signature_of(each)) for each in ruleset.currencies if each != POINTS
        )
        stats = {(fold(stat.name), stat in ruleset.rolls): stat.name for stat in ruleset.stats}
        for (folded, is_roll), name in stats.items():
            yield Property("stat", f"{name}, a dice roll" if is_roll else name, (folded, is_roll), folded)

    def of_book(self, book: Book) -> Iterator[Property]:
        yield Property("title", book.symbol.name, fold(book.symbol.name), "title")
        yield from (Property("category", each.name, self.signatures.of(each)) for each in book.categories)
        yield from self._shared_with_army(book.army)

    def of_entry(self, resolved: ResolvedEntry) -> Iterator[Property]:
        symbol, describer, signature_of = resolved.symbol, self.describer, self.signatures.of
        yield Property("name", symbol.name, fold(symbol.name), "name", aspect=Aspect.NAME)
        yield Property("sort", symbol.sort, symbol.sort, "sort")
        yield self.price("cost", resolved.costs, resolved.sized, Aspect.COST)
        limits = resolved.limits
        yield self._of_tiers("limit", limits, describer.limit(limits), Aspect.LIMIT, fixed_limit(limits))
        for label, tiers in (("category", resolved.categories), ("charged to", resolved.charges)):
            yield self._of_tiers(label, tiers, describer.category(tiers), Aspect.CATEGORY)
        for kind in sorted(resolved.kinds, key=lambda kind: kind.name):
            yield Property("is", kind.name, signature_of(kind), signature_of(kind), aspect=Aspect.KIND)
        yield from (self._of_clause(each, each.symbol, Aspect.KIND) for each in resolved.conditional_kinds)
        for _, values in _grouped(resolved.profile, lambda value: value.stat):
            yield Property(
                values[0].stat.name, describer.alternatives(values), signature_of(values), "profile", values
            )
        for label, names in (("aka", resolved.akas), ("id", resolved.ids)):
            by_folded = {fold(name): name for name in names}
            yield from (Property(label, name, folded) for folded, name in by_folded.items())
        if resolved.whole:
            yield Property("a whole army of", resolved.whole.name, signature_of(resolved.whole), "whole")
        yield from self._shared_with_army(resolved)

    def outline(self, resolved: ResolvedEntry) -> str:
        """An entry in one line: its price, category, kinds and limit."""
        describer = self.describer
        parts = [describer.price(resolved.costs, resolved.sized)]
        if resolved.categories:
            parts.append(f"in {describer.category(resolved.categories)}")
        if kinds := [each.words for each in self.of_entry(resolved) if each.aspect is Aspect.KIND]:
            parts.append(f"is {', '.join(kinds)}")
        if (limit := describer.limit(resolved.limits)) != NO_LIMIT:
            parts.append(f"limit {limit}")
        return "; ".join(parts)

    def price(self, label: str, costs: Tiers[clauses.Cost], sized: bool, aspect: Aspect) -> Property:
        amounts = fixed_price(costs, self.ruleset)
        fixed = None if amounts is None else frozenset(amounts)
        found = self._of_tiers(label, costs, self.describer.price(costs, sized), aspect, fixed)
        return evolve(found, signature=(found.signature, sized, bool(costs) and costs[0][0].for_all_models))

    def compounding_changes(self) -> dict[Hashable, tuple[clauses.StatChange, ...]]:
        """For each stat, the changes that build on `usual`, in the order in which they are made."""
        found = {
            change: None
            for book in books_in_play(self.ruleset)
            for resolved in (book.army, *book.entries.values())
            for change in _stat_changes((*resolved.stat_changes, *resolved.offers))
            if model.has_usual(change.value)
        }
        ordered = sorted(found, key=lambda change: change.rank)
        return dict(_grouped(ordered, lambda change: fold(change.stat.name)))

    def _shared_with_army(self, resolved: ResolvedEntry) -> Iterator[Property]:
        """The clauses that the army can have as well as an entry."""
        of_clause = self._of_clause
        yield from (
            of_clause(each, each.entry, Aspect.INCLUDED) for each in (*resolved.has, *resolved.brings)
        )
        yield from (of_clause(default, default.entry) for default in resolved.defaults)
        yield from (of_clause(rule, "rule") for rule in resolved.rules)
        yield from (of_clause(change, change.stat) for change in resolved.stat_changes)
        yield from (of_clause(show, "show") for show in resolved.shows)
        yield from (of_clause(ban, ban.picks) for ban in resolved.bans)
        yield from (of_clause(note, "note", Aspect.NOTE) for note in resolved.notes)
        for currency, limits in _grouped(resolved.set_limits, lambda limit: limit.value.dimension):
            words = self.describer.alternatives(limits)
            yield Property(f"{currency} limit", words, self.signatures.of(limits), "limit", limits)

    def _of_clause(self, clause: clauses.Clause, slot: object, aspect: Aspect = Aspect.OTHER) -> Property:
        text, signature_of = self.describer.clause(clause), self.signatures.of
        return Property(text.label, text.words, signature_of(clause), signature_of(slot), (clause,), aspect)

    def _of_tiers(
        self, label: str, tiers: Tiers[clauses.Clause], words: str, aspect: Aspect, fixed: object = None
    ) -> Property:
        """If the value is `fixed`, only that is compared, and not the clauses that lead to it."""
        signatures = self.signatures
        signature = tuple(map(signatures.in_any_order, tiers)) if fixed is None else signatures.of(fixed)
        return Property(
            label, words, signature, label, tuple(each for tier in tiers for each in tier), aspect
        )


def _grouped(found: Iterable[C], key: Callable[[C], Hashable]) -> Iterator[tuple[Hashable, tuple[C, ...]]]:
    groups: dict[Hashable, list[C]] = {}
    for clause in found:
        groups.setdefault(key(clause), []).append(clause)
    return ((name, tuple(group)) for name, group in groups.items())


def _stat_changes(block: Iterable[clauses.Clause]) -> Iterator[clauses.StatChange]:
    for clause in block:
        if isinstance(clause, clauses.StatChange):
            yield clause
        elif isinstance(clause, clauses.Offer):
            yield from _stat_changes(clause.block)
