"""Finds a number such as the 50 of `Magic Item ≤ 50`, which counts picks but looks like points or models."""

from collections.abc import Collection, Iterator
from itertools import chain

from attrs import evolve

from orbat.base.problems import Problem
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.validation.always_zero import named_symbols
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Offer, Rule, choice_groups
from orbat.model.operators import Anchor, Connective, Metric, Narrowing, Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.shapes import unwrapped
from orbat.model.symbols import MODELS, PLAIN, POINTS, Symbol

# Hardly any army has this many sized units or costly items, or this many of any other unit.
_MANY, _MANY_UNITS = 20, 50
# An item that costs less may well be bought for every model of an army.
_COSTLY = 10

# A warning, and the test for a pick that would break the clause if it meant what it seems to.
_Found = tuple[Problem, model.Condition]


def unlikely_counts(clause: Clause, books: Collection[BookBuilder]) -> Iterator[_Found]:
    if isinstance(clause, Rule):
        tests = (each for each in model.everything_in(clause.test) if isinstance(each, model.Comparison))
        for test in sorted(tests, key=lambda each: each.span.start):
            yield from _in_comparison(test, clause, books)
    elif isinstance(clause, Offer) and clause.maximum and not (clause.apart or clause.given_up):
        yield from _in_offer(clause, clause.maximum, books)


def _in_comparison(test: model.Comparison, rule: Rule, books: Collection[BookBuilder]) -> Iterator[_Found]:
    for counted, sign, bound in (
        (test.left, test.sign, test.right),
        (test.right, test.sign.mirrored, test.left),
    ):
        count = unwrapped(counted)
        if not (isinstance(count, model.Measure) and count.what is Metric.COUNT):
            continue
        if count.span.text.startswith("count of"):
            continue
        if meant := _dimension_meant(named_symbols(count.picks), bound, books):
            name, number = count.span.text, bound.span.text
            message = f"This counts how many {name} there are, and not their {meant}."
            hint = f"Write `{number} {meant}`, or `count of {name}` if you mean to count them."
            as_meant = model.Comparison(test.span, sign, _measured(count.picks, meant), _number(bound, meant))
            replacements: dict[model.Expression, model.Expression] = {test: as_meant}
            whole = model.substituted(rule.test, replacements.get)
            broken = model.Logic(test.span, Connective.NOT, (whole,))
            yield Problem("meaning", message, test.span, hint, severity="warning"), broken


def _in_offer(offer: Offer, bound: model.Quantity, books: Collection[BookBuilder]) -> Iterator[_Found]:
    if not _is_many(bound):
        return
    span, listed = bound.span, frozenset(each for _, entries in choice_groups(offer) for each in entries)
    is_a_choice_of_items = len(listed) > 1 and all(each.sort == "item" for each in listed)
    if is_a_choice_of_items and (meant := _dimension_meant(listed, bound, books)):
        message = f"This allows {span.text} items, whatever they cost."
        hint = f"Write `{span.text} {meant}`. To count them, use `any number of` and a rule with `count of`."
        taken = model.Narrowed(span, Narrowing.OWN, model.Named(span, listed), model.Place(span, Anchor.THIS))
        over = model.Comparison(span, Sign.MORE, _measured(taken, meant), _number(bound, meant))
        yield Problem("meaning", message, span, hint, severity="warning"), over


def _is_many(bound: model.Quantity, many: int = _MANY) -> bool:
    number = unwrapped(bound)
    if not isinstance(number, model.Literal) or isinstance(number.value, str):
        return False
    return bound.dimension == PLAIN and number.value >= many


def _dimension_meant(
    symbols: frozenset[Symbol], bound: model.Quantity, books: Collection[BookBuilder]
) -> str | None:
    if not _is_many(bound):
        return None
    groups = (each for each in symbols if each.sort != "category")
    members = [(book, each) for group in groups for book in books for each in book.members(group)]
    entries = (book.entry(each) for book, each in members if each in book.membership.places)
    sorts = {each.sort for _, each in members}
    if sorts == {"item"}:
        return POINTS if any(map(_is_costly_or_limited, entries)) else None
    if sorts == {"unit"} and all(each.sized for each in entries):
        return MODELS
    return POINTS if sorts == {"unit"} and _is_many(bound, _MANY_UNITS) else None


def _is_costly_or_limited(item: ResolvedEntry) -> bool:
    prices = (cost.price[POINTS] for cost in chain(*item.costs) if POINTS in cost.price)
    numbers = [each.value for each in prices if isinstance(each, model.Literal)]
    return bool(item.limits) or any(not isinstance(each, str) and each >= _COSTLY for each in numbers)


def _measured(picks: model.Selection, dimension: str) -> model.Measure:
    return model.Measure(picks.span, dimension, Metric.COST if dimension == POINTS else Metric.MODELS, picks)


def _number(bound: model.Quantity, dimension: str) -> model.Quantity:
    return evolve(unwrapped(bound), dimension=dimension)
