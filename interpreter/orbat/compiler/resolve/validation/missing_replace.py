"""Reports house rules that add a rule, an offer or a price while an older one goes on applying instead."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Literal

from orbat.base.numbers import Exact
from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.model import expressions as model
from orbat.model.clauses import Choice, Clause, Cost, Offer
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.model.symbols import Symbol

# Each clause of the house rules, with the place of its file in their order.
_HouseRules = Mapping[Clause, int]

# What a new offer tries to do, which an older offer prevents.
_Attempt = Literal["raise the maximum", "list fewer", "change the price"]
_MESSAGES: dict[_Attempt, tuple[str, str]] = {
    "raise the maximum": (
        "An older offer still gives {names} a lower maximum than this.",
        "Offers add up. Write `replace` in front, to take that one's place.",
    ),
    "list fewer": (
        "An older offer already gives {names} all of this, and more.",
        "Offers add up. Write `replace` in front, or `may not take` for the rest.",
    ),
    "change the price": (
        "This price does not reach {names}, where a nearer offer sets its own.",
        "To change it there too, write `amend each`.",
    ),
}


def check_missing_replace(books: Collection[Book], house_rules: _HouseRules, problems: Problems) -> None:
    if not house_rules:
        return
    # An entry holds copies of its offers, so those are recognised by their spans.
    order = {clause.span: place for clause, place in house_rules.items()}
    entries = [resolved for book in books for resolved in (book.army, *book.entries.values())]
    _check_new_costs(books, house_rules, order, problems)
    _check_new_offers(entries, order, problems)
    for resolved in entries:
        _check_new_rules(resolved, house_rules, problems)


def _check_new_rules(resolved: ResolvedEntry, house_rules: _HouseRules, problems: Problems) -> None:
    added = [rule for rule in resolved.rules if rule in house_rules]
    older = {fold(rule.name): rule for rule in resolved.rules if rule not in house_rules} if added else {}
    for rule in added:
        if old := older.get(fold(rule.name)):
            word, what = ("advice", "advice") if old.advice else ("rule", "a rule")
            message = f'There is already {what} called "{old.name}", which would still apply.'
            hint = f"Write `replace {word}` to take its place, or give this one another name."
            problems.error("duplicate", rule.span, message, hint, [("it is declared", old.span)])


def _check_new_costs(
    books: Collection[Book], house_rules: _HouseRules, order: Mapping[Span, int], problems: Problems
) -> None:
    """A new `cost` does not apply where an older offer gives the entry a price with `at`."""
    hidden: defaultdict[tuple[Cost, Symbol], list[tuple[Symbol, Choice]]] = defaultdict(list)
    for book in books:
        entries = (book.army, *book.entries.values())
        for holder, offer in ((each.symbol, offer) for each in entries for offer in each.offers):
            for choice in offer.choices:
                costs = book.entries[choice.symbol].costs if choice.price and not choice.book else ()
                new = next((cost for cost in chain(*costs) if cost in house_rules), None)
                if new and order.get(offer.span, -1) < house_rules[new] and _ignores_usual_price(choice):
                    hidden[new, choice.symbol].append((holder, choice))
    for (cost, entry), places in hidden.items():
        holders = listed(dict.fromkeys(holder.name for holder, _ in places))
        message = f"The new cost of {entry.name} does not reach {holders}, where an offer sets its own price."
        hint = "To change it there too, amend that entry with `replace may take …`."
        related = tuple(dict.fromkeys(("the price is set", choice.span) for _, choice in places))
        problems.add(Problem("hidden-price", message, cost.span, hint, related, "warning"))


def _ignores_usual_price(choice: Choice) -> bool:
    return choice.price is not None and not model.has_usual(*choice.price.values())


def _check_new_offers(entries: list[ResolvedEntry], order: Mapping[Span, int], problems: Problems) -> None:
    """It is an error if the new offer is useless in every entry that has it, and otherwise a warning."""
    holders: defaultdict[Span, set[ResolvedEntry]] = defaultdict(set)
    prevented: defaultdict[tuple[Span, _Attempt], dict[ResolvedEntry, Span]] = defaultdict(dict)
    for resolved in entries:
        for offer in (offer for offer in resolved.offers if offer.span in order):
            holders[offer.span].add(resolved)
            for attempt, older in _prevented_attempts(offer, resolved, order):
                prevented[offer.span, attempt].setdefault(resolved, older.span)
    for (span, attempt), places in prevented.items():
        template, hint = _MESSAGES[attempt]
        message = template.format(names=listed(dict.fromkeys(each.symbol.name for each in places)))
        related = tuple(("the other offer", other) for other in dict.fromkeys(places.values()))
        if attempt == "change the price":
            problems.add(Problem("hidden-price", message, span, hint, related, "warning"))
        elif len(places) == len(holders[span]):
            problems.error("no-effect", span, message, hint, related)
        elif attempt == "raise the maximum":
            problems.add(Problem("no-effect", message, span, hint, related, "warning"))


def _prevented_attempts(
    new: Offer, holder: ResolvedEntry, order: Mapping[Span, int]
) -> Iterator[tuple[_Attempt, Offer]]:
    is_nearer = True
    for old in holder.offers:
        is_nearer &= old is not new
        if not old.when and order.get(old.span, -1) < order[new.span]:
            if attempt := _adds_nothing(new, old):
                yield attempt, old
            if is_nearer and _hides_a_price(old, new):
                yield "change the price", old


def _adds_nothing(new: Offer, old: Offer) -> _Attempt | None:
    entries, old_entries = ({choice.symbol for choice in offer.choices} for offer in (new, old))
    priced = any(each.price or each.category for each in new.choices)
    if new.replaces or new.minimum or new.block or new.given_up or priced or not entries <= old_entries:
        return None
    if new.maximum and old.maximum and new.maximum.dimension != old.maximum.dimension:
        return None
    wanted, allowed = _total_maximum(new, len(entries)), _total_maximum(old, len(entries))
    if wanted is None or allowed is None:
        return None
    if wanted > allowed:
        return "raise the maximum"
    return "list fewer" if wanted == allowed and entries < old_entries else None


def _total_maximum(offer: Offer, entries: int) -> Exact | float | None:
    """Its maximum for this many of its entries together. None unless that is written as a number."""
    if offer.maximum is None:
        return math.inf
    if not isinstance(offer.maximum, model.Literal) or isinstance(offer.maximum.value, str):
        return None
    return offer.maximum.value * (entries if offer.apart else 1)


def _hides_a_price(nearer: Offer, new: Offer) -> bool:
    fixed = {(each.symbol, each.category) for each in nearer.choices if _ignores_usual_price(each)}
    return any(each.price and (each.symbol, each.category) in fixed for each in new.choices)
