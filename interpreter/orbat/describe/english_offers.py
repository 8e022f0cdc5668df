"""Puts an entry's offers into the sentences of an army book, with the price of each choice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from attrs import evolve

from orbat.analysis.bounds import constant_count
from orbat.base.text import joined
from orbat.describe.clauses import offer_opening, offer_quota, offer_verb
from orbat.describe.english_clauses import LONGEST_PRICE, BookDescriber, is_inner, reads_as_written
from orbat.describe.values import in_brackets
from orbat.engine.entries import Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN

# A kind with more entries than this is only named, and the reader finds them in its own list.
_MAX_WRITTEN_OUT = 5


class OfferDescriber:
    """Describes the offers of one holder."""

    def __init__(self, holder: ResolvedEntry, book: BookDescriber, engine: Engine) -> None:
        self._holder, self._book, self._engine = holder, book, engine
        self._describer = book.inside(holder)
        self._english = self._describer.english

    def sentences(self, offers: Sequence[clauses.Offer]) -> Iterator[tuple[clauses.Offer, str]]:
        """Each offer with its words. One that adds nothing to the others is left out."""
        waiting = list(_without_repeats(offers))
        while waiting:
            offer = waiting.pop(0)
            words = self._sentence(offer)
            if waiting and _only_forbids_repeats(waiting[0], offer):
                del waiting[0]
                words += ", none of them twice"
            yield offer, words

    def _sentence(self, offer: clauses.Offer) -> str:
        english, guard = self._english, self._english.guard(offer)
        in_block = evolve(self._describer, english=english.at_pick())
        block = "; ".join(map(in_block.sentence_for, offer.block))
        block = block and f". For what is taken so: {block}"
        # A maximum that may be 0 is really a condition on the whole offer.
        match None if offer.minimum else offer.maximum:
            case model.If(test=test, then=model.Literal(value=0), otherwise=maximum):
                offer = evolve(offer, maximum=maximum)
                guard += f", but not if {english.condition(test)}"
            case model.If(test=test, then=maximum, otherwise=model.Literal(value=0)):
                offer = evolve(offer, maximum=maximum)
                guard += f", but only if {english.condition(test)}"
        offer, lists = self._with_lists(offer)
        # `1 per 5 models of Pistol` would read as if the models were pistols.
        is_rate = any(isinstance(bound, model.Per) for bound in (offer.minimum, offer.maximum))
        if offer.given_up:
            return f"{offer_opening(offer)} {joined(self._choices(offer, lists), 'or')}{guard}{block}"
        if reads_as_written(offer.minimum, offer.maximum) and not is_rate:
            return f"{offer_verb(offer)} take {self._taken(offer, lists)}{guard}{block}"
        bounds = {"at least": offer.minimum, "at most": offer.maximum}
        quota = "; ".join(f"{words} {english.quantity(bound)}" for words, bound in bounds.items() if bound)
        return f"{offer_verb(offer)} take {joined(self._choices(offer, lists), 'or')}{guard}: {quota}{block}"

    def _taken(self, offer: clauses.Offer, lists: list[str]) -> str:
        """What follows "may take", where the bounds are simple enough to stand before the choices."""
        quota = offer_quota(offer, names_a_kind=bool(lists))
        last = "or" if quota == "one" else "and"
        named = [choice for choice in offer.choices if not choice.by]
        if lists and not named:
            return f"{quota} from {joined(lists, last)}".lstrip()
        if len(named) == 1 and not lists:
            if quota and _is_plain_number(offer.maximum or offer.minimum):
                return f"{quota} {self._priced(named[0], each=True)}"
        elif offer.apart and not offer.must:
            quota = "any"
        choices = self._choices(offer, lists)
        if not quota:
            return joined(choices, last)
        # A name such as `1. Fireball` would run into a number before it.
        of = "of these:" if len(choices) > 1 and choices[0][0].isdigit() else "of"
        return f"{quota} {of} {joined(choices, last)}"

    def _choices(self, offer: clauses.Offer, lists: list[str]) -> list[str]:
        named = [self._priced(choice) for choice in offer.choices if not choice.by]
        return [*named, *(f"anything from {each}" for each in lists)]

    def _with_lists(self, offer: clauses.Offer) -> tuple[clauses.Offer, list[str]]:
        """The lists that need only be named, and the offer in which only their choices still have a `by`."""
        options = self._engine.compiled(self._holder).options
        groups: defaultdict[object, list[clauses.Choice]] = defaultdict(list)
        for choice in self._by_known_lists(offer):
            groups[(choice.by, choice.book, choice.category) if choice.by else choice].append(choice)
        lists: list[str] = []
        shown: list[clauses.Choice] = []
        for choices in groups.values():
            listed, first = [options[choice.symbol, choice.category] for choice in choices], choices[0]
            # The reader can look it up only if it is printed by itself, at the price that applies here.
            is_printed = all(one.costs == one.resolved.costs and not is_inner(one.resolved) for one in listed)
            is_chapter = first.by and first.by.sort == "category" and not first.book
            if is_printed and (is_chapter or len(choices) > _MAX_WRITTEN_OUT):
                lists.append(self._list_name(first, offer))
                shown += choices
            else:
                shown += (evolve(choice, by=None, price=None, book=None) for choice in choices)
        return evolve(offer, choices=tuple(shown)), list(dict.fromkeys(lists))

    def _by_known_lists(self, offer: clauses.Offer) -> Sequence[clauses.Choice]:
        """If the offer spells out most of a list that the holder's other offers name, it names it too."""
        symbols = {each.symbol for each in offer.choices if not (each.by or each.book) and each.number == 1}
        choices = offer.choices
        kinds = (each.by for other in self._holder.offers for each in other.choices if each.by)
        for kind in dict.fromkeys(kinds):
            members = set(self._book.members(kind))
            if len(among := members & symbols) > max(_MAX_WRITTEN_OUT, 2 * len(members - symbols)):
                choices = tuple(evolve(each, by=kind) if each.symbol in among else each for each in choices)
                symbols -= among
        return choices

    def _priced(self, choice: clauses.Choice, each: bool = False) -> str:
        """`Spear (1 pt)`."""
        option = self._engine.compiled(self._holder).options[choice.symbol, choice.category]
        is_banned = any(not ban.when for ban in self._book.bans_on(option.resolved))
        price = "banned" if is_banned else self._book.price(option, each)
        if len(price) > LONGEST_PRICE and is_inner(option.resolved) and option.costs == option.resolved.costs:
            price = "priced below"
        elif choice.symbol.sort == "force":
            price = f"a force, {price}" if price else "a force"
        return self._describer.choice(choice, choice.symbol.name) + in_brackets(price)

    def _list_name(self, first: clauses.Choice, offer: clauses.Offer) -> str:
        """`the Gear list (but not Bow)`."""
        assert first.by
        listed = {choice.symbol for choice in offer.choices if choice.category is first.category}
        left_out = [each.name for each in self._book.members(first.by, first.book) if each not in listed]
        words = self._describer.choice(first, f"the {self._english.name(first.by)} list")
        return f"{words} (but not {joined(left_out, 'and')})" if left_out else words


