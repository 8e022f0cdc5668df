"""Splits an entry, a book or a ruleset into properties that can be compared one by one.

Offers are paired up choice by choice, because one offer may be written over several lines.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto
from itertools import chain
from typing import TypeVar

from attrs import evolve, frozen

from orbat.analysis.bounds import fixed_limit, fixed_price
from orbat.base.text import fold, listed
from orbat.describe.clauses import NO_LIMIT, ClauseDescriber, builds_on_usual, describe_setting
from orbat.model import clauses, offer_prices
from orbat.model import expressions as model
from orbat.model.currencies import unit_of
from orbat.model.ruleset import Book, ResolvedEntry, Ruleset, Tiers
from orbat.model.symbols import POINTS
from orbat.tools.diff.counterparts import Pair, Signatures, T, normalised, paired, with_nested

Key = TypeVar("Key")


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
            signature = signature_of((setting.default, bool(setting.fixed)))
            yield Property(label, describe_setting(setting), signature, slot)
            if choices := setting.choices:
                signature = signature_of(frozenset(choices))
                yield Property(f"choices of {label}", listed(choices, "or"), signature, slot)
        for currency in ruleset.currencies:
            role = (
                " as points" if currency == POINTS else " as hidden" * (currency in ruleset.hidden_currencies)
            )
            if (name := unit_of(currency, ruleset)) != POINTS:
                yield Property("currency", name + role, signature_of(name + role), name)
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
        if symbol.models:
            yield Property("models", str(symbol.models), symbol.models, "models")
        yield self.price("cost", resolved.costs, resolved.sized, Aspect.COST)
        limits = resolved.limits
        yield self._of_tiers("limit", limits, describer.limit(limits), Aspect.LIMIT, fixed_limit(limits))
        for label, tiers in (("category", resolved.categories), ("charged to", resolved.charges)):
            yield self._of_tiers(label, tiers, describer.category(tiers), Aspect.CATEGORY)
        for kind in sorted(resolved.kinds, key=lambda kind: kind.name):
            yield Property("is", kind.name, signature_of(kind), signature_of(kind), aspect=Aspect.KIND)
        yield from (self._of_clause(each, each.symbol, Aspect.KIND) for each in resolved.conditional_kinds)
        for stat, values in grouped(resolved.profile, lambda value: value.stat).items():
            yield Property(stat.name, describer.alternatives(values), signature_of(values), "profile", values)
        for label, names in (("aka", resolved.akas), ("id", resolved.ids)):
            by_folded = {fold(name): name for name in names}
            yield from (Property(label, name, folded) for folded, name in by_folded.items())
        if unit := resolved.one_unit:
            yield Property("one unit with every", unit.name, signature_of(unit), "one unit")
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

    def compounding_changes(
        self, holders: Iterable[ResolvedEntry]
    ) -> dict[str, tuple[clauses.StatChange, ...]]:
        """For each stat, their changes that build on `usual`, in the order in which they are made."""
        found = {
            change: None
            for resolved in holders
            for change in with_nested((*resolved.stat_changes, *resolved.offers))
            if isinstance(change, clauses.StatChange) and model.has_usual(change.value)
        }
        ordered = sorted(found, key=lambda change: change.rank)
        return grouped(ordered, lambda change: fold(change.stat.name))

    def _shared_with_army(self, resolved: ResolvedEntry) -> Iterator[Property]:
        """The clauses that the army can have as well as an entry."""
        of_clause, included = self._of_clause, (*resolved.has, *resolved.brings)
        yield from (of_clause(each, each.entry, Aspect.INCLUDED) for each in included)
        yield from (of_clause(default, default.entry) for default in resolved.defaults)
        yield from (of_clause(rule, "rule") for rule in resolved.rules)
        yield from (of_clause(each, "unlocks") for each in resolved.unlocks)
        yield from (of_clause(change, change.stat) for change in resolved.stat_changes)
        yield from (of_clause(show, "show") for show in resolved.shows)
        yield from (of_clause(ban, ban.picks) for ban in resolved.bans)
        yield from (of_clause(note, "note", Aspect.NOTE) for note in resolved.notes)
        yield from (of_clause(each, each.subject, Aspect.NOTE) for each in resolved.prints)
        for currency, limits in grouped(resolved.set_limits, lambda limit: limit.value.dimension).items():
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
        return Property(label, words, signature, label, tuple(chain(*tiers)), aspect)


def grouped(found: Iterable[T], key_of: Callable[[T], Key]) -> dict[Key, tuple[T, ...]]:
    groups: dict[Key, list[T]] = {}
    for each in found:
        groups.setdefault(key_of(each), []).append(each)
    return {key: tuple(group) for key, group in groups.items()}


@frozen
class _ChoiceGroup:
    """Choices of one offer that share a bound. `may take A, B` has two such groups; `one of A, B` has one."""

    offer: clauses.Offer
    choices: tuple[clauses.Choice, ...]


class HolderOffers:
    """One holder's offers in one of the two rulesets. `in_both` has the signatures of the entries in both."""

    def __init__(self, holder: ResolvedEntry, reader: PropertyReader, in_both: set[int]) -> None:
        self._holder, self._reader = holder, reader
        self._describer, self.signature_of = reader.describer, reader.signatures.of
        self.listings: dict[Hashable, list[tuple[clauses.Offer, clauses.Choice]]] = {}
        self._terms: dict[clauses.Offer, int] = {}
        self.groups: list[_ChoiceGroup] = []
        for offer in holder.offers:
            # A new entry is reported with its kinds, so the offers of those kinds need not report it again.
            choices = tuple(
                choice
                for choice in offer.choices
                if self.signature_of(choice.symbol) in in_both
                or not (choice.by or choice.span == choice.symbol.span)
            )
            for choice in choices:
                self.listings.setdefault(self.option_key(choice), []).append((offer, choice))
            if offer.apart or (offer.minimum is None and offer.maximum is None and not offer.must):
                by_entry = grouped(choices, lambda choice: choice.symbol)
                self.groups += (_ChoiceGroup(offer, same) for same in by_entry.values())
            elif choices or offer.must:
                self.groups.append(_ChoiceGroup(offer, choices))

    def option_key(self, choice: clauses.Choice) -> Hashable:
        """A key that is equal for one entry, taken in one way, in both rulesets."""
        of = self.signature_of
        return of(choice.symbol), choice.category and of(choice.category), choice.book and of(choice.book)

    def terms(self, offer: clauses.Offer) -> int:
        """The signature of all but its choices."""
        if offer not in self._terms:
            self._terms[offer] = self.signature_of(evolve(offer, choices=(), apart=False))
        return self._terms[offer]

    def signature(self, group: _ChoiceGroup) -> Hashable:
        choices = frozenset((self.option_key(each), each.number) for each in group.choices)
        return self.terms(group.offer), choices

    def missing_from(self, other: "HolderOffers") -> list[_ChoiceGroup]:
        """The groups that the other lacks, with those of one offer put together again."""
        theirs = Counter(map(other.signature, other.groups))
        left: dict[clauses.Offer, list[clauses.Choice]] = {}
        for group in self.groups:
            if theirs[signature := self.signature(group)]:
                theirs[signature] -= 1
            else:
                left.setdefault(group.offer, []).extend(group.choices)
        return [_ChoiceGroup(offer, tuple(choices)) for offer, choices in left.items()]

    def as_property(self, group: _ChoiceGroup) -> Property:
        kinds = {choice.by for choice in group.choices} - {None}
        in_part = {choice for choice in group.offer.choices if choice.by in kinds} - set(group.choices)
        by_entry = any(self.option_key(choice) in self.listings for choice in in_part)
        shown = evolve(group.offer, choices=group.choices or group.offer.choices)
        text, signature = self._describer.offer(shown, by_entry), (self.signature(group), group.offer.apart)
        return Property(text.label, text.words, signature, sources=(group.offer,), aspect=Aspect.OFFER)

    def may_take(self, choice: clauses.Choice) -> Property:
        words = f"take {self._describer.choice(choice, choice.symbol.name)}"
        return Property("may", words, words, aspect=Aspect.OFFER)

    def prices_set(self, option: Hashable) -> list[clauses.Cost]:
        return offer_prices.written_in_offers(self.listings[option])

    def down_to_offers(self, option: Hashable) -> Tiers[clauses.Cost]:
        """The prices that the offers set, with those of the entry's own costs that come before one."""
        if not (offered := self.prices_set(option)):
            return ()
        tiers = offer_prices.in_order(offered, self._entry(option).costs)
        return tiers[: max(tiers.index((cost,)) for cost in offered) + 1]

    def _entry(self, option: Hashable) -> ResolvedEntry:
        choice = self.listings[option][0][1]
        return self._reader.ruleset.books[choice.book or self._holder.book].entries[choice.symbol]

    def price(self, option: Hashable) -> Property:
        choice, resolved = self.listings[option][0][1], self._entry(option)
        tiers: list[tuple[clauses.Cost, ...]] = []
        for tier in offer_prices.in_order(self.prices_set(option), resolved.costs):
            tiers.append(tier)
            if not (tier[0].when or builds_on_usual(tier[0])):
                break
        name = self._describer.choice(evolve(choice, price=None, number=1), choice.symbol.name)
        return self._reader.price(f"price of {name}", tuple(tiers), resolved.sized, Aspect.OTHER)

    def precedence(self, option: Hashable) -> Property:
        """If several offers list one entry, their order matters, because the first one's block wins."""
        offers = [offer for offer, _ in self.listings[option]]
        name = self.listings[option][0][1].symbol.name
        words = "; ".join(str(self._describer.offer(offer)) for offer in offers)
        return Property(f"order of the offers of {name}", words, self.blocks(option))

    def blocks(self, option: Hashable) -> tuple[int, ...]:
        """The signatures of the offers that list it and have a block."""
        return tuple(self.terms(offer) for offer, _ in self.listings[option] if offer.block)


