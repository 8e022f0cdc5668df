"""Builds one book: its entries, what their offers list, and what a roster's top level may take."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from typing import Any

from attrs import evolve

from orbat.base.problems import RulebookError
from orbat.compiler.resolve.entries.drop_and_replace import ChangeApplier, ChangedRules
from orbat.compiler.resolve.entries.entry_builder import EntryBuilder
from orbat.compiler.resolve.entries.inheritance import Inheritance
from orbat.compiler.resolve.entries.membership import Membership
from orbat.compiler.resolve.entries.ranked_clauses import RankedClause
from orbat.compiler.resolve.entries.unlocks import lines_in_force, report_missing_targets, unlock_rule
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.model import clauses
from orbat.model.clauses import (
    Choice,
    Choices,
    Clause,
    Including,
    Label,
    Members,
    Offer,
    Unlock,
    choice_groups,
)
from orbat.model.lazy_entries import OFFERED_BY, LazyEntries, lazy_entry
from orbat.model.ruleset import Book, BuiltEntries, Entries, ResolvedEntry
from orbat.model.symbols import Symbol

_Builders = Mapping[Symbol, "BookBuilder"]


class BookBuilder:
    """`builders` are those of every book, for `from`, and the first is that of the roster's own.

    If `is_lazy`, fields are built when they are used.
    """

    def __init__(
        self,
        book: Symbol,
        symbols: list[Symbol],
        inheritance: Inheritance,
        builders: _Builders,
        is_lazy: bool,
    ) -> None:
        self.book, self.inheritance = book, inheritance
        self.membership = Membership((symbol for symbol in symbols if symbol.is_entry), inheritance)
        self.members = self.membership.members
        self.entry = cache(self._lazy_entry if is_lazy else lambda symbol: self._start(symbol).build())
        self.symbols, self._builders, self._is_lazy = symbols, builders, is_lazy
        self._problems, self._index = inheritance.problems, inheritance.index
        self._changes = ChangeApplier(self.membership, inheritance.effective, inheritance.problems)
        self._started = cache(self._start)
        self._expanded_offers: dict[Offer, Offer] = {}

    def build(self) -> Book:
        symbols = dict.fromkeys([*self.membership.places, *self.borrowed])
        entries: Entries
        if self._is_lazy:
            entries = LazyEntries(self.book, symbols, self._checked_field)
        else:
            entries = BuiltEntries(map(self.entry, symbols))
        limited = self.reached_from(self._index.naming("minimum"))
        required = (each for each in limited if _may_be_required(self.entry(each)))
        categories = tuple(symbol for symbol in self.symbols if symbol.sort == "category")
        return Book(self.book, self.army, entries, categories, tuple(required), self.teams)

    @cached_property
    def army(self) -> ResolvedEntry:
        army = self._start(ARMY).build()
        offers = (*army.offers, self._top_level_offer(army))
        if not any(builder.unlocks for builder in self._builders.values()):
            return evolve(army, offers=offers)
        allies = self._unlocks_of_allies()
        mixed = (force for force in chain(*allies) if self._takes_own_units(force))
        in_play = [line for builder in self._builders.values() for line in builder.unlocks]
        report_missing_targets(self.unlocks, in_play, self._problems)
        lines = [*self.unlocks, *self._house_unlocks_as_a_team_army()]
        rule = unlock_rule(lines, allies, self.teams, mixed)
        return evolve(army, offers=offers, unlocks=lines_in_force(lines), unlock_rule=rule)

    def _house_unlocks_as_a_team_army(self) -> list[RankedClause[Unlock]]:
        """A variant's lines are among those of the roster's own book, but bind each army of a team too."""
        main = next(iter(self._builders.values()))
        if self is main or self.book not in self._index.whole_books:
            return []
        return [line for line in main.unlocks if line.clause.house_rule]

    @cached_property
    def unlocks(self) -> list[RankedClause[Unlock]]:
        return self.inheritance.clauses(ARMY).ranked(Unlock)

    def _takes_own_units(self, force: Symbol) -> bool:
        return any(entry.sort == "unit" for entry in entries_inside(self.entry(force), set()))

    @cached_property
    def forces_by_ally(self) -> dict[Symbol, set[Symbol]]:
        """For each other book, the forces that draw on it."""
        forces: dict[Symbol, set[Symbol]] = {}
        for force in (each for each in self.membership.places if each.sort == "force"):
            for choice, _ in chain(*map(choice_groups, self.entry(force).offers)):
                if choice.book and choice.book is not self.book:
                    forces.setdefault(choice.book, set()).add(force)
        return forces

    def _unlocks_of_allies(self) -> dict[frozenset[Symbol], list[RankedClause[Unlock]]]:
        """For each other book that has unlocks, the forces that draw on it."""
        found: dict[frozenset[Symbol], list[RankedClause[Unlock]]] = {}
        for book, drawing in self.forces_by_ally.items():
            if not self._builders[book].unlocks:
                continue
            lines = found.setdefault(frozenset(drawing), [])
            known = {each.clause for each in lines}
            lines += (each for each in self._builders[book].unlocks if each.clause not in known)
        return found

    @property
    def teams(self) -> tuple[Symbol, ...]:
        targets = (block.target for block in self._index.resolved if block.of_type((clauses.Whole, None)))
        return tuple(each for each in self.reached_from(targets) if self.entry(each).whole)

    @property
    def whole_books(self) -> list[Symbol]:
        """The books of which its teams are whole armies."""
        return [book for team in self.teams if (book := self.entry(team).whole)]

    @cached_property
    def borrowed(self) -> list[Symbol]:
        """The entries of other books that a variant for several books has given to this one."""
        own = {*self.symbols, ARMY}
        foreign = (
            block.target
            for block in self._index.resolved
            if not block.module.is_indexed and not own.issuperset(_symbols_taken(block.clauses))
        )
        targets = dict.fromkeys(foreign)
        found: dict[Symbol, None] = {}
        waiting = [*([ARMY] if ARMY in targets else []), *self.membership.candidates(targets)]
        seen: set[int] = set()
        for holder in waiting:
            for entry in entries_inside(self.entry(holder), seen):
                if entry not in own and entry not in found:
                    found[entry] = None
                    waiting.append(entry)
        return list(found)

    def reached_from(self, targets: Iterable[Symbol]) -> list[Symbol]:
        """Every entry that a block about one of these reaches, and perhaps some others."""
        return [*self.membership.candidates(targets), *self.borrowed]

    def labelled(self, symbol: Symbol) -> Iterator[ResolvedEntry]:
        """The entries that are this entry, or can be of this kind or category."""
        targets = [symbol, *chain(*(self._index.naming(way, symbol) for way in ("is", "is when", "in")))]
        for resolved in map(self.entry, self.reached_from(targets)):
            if symbol is resolved.symbol or symbol in resolved.kinds:
                yield resolved
            else:
                labels = chain(*resolved.categories, *resolved.charges, resolved.conditional_kinds)
                yield from [resolved] if any(label.symbol is symbol for label in labels) else []

    def _start(self, symbol: Symbol) -> EntryBuilder:
        return EntryBuilder(symbol, self.book, self.inheritance, self._changes, self._expand_offer)

    def _lazy_entry(self, symbol: Symbol) -> ResolvedEntry:
        return lazy_entry(symbol, self.book, self._field)

    def _field(self, symbol: Symbol, name: str) -> Any:
        if name == OFFERED_BY:
            return tuple(each.symbol for each in self._possible_holders(symbol) if each.lists(symbol))
        return getattr(self._started(symbol), name)

    def _checked_field(self, symbol: Symbol, name: str) -> Any:
        """For use after the load, when nobody else would report a mistake."""
        value = self._field(symbol, name)
        if self._problems.failed:
            raise RulebookError(self._problems.in_order())
        return value

    def _possible_holders(self, entry: Symbol) -> Iterator[ResolvedEntry]:
        groups = self.membership.groups_of(entry)
        targets = (target for group in groups for target in self._index.naming("offer", group))
        return map(self.entry, self.reached_from(targets))

    def _top_level_offer(self, army: ResolvedEntry) -> Offer:
        """Units that have a category and forces that no offer lists, unless the `army` block names them."""
        named = {choice.symbol for offer in army.offers for choice in offer.choices if not choice.category}
        named |= {included.entry for included in army.has}
        unnamed = (each for each in self.membership.places if not each.owner and each not in named)
        allowed = [each for each in unnamed if self._stands_alone(each)]
        removed: set[Symbol] = set()
        for label in self.inheritance.clauses(ARMY).all(Label, "may not take"):
            gone = self.members(label.symbol)
            kept = [entry for entry in allowed if entry not in gone]
            if label.symbol in removed or len(kept) < len(allowed):
                self.inheritance.effective.add(label)
                removed.add(label.symbol)
            allowed = kept
        return Offer(self.book.span, tuple(Choice(entry.span, entry) for entry in allowed))

    def _stands_alone(self, entry: Symbol) -> bool:
        if entry.sort == "force":
            offered = (entries for each in self._possible_holders(entry) for entries in _groups(each.offers))
            return not any(entry in entries for entries in offered)
        return entry.sort == "unit" and bool(self.entry(entry).categories)

    def _expand_offer(self, offer: Offer, holder: Symbol, changed: ChangedRules) -> Offer:
        """Says which entries each kind or category in the offer stands for."""
        if offer in self._expanded_offers:
            return self._expanded_offers[offer]
        groups: list[tuple[Choice, Collection[Symbol]]] = []
        same_for_every_holder = not offer.block
        for choice in offer.choices:
            membership = self._builders[choice.book].membership if choice.book else self.membership
            if choice.symbol.is_entry:
                groups.append((choice, (choice.symbol,)))
            else:
                same_for_every_holder &= not membership.private(choice.symbol)
                groups.append((choice, self._members_in_sight(choice.symbol, membership, holder)))
        block: list[Clause] = []
        for clause in offer.block:
            if isinstance(clause, Offer):
                block.append(self._expand_offer(clause, holder, changed))
            elif kept := changed.get(clause, clause) if isinstance(clause, clauses.Rule) else clause:
                block.append(kept)
        names_a_group = any(isinstance(entries, Members) for _, entries in groups)
        choices = Choices(groups) if names_a_group else tuple(Choices(groups))
        expanded = evolve(offer, choices=choices, block=tuple(block))
        if same_for_every_holder:
            self._expanded_offers[offer] = expanded
        return expanded

    def _members_in_sight(self, group: Symbol, membership: Membership, holder: Symbol | None) -> Members:
        """Includes those that are declared inside the holder, one of its kinds, or a block around it."""
        private, in_sight = membership.private(group), list[Symbol]()
        while private and holder and holder is not ARMY:
            in_sight += (entry for kind in self.inheritance.kinds(holder) for entry in private.get(kind, ()))
            holder = holder.owner
        public = membership.public(group)
        return (
            Members(sorted([*public, *in_sight], key=membership.places.__getitem__)) if in_sight else public
        )


def _may_be_required(resolved: ResolvedEntry) -> bool:
    limits = (*chain(*resolved.limits), *(each.clause for each in resolved.hidden))
    return any(isinstance(each, clauses.Limit) and each.minimum for each in limits)


def entries_inside(resolved: ResolvedEntry, seen: set[int]) -> Iterator[Symbol]:
    """The entries of its own book that it has, brings or offers.

    Many entries may share one long list. `seen` has the lists that have been given, which are then left out.
    """
    for entries in _groups((*resolved.has, *resolved.brings, *resolved.offers), seen):
        yield from entries


def _groups(found: Iterable[Clause], seen: set[int] | None = None) -> Iterator[Collection[Symbol]]:
    def is_new(shared: object) -> bool:
        if seen is None:
            return True
        known = len(seen)
        seen.add(id(shared))
        return len(seen) > known

    for clause in clauses.with_blocks(found):
        if isinstance(clause, Including):
            yield (clause.entry,)
        elif isinstance(clause, Offer) and is_new(clause.choices):
            for choice, entries in choice_groups(clause):
                if choice.book is None and (not isinstance(entries, Members) or is_new(entries)):
                    yield entries


def _symbols_taken(found: Iterable[Clause]) -> Iterator[Symbol]:
    """The entries that these clauses name, and the kinds that they give, which may name more."""
    for clause in clauses.with_blocks(found):
        if isinstance(clause, Including):
            yield clause.entry
        elif isinstance(clause, Label) and clause.word == "is":
            yield clause.symbol
        elif isinstance(clause, Offer):
            yield from (choice.symbol for choice in clause.choices if not choice.book)
