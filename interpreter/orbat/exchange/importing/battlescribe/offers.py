"""An offer on its way to being text."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe.convert_constraints import Bound
from orbat.exchange.importing.phrases import Amount, Test, all_of, figure, listing, when
from orbat.model.symbols import POINTS

_SHORT_BOUND = re.compile(rf"[0-9.]+( {POINTS}?| per [0-9]+ {POINTS})?")
# With these words, the choices of several offers can stand in one.
_APART = ("may take", "must take", "may take any number of", "has")


@frozen
class Offer:
    words: str
    choices: tuple[str, ...]
    test: Test = True
    is_for_each_model: bool = False


def offers(choices: str | Sequence[str], bounds: list[Bound], shown: Test, is_permitted: bool) -> list[Offer]:
    """For one entry, or for a group's entries and kinds together.

    A least binds only while they are `shown`. Unless they are permitted already, one offer has no condition.
    """
    is_one = isinstance(choices, str)
    choices = (choices,) if isinstance(choices, str) else tuple(choices)
    bounds = [evolve(each, test=all_of(each.test, shown)) if each.is_least else each for each in bounds]
    # A link often repeats the constraints of its target.
    distinct = {(each.is_least, each.amount, each.test, each.currency): each for each in bounds}
    bounds, found = [each for each in distinct.values() if each.test is not False], list[Offer]()
    while bounds:
        first = bounds.pop(0)
        pairs = (each for each in bounds if (each.test, each.currency) == (first.test, first.currency))
        if other := next((each for each in pairs if each.is_least != first.is_least), None):
            bounds.remove(other)
        minimum, maximum = (first, other) if first.is_least else (other, first)
        words = _words(
            minimum.amount if minimum else None, maximum.amount if maximum else None, first.currency, is_one
        )
        found.append(Offer(words, choices, first.test))
    if not is_permitted and not any(each.test is True for each in found):
        found.insert(0, Offer("may take any number of", choices))
    return found


def _words(minimum: Amount | None, maximum: Amount | None, currency: str, is_one: bool) -> str:
    duty = "may take" if minimum is None else "must take"
    if maximum == 1 and minimum in (None, 1) and not currency:
        return duty if is_one else f"{duty} one of"
    low, high = (None if each is None else _bound(each, currency) for each in (minimum, maximum))
    if low is None or high is None:
        return f"{duty} up to {high} of" if low is None else f"{duty} at least {low} of"
    return f"{duty} {low} of" if low == high else f"{duty} {low} to {high} of"


def _bound(amount: Amount, currency: str) -> str:
    text = figure(amount, currency)
    return text if _SHORT_BOUND.fullmatch(text) else f"({text})"


def cap(bounds: list[Bound]) -> Exact | None:
    """The most picks that these bounds ever allow."""
    fixed = (each.amount for each in bounds if not (each.is_least or each.currency) and each.test is True)
    return min((each for each in fixed if isinstance(each, Exact)), default=None)


def lines(found: list[Offer], prices: dict[str, str]) -> Iterator[str]:
    """Each price goes to the first offer that always lists its choice."""
    merged: dict[object, Offer] = {}
    for place, offer in enumerate(found):
        key = (offer.words, offer.test, offer.is_for_each_model) if offer.words in _APART else place
        merged[key] = (
            evolve(offer, choices=(*merged[key].choices, *offer.choices)) if key in merged else offer
        )
    for offer in merged.values():
        choices = [
            f"{each} at {prices.pop(each)}" if offer.test is True and each in prices else each
            for each in dict.fromkeys(offer.choices)
        ]
        yield listing(
            "each model " * (offer.is_for_each_model and offer.words != "has") + offer.words, choices
        ) + when(offer.test)