def offer_changes(old: HolderOffers, new: HolderOffers) -> Iterator[Pair[Property]]:
    lost, gained = old.missing_from(new), new.missing_from(old)
    changed = {old.option_key(choice) for group in (*lost, *gained) for choice in group.choices}
    for before, after in paired(lost, gained, lambda group: map(old.option_key, group.choices)):
        yield from _changed_properties(before, after, old, new)
    for option in (option for option in new.listings if option in old.listings):
        if old.signature_of(old.down_to_offers(option)) != new.signature_of(new.down_to_offers(option)):
            yield old.price(option), new.price(option)
        is_shared = option not in changed and len(new.listings[option]) > 1
        # Wording a long offer is slow, so that is done only where there is a difference.
        if is_shared and old.blocks(option) != new.blocks(option):
            yield old.precedence(option), new.precedence(option)


def _changed_properties(
    before: _ChoiceGroup | None, after: _ChoiceGroup | None, old: HolderOffers, new: HolderOffers
) -> Iterator[Pair[Property]]:
    """A choice that is withdrawn, or joins through its kind, is named: the offer may read as before."""
    was, now = old.as_property(before) if before else None, new.as_property(after) if after else None
    if not before or not was or (after and old.terms(before.offer) != new.terms(after.offer)):
        yield was, now
        return
    had = {old.option_key(each): each for each in before.choices}
    has = {old.option_key(each): each for each in after.choices} if after else {}
    gone = [choice for option, choice in had.items() if option not in has]
    come = [choice for option, choice in has.items() if option not in had]
    same_words = now is not None and normalised(was.phrase) == normalised(now.phrase)
    withdrawn = not come and not any(old.option_key(choice) in new.listings for choice in gone)
    if after and (gone or come) and (same_words or withdrawn):
        yield from ((old.may_take(choice), None) for choice in gone)
        yield from ((None, new.may_take(choice)) for choice in come)
    else:
        yield was, now
