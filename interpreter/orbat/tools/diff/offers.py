"""How the offers of one holder differ, however their choices are spread over lines."""

from collections import Counter
from collections.abc import Hashable, Iterator

from attrs import evolve, frozen

from orbat.describe.phrasing import choice_words, offer_words
from orbat.model import clauses
from orbat.model.expressions import has_usual
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol
from orbat.tools.diff.facts import Fact, Facts
from orbat.tools.diff.identities import paired
from orbat.tools.diff.meaning import Meanings, wording

Pair = tuple[Fact | None, Fact | None]


@frozen
class _Piece:
    """The `choices` of an offer that are bounded together."""

    offer: clauses.Offer
    choices: tuple[clauses.Choice, ...]


class Offered:
    """One holder's offers in one of the two rulesets. `common` are the entries that both rulesets have."""

    def __init__(self, holder: ResolvedEntry, facts: Facts, meanings: Meanings, common: set[int]) -> None:
        self._holder, self._facts, self._meanings = holder, facts, meanings
        self.listings: dict[Hashable, list[tuple[clauses.Offer, clauses.Choice]]] = {}
        self._terms: dict[clauses.Offer, int] = {}
        self.pieces: list[_Piece] = []
        for offer in holder.offers:
            # A new entry is announced with its kinds, so each offer of those kinds need not be.
            choices = tuple(
                choice
                for choice in offer.choices
                if meanings.of(choice.symbol) in common
                or not (choice.by or choice.span == choice.symbol.span)
            )
            for choice in choices:
                self.listings.setdefault(self.option(choice), []).append((offer, choice))
            if offer.apart or (offer.minimum is None and offer.maximum is None and not offer.must):
                by_entry: dict[Symbol, list[clauses.Choice]] = {}
                for choice in choices:
                    by_entry.setdefault(choice.symbol, []).append(choice)
                self.pieces += (_Piece(offer, tuple(same)) for same in by_entry.values())
            elif choices or offer.must:
                self.pieces.append(_Piece(offer, choices))

    def option(self, choice: clauses.Choice) -> Hashable:
        of = self._meanings.of
        return of(choice.symbol), choice.category and of(choice.category), choice.book and of(choice.book)

    def terms(self, offer: clauses.Offer) -> int:
        if offer not in self._terms:
            self._terms[offer] = self._meanings.of(evolve(offer, choices=(), apart=False))
        return self._terms[offer]

    def meaning(self, piece: _Piece) -> Hashable:
        return self.terms(piece.offer), frozenset((self.option(each), each.number) for each in piece.choices)

    def unlike(self, other: "Offered") -> list[_Piece]:
        """What the other lacks, with the pieces of each offer put together again."""
        theirs = Counter(map(other.meaning, other.pieces))
        left: dict[clauses.Offer, list[clauses.Choice]] = {}
        for piece in self.pieces:
            if theirs[meaning := self.meaning(piece)]:
                theirs[meaning] -= 1
            else:
                left.setdefault(piece.offer, []).extend(piece.choices)
        return [_Piece(offer, tuple(choices)) for offer, choices in left.items()]

    def fact(self, piece: _Piece) -> Fact:
        kinds = {choice.by for choice in piece.choices} - {None}
        in_part = {choice for choice in piece.offer.choices if choice.by in kinds} - set(piece.choices)
        by_entry = any(self.option(choice) in self.listings for choice in in_part)
        shown = evolve(piece.offer, choices=piece.choices or piece.offer.choices)
        words = offer_words(shown, self._facts.ruleset, by_entry)
        return Fact("offer", words, (self.meaning(piece), piece.offer.apart), said=(piece.offer,))

    def prices_set(self, option: Hashable) -> list[clauses.Cost]:
        return [
            clauses.Cost(choice.span, choice.price, when=offer.when)
            for offer, choice in self.listings[option]
            if choice.price is not None
        ]

    def price(self, option: Hashable) -> Fact:
        choice = self.listings[option][0][1]
        resolved = self._facts.ruleset.books[choice.book or self._holder.book].entries[choice.symbol]
        tiers = [(cost,) for cost in self.prices_set(option)]
        final = next((place for place, (cost,) in enumerate(tiers, 1) if _is_final(cost)), None)
        costs = tuple(tiers[:final]) if final else (*tiers, *resolved.costs)
        name = choice_words(evolve(choice, by=None, price=None, number=1))
        return self._facts.cost(f"price of {name}", costs, resolved.sized)

    def precedence(self, option: Hashable) -> Fact:
        """Of several offers of one entry, the block of the first leads."""
        offers = [offer for offer, _ in self.listings[option]]
        blocks = tuple(self.terms(offer) for offer in offers if offer.block)
        name = self.listings[option][0][1].symbol.name
        words = "; ".join(offer_words(offer, self._facts.ruleset) for offer in offers)
        return Fact(f"order of the offers of {name}", words, blocks)


def _is_final(cost: clauses.Cost) -> bool:
    return not cost.when and not has_usual(*cost.price.values())


def offer_changes(old: Offered, new: Offered, meanings: Meanings) -> Iterator[Pair]:
    lost, gained = old.unlike(new), new.unlike(old)
    changed = {old.option(choice) for piece in (*lost, *gained) for choice in piece.choices}
    for before, after in paired(lost, gained, lambda piece: map(old.option, piece.choices)):
        yield from _told(before, after, old, new)
    for option in (option for option in new.listings if option in old.listings):
        if meanings.of(old.prices_set(option)) != meanings.of(new.prices_set(option)):
            yield old.price(option), new.price(option)
        if option not in changed and len(new.listings[option]) > 1:
            yield old.precedence(option), new.precedence(option)


def _told(before: _Piece | None, after: _Piece | None, old: Offered, new: Offered) -> Iterator[Pair]:
    """What is withdrawn, or joins by its kind, is told by name: the offer's own words may be unchanged."""
    was, now = old.fact(before) if before else None, new.fact(after) if after else None
    if not before or not was or (after and old.terms(before.offer) != new.terms(after.offer)):
        yield was, now
        return
    sides = [{old.option(each): each for each in piece.choices} if piece else {} for piece in (before, after)]
    gone = [choice for option, choice in sides[0].items() if option not in sides[1]]
    come = [choice for option, choice in sides[1].items() if option not in sides[0]]
    same_words = now is not None and wording(was.words) == wording(now.words)
    withdrawn = not come and not any(old.option(choice) in new.listings for choice in gone)
    if after and (gone or come) and (same_words or withdrawn):
        yield from ((_may_take(choice), None) for choice in gone)
        yield from ((None, _may_take(choice)) for choice in come)
    else:
        yield was, now


def _may_take(choice: clauses.Choice) -> Fact:
    words = f"may take {choice_words(evolve(choice, by=None))}"
    return Fact("offer", words, words)