def _without_repeats(offers: Sequence[clauses.Offer]) -> Iterator[clauses.Offer]:
    """Leaves out what another offer already allows, as when an entry lists a thing again only to price it."""
    seen: set[object] = set()
    one_of = [_by_key(each).keys() for each in offers if _is_simple(each) and _allows_one(each)]
    for offer in offers:
        if offer.must or offer.minimum or not _is_simple(offer):
            yield offer
            continue
        keys = _by_key(offer).keys()
        is_covered = any(keys < wider or (keys == wider and not _allows_one(offer)) for wider in one_of)
        if is_covered and (offer.maximum is None or constant_count(offer.maximum)):
            continue
        if offer.apart:
            new = tuple(each for key, each in _by_key(offer).items() if key not in seen)
            offer = evolve(offer, choices=new)
            seen.update(keys)
        if offer.choices:
            yield offer


def _only_forbids_repeats(offer: clauses.Offer, before: clauses.Offer) -> bool:
    """As `may take A, B` does after `must take 2 of A, B`."""
    alike = _is_simple(offer) and _is_simple(before) and _by_key(offer).keys() == _by_key(before).keys()
    return alike and offer.apart and not offer.must and not before.apart and len(offer.choices) > 1


def _is_simple(offer: clauses.Offer) -> bool:
    return not (offer.when or offer.block or offer.given_up)


def _by_key(offer: clauses.Offer) -> dict[object, clauses.Choice]:
    return {(each.symbol, each.category, offer.each_model): each for each in offer.choices}


def _allows_one(offer: clauses.Offer) -> bool:
    return not offer.apart and constant_count(offer.maximum) == 1


def _is_plain_number(bound: model.Quantity | None) -> TypeGuard[model.Literal]:
    return isinstance(bound, model.Literal) and bound.dimension == PLAIN
