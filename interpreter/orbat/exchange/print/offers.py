"""An entry's offers as the sentences of an army book."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve

from orbat.base.text import joined
from orbat.describe import phrasing
from orbat.describe.rules import English
from orbat.engine.options import Option
from orbat.engine.plans import Engine
from orbat.exchange.print.options import LONGEST_PRICE, Options, is_inner, reads_as_written
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN

# A kind with more entries than this is named, and the reader finds them in its list.
_MOST_WRITTEN_OUT = 5
_PRICED = re.compile(r"((?<= pts)|(?<= pt))\)$")


class Offers:
    def __init__(self, engine: Engine, options: Options) -> None:
        self._engine, self._options = engine, options

    def sentences(
        self, offers: Sequence[clauses.Offer], holder: ResolvedEntry
    ) -> list[tuple[clauses.Offer, str]]:
        said: list[tuple[clauses.Offer, str]] = []
        for offer in _each_once(offers):
            if said and _only_bars_repeats(offer, said[-1][0]):
                said[-1] = said[-1][0], f"{said[-1][1]}, none of them twice"
            else:
                said.append((offer, self._words(offer, holder, self._options.english(holder))))
        return said

    def _words(self, offer: clauses.Offer, holder: ResolvedEntry, english: English) -> str:
        named, lists, shown = self._choices(offer, holder, english)
        then = "; ".join(self._options.clause(clause, english.at_pick()) for clause in offer.block)
        proviso, then = english.proviso(offer), then and f". For what is taken so: {then}"
        match offer.maximum:
            case model.If(test=test, then=model.Literal(value=0), otherwise=maximum) if not offer.minimum:
                offer, proviso = (
                    evolve(offer, maximum=maximum),
                    f"{proviso}, but not if {english.condition(test)}",
                )
            case model.If(test=test, then=maximum, otherwise=model.Literal(value=0)) if not offer.minimum:
                offer, proviso = (
                    evolve(offer, maximum=maximum),
                    f"{proviso}, but only if {english.condition(test)}",
                )
        # `1 per 5 models of Pistol` would read as if the models were pistols.
        is_rate = any(isinstance(bound, model.Per) for bound in (offer.minimum, offer.maximum))
        if (reads_as_written(offer.minimum, offer.maximum) and not is_rate) or offer.given_up:
            opening = phrasing.offer_opening(evolve(offer, choices=shown))
            return _taking(opening, named, lists, offer.apart) + proviso + then
        verb = "each model " * offer.each_model + ("must" if offer.must else "may")
        bounds = {"at least": offer.minimum, "at most": offer.maximum}
        how_many = "; ".join(f"{word} {english.quantity(each)}" for word, each in bounds.items() if each)
        choices = joined([*named, *(f"anything from {each}" for each in lists)], "or")
        return f"{verb} take {choices}{proviso}: {how_many}{then}"

    def _choices(
        self, offer: clauses.Offer, holder: ResolvedEntry, english: English
    ) -> tuple[list[str], list[str], tuple[clauses.Choice, ...]]:
        """The entries that are written out, the lists that are only named, and the choices as so shown."""
        options = self._engine.compiled(holder).options
        groups: defaultdict[object, list[clauses.Choice]] = defaultdict(list)
        for choice in self._by_list(offer, holder):
            groups[(choice.by, choice.book, choice.category) if choice.by else choice].append(choice)
        named, lists, shown = list[str](), list[str](), list[clauses.Choice]()
        for choices in groups.values():
            listed, first = [options[choice.symbol, choice.category] for choice in choices], choices[0]
            in_a_list = all(
                each.costs == each.resolved.costs and not is_inner(each.resolved) for each in listed
            )
            is_chapter = first.by and first.by.sort == "category" and not first.book
            if in_a_list and (is_chapter or len(choices) > _MOST_WRITTEN_OUT):
                lists.append(self._list(first, offer, english))
            else:
                choices = [evolve(choice, by=None, price=None, book=None) for choice in choices]
                named += map(self._choice, choices, listed)
            shown += choices
        return named, list(dict.fromkeys(lists)), tuple(shown)

    def _by_list(self, offer: clauses.Offer, holder: ResolvedEntry) -> Sequence[clauses.Choice]:
        """An offer that spells out most of a list that another offer here names is made to name it too."""
        symbols = {each.symbol for each in offer.choices if not (each.by or each.book) and each.number == 1}
        choices = offer.choices
        for kind in dict.fromkeys(each.by for other in holder.offers for each in other.choices if each.by):
            members = set(self._options.members(kind))
            if len(among := members & symbols) > max(_MOST_WRITTEN_OUT, 2 * len(members - symbols)):
                choices = tuple(evolve(each, by=kind) if each.symbol in among else each for each in choices)
                symbols -= among
        return choices

    def _choice(self, choice: clauses.Choice, option: Option) -> str:
        banned = any(not ban.when for ban in self._options.bans_on(option.resolved))
        price = "banned" if banned else self._options.price(option)
        if len(price) > LONGEST_PRICE and is_inner(option.resolved) and option.costs == option.resolved.costs:
            price = "priced below"
        elif choice.symbol.sort == "force":
            price = f"a force, {price}" if price else "a force"
        return phrasing.choice_words(choice) + (price and f" ({price})")

    def _list(self, first: clauses.Choice, offer: clauses.Offer, english: English) -> str:
        assert first.by
        listed = {choice.symbol for choice in offer.choices if choice.category is first.category}
        left_out = [each.name for each in self._options.members(first.by, first.book) if each not in listed]
        words = phrasing.choice_words(first).replace(
            first.by.name, f"the {english.label(first.by.name)} list", 1
        )
        return words + (f" (but not {joined(left_out, 'and')})" if left_out else "")


def _each_once(offers: Sequence[clauses.Offer]) -> Iterator[clauses.Offer]:
    """Without what only says again what another offer says, as when an entry lists a thing to price it."""
    seen: set[object] = set()
    one_of = [_keys(each) for each in offers if _is_plain(each) and not each.apart and _most(each) == 1]
    for offer in offers:
        if offer.must or offer.minimum or not _is_plain(offer):
            yield offer
            continue
        keys = _keys(offer)
        is_looser = offer.apart or _most(offer) != 1
        implied = (
            keys.keys() < wider.keys() or (is_looser and keys.keys() == wider.keys()) for wider in one_of
        )
        if (offer.maximum is None or _most(offer)) and any(implied):
            continue
        if offer.apart:
            fresh = tuple(choice for key, choice in keys.items() if key not in seen)
            seen.update(keys)
            offer = evolve(offer, choices=fresh)
        if offer.choices:
            yield offer


def _only_bars_repeats(offer: clauses.Offer, before: clauses.Offer) -> bool:
    alike = _is_plain(offer) and _is_plain(before) and _keys(offer).keys() == _keys(before).keys()
    return alike and offer.apart and not offer.must and not before.apart and len(offer.choices) > 1


def _is_plain(offer: clauses.Offer) -> bool:
    return not (offer.when or offer.block or offer.given_up)


def _keys(offer: clauses.Offer) -> dict[object, clauses.Choice]:
    return {(each.symbol, each.category, offer.each_model): each for each in offer.choices}


def _most(offer: clauses.Offer) -> int | None:
    """If it is a fixed number of picks."""
    match offer.maximum:
        case model.Literal(value=int(maximum), dimension=dimension) if dimension == PLAIN:
            return maximum
    return None


def _taking(opening: str, named: list[str], lists: list[str], apart: bool) -> str:
    """`opening` is as the language has it, such as `may take up to 3 of`."""
    verb = opening.removesuffix(" of")
    if " swap " not in opening:
        if lists and not named:
            return f"{verb} from {joined(lists, 'or' if verb.endswith(' one') else 'and')}"
        if len(named) == 1 and not lists:
            if verb[-1].isdigit():
                return f"{verb} {_PRICED.sub(' each)', named[0])}"
            return f"{opening} {named[0]}"
    if apart and opening.endswith("may take"):
        opening += " any of"
    choices = [*named, *(f"anything from {each}" for each in lists)]
    # Names such as `1. Fireball` would run into a number before them.
    opening += " these:" * (opening.endswith(" of") and choices[0][0].isdigit() and " swap " not in opening)
    return f"{opening} {joined(choices, 'or' if verb.endswith((' one', ' for')) else 'and')}"
