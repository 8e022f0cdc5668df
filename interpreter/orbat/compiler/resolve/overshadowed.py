"""House rules that add a rule or an offer where they must replace one: the old one would go on holding."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from orbat.base.numbers import Exact
from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.compiler.resolve.advisories import Changes, builds_on_usual
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book, ResolvedEntry

# The place in the order of the variant that each line stands in.
Order = Mapping[Span, int]

_OUTDONE = {
    "bound": (
        "An older offer still holds {names} to less than this.",
        "Offers add up. Write `replace` in front, to take that one's place.",
    ),
    "part": (
        "An older offer already gives {names} all of this, and more.",
        "Offers add up. Write `replace` in front, or `may not take` for the rest.",
    ),
    "price": (
        "This price does not reach {names}, where a nearer offer sets its own.",
        "To change it there too, write `amend each`.",
    ),
}


def report(books: Collection[Book], changes: Changes, problems: Problems) -> None:
    order = {clause.span: place for clause, place in changes.items()}
    reached: defaultdict[Span, set[ResolvedEntry]] = defaultdict(set)
    outdone: defaultdict[tuple[Span, str], dict[ResolvedEntry, Span]] = defaultdict(dict)
    for resolved in (
        (resolved for book in books for resolved in (book.army, *book.entries.values())) if changes else ()
    ):
        _refuse_restated_rules(resolved, changes, problems)
        for offer in (offer for offer in resolved.offers if offer.span in order):
            reached[offer.span].add(resolved)
            for how, older in _outdoing(offer, resolved, order):
                outdone[offer.span, how].setdefault(resolved, older.span)
    for (span, how), places in outdone.items():
        message, hint = _OUTDONE[how]
        names = listed(dict.fromkeys(resolved.symbol.name for resolved in places))
        related = tuple(("the other offer", other) for other in dict.fromkeys(places.values()))
        useless = how != "price" and len(places) == len(reached[span])
        if how == "part" and not useless:
            continue
        code = "hidden-price" if how == "price" else "no-effect"
        problems.add(
            Problem(code, message.format(names=names), span, hint, related, "error" if useless else "warning")
        )


def _refuse_restated_rules(resolved: ResolvedEntry, changes: Changes, problems: Problems) -> None:
    added = [rule for rule in resolved.rules if rule in changes]
    own = {fold(rule.name): rule for rule in resolved.rules if rule not in changes} if added else {}
    for rule in added:
        if old := own.get(fold(rule.name)):
            word, what = ("advice", "advice") if old.advice else ("rule", "a rule")
            problems.error(
                "duplicate",
                rule.span,
                f'There is already {what} called "{old.name}", which would still hold.',
                f"Write `replace {word}` to take its place, or give this one another name.",
                [("it is declared", old.span)],
            )


def _outdoing(
    new: clauses.Offer, resolved: ResolvedEntry, order: Order
) -> Iterator[tuple[str, clauses.Offer]]:
    """The older offers of the sheet that keep the new one from doing what it says, and how."""
    nearer = True
    for old in resolved.offers:
        nearer &= old is not new
        if not old.when and order.get(old.span, -1) < order[new.span]:
            if how := _adds_nothing(new, old):
                yield how, old
            if nearer and _hides_a_price(old, new):
                yield "price", old


def _adds_nothing(new: clauses.Offer, old: clauses.Offer) -> str:
    """`bound` if all that it says is a looser bound, and `part` if it only lists fewer of the same things."""
    entries, before = ({choice.symbol for choice in offer.choices} for offer in (new, old))
    priced = any(each.price or each.category for each in new.choices)
    if new.replaces or new.minimum or new.block or new.given_up or priced or not entries <= before:
        return ""
    wanted, allowed = _most(new, len(entries)), _most(old, len(entries))
    if (
        wanted is None
        or allowed is None
        or (new.maximum and old.maximum and new.maximum.dimension != old.maximum.dimension)
    ):
        return ""
    return "bound" if wanted > allowed else "part" if wanted == allowed and entries < before else ""


def _most(offer: clauses.Offer, entries: int) -> Exact | float | None:
    """What it allows of so many of its entries together, if that is a plain figure."""
    if offer.maximum is None:
        return math.inf
    if not isinstance(offer.maximum, model.Literal) or isinstance(offer.maximum.value, str):
        return None
    return offer.maximum.value * (entries if offer.apart else 1)


def _hides_a_price(nearer: clauses.Offer, new: clauses.Offer) -> bool:
    final = {
        (each.symbol, each.category) for each in nearer.choices if each.price and not builds_on_usual(each)
    }
    return any(each.price and (each.symbol, each.category) in final for each in new.choices)
