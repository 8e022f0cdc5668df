"""Finds how the offers of one holder differ, however their choices are spread over lines."""

from collections import Counter
from collections.abc import Hashable, Iterator

from attrs import evolve, frozen

from orbat.describe.clauses import builds_on_usual
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.diff.counterparts import paired
from orbat.tools.diff.properties import Aspect, Property, PropertyReader
from orbat.tools.diff.signatures import normalised

PropertyPair = tuple[Property | None, Property | None]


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
                by_entry: dict[Symbol, list[clauses.Choice]] = {}
                for choice in choices:
                    by_entry.setdefault(choice.symbol, []).append(choice)
                self.groups += (_ChoiceGroup(offer, tuple(same)) for same in by_entry.values())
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
        return self.terms(group.offer), frozenset(
            (self.option_key(each), each.number) for each in group.choices
        )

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
        return [
            clauses.Cost(choice.span, choice.price, when=offer.when)
            for offer, choice in self.listings[option]
            if choice.price is not None
        ]

    def price(self, option: Hashable) -> Property:
        choice = self.listings[option][0][1]
        resolved = self._reader.ruleset.books[choice.book or self._holder.book].entries[choice.symbol]
        tiers: list[tuple[clauses.Cost, ...]] = []
        for cost in self.prices_set(option):
            tiers.append((cost,))
            if not (cost.when or builds_on_usual(cost)):
                break
        else:
            tiers += resolved.costs
        name = self._describer.choice(evolve(choice, price=None, number=1), choice.symbol.name)
        return self._reader.price(f"price of {name}", tuple(tiers), resolved.sized, Aspect.OTHER)

    def precedence(self, option: Hashable) -> Property:
        """If several offers list one entry, their order matters, because the first one's block wins."""
        offers = [offer for offer, _ in self.listings[option]]
        blocks = tuple(self.terms(offer) for offer in offers if offer.block)
        name = self.listings[option][0][1].symbol.name
        words = "; ".join(str(self._describer.offer(offer)) for offer in offers)
        return Property(f"order of the offers of {name}", words, blocks)


def offer_changes(old: HolderOffers, new: HolderOffers) -> Iterator[PropertyPair]:
    lost, gained = old.missing_from(new), new.missing_from(old)
    changed = {old.option_key(choice) for group in (*lost, *gained) for choice in group.choices}
    for before, after in paired(lost, gained, lambda group: map(old.option_key, group.choices)):
        yield from _changed_properties(before, after, old, new)
    for option in (option for option in new.listings if option in old.listings):
        if old.signature_of(old.prices_set(option)) != new.signature_of(new.prices_set(option)):
            yield old.price(option), new.price(option)
        if option not in changed and len(new.listings[option]) > 1:
            yield old.precedence(option), new.precedence(option)


def _changed_properties(
    before: _ChoiceGroup | None, after: _ChoiceGroup | None, old: HolderOffers, new: HolderOffers
) -> Iterator[PropertyPair]:
    """A choice that is withdrawn, or joins through its kind, is named: the offer may read as before."""
    was, now = old.as_property(before) if before else None, new.as_property(after) if after else None
    if not before or not was or (after and old.terms(before.offer) != new.terms(after.offer)):
        yield was, now
        return
    sides = [
        {old.option_key(each): each for each in group.choices} if group else {} for group in (before, after)
    ]
    gone = [choice for option, choice in sides[0].items() if option not in sides[1]]
    come = [choice for option, choice in sides[1].items() if option not in sides[0]]
    same_words = now is not None and normalised(was.phrase) == normalised(now.phrase)
    withdrawn = not come and not any(old.option_key(choice) in new.listings for choice in gone)
    if after and (gone or come) and (same_words or withdrawn):
        yield from ((old.may_take(choice), None) for choice in gone)
        yield from ((None, new.may_take(choice)) for choice in come)
    else:
        yield was, now
