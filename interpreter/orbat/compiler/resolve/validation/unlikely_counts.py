"""Finds a number such as the 50 of `Magic Item ≤ 50`, which counts picks but may mean points or models."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from attrs import evolve

from orbat.base.numbers import Exact
from orbat.base.problems import Problem
from orbat.base.text import fold
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.validation.always_zero import named_symbols
from orbat.compiler.resolve.validation.possible_counts import Count, MostInside, most_in_army, plain_number
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Limit, Offer, Price, Rule, choice_groups
from orbat.model.operators import Anchor, Connective, Metric, Narrowing, Operator, Relation, Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.shapes import named_in_place, unwrapped
from orbat.model.symbols import MODELS, POINTS, Symbol

# Hardly any army has this many sized units or costly items, or this many of any other unit.
_MANY, _MANY_UNITS = 20, 50
# An item that costs less may well be bought for every model of an army.
_COSTLY = 10

# A warning, and the test for a pick that would break the clause if it meant what it seems to.
_Found = tuple[Problem, model.Condition]
# Groups of symbols that are counted together. All offers of a kind share one group, so it is a cheap key.
_Groups = frozenset[Collection[Symbol]]


class _Counted:
    """The entries that some names stand for, in every book."""

    def __init__(self, groups: _Groups, books: Collection[BookBuilder]) -> None:
        self._books = books
        self.symbols = frozenset(chain(*groups))
        self.is_a_choice_of_items = len(self.symbols) > 1 and all(
            each.sort == "item" for each in self.symbols
        )
        self._members = [
            (book, each)
            for group in self.symbols
            if group.sort != "category"
            for book in books
            for each in book.members(group)
            if each in book.membership.places
        ]
        self._sorts = {each.sort for _, each in self._members}

    def dimension_meant(
        self, number: Exact, is_new: bool, holders: Sequence[ResolvedEntry] = ()
    ) -> str | None:
        """None if the number is taken to be a count. With `holders`, it is a count inside one of those.

        `is_new` says that a house rule bounds something which the book did not count.
        """
        if number < 2:
            return None
        if self._sorts == {"unit"} and all(each.sized for each in self._entries):
            return MODELS if number >= _MANY else None
        if self._is_a_great_many(number):
            return POINTS
        # As a sum of points, it would forbid them all.
        if len(self._sorts) != 1 or number < self._lowest_price:
            return None
        if number >= self._most_inside(holders) or number >= self._most_in_army:
            return POINTS
        return POINTS if is_new and self._could_be_a_budget(number) else None

    def _is_a_great_many(self, number: Exact) -> bool:
        if self._sorts != {"item"}:
            return self._sorts == {"unit"} and number >= _MANY_UNITS
        prices = (price for each in self._entries for price in _own_prices(each))
        return number >= _MANY and (
            any(each.limits for each in self._entries) or max(prices, default=0) >= _COSTLY
        )

    def _could_be_a_budget(self, number: Exact) -> bool:
        """It would pay for some of the items and not for all. What each model carries is counted."""
        if self._sorts != {"item"} or number >= sum(self._prices.values()):
            return False
        return not any(each_model for _, _, each_model in self._listings)

    @cached_property
    def _most_in_army(self) -> Count:
        """Where most are limited, the odd one that is not counts once: no such rule is about its repeats."""
        most: dict[Symbol, Count] = {}
        for each in self._entries:
            most[each.symbol] = max(most_in_army(each), most.get(each.symbol, 0))
        limited = [each for each in most.values() if each != math.inf]
        unlimited = len(most) - len(limited)
        return sum(limited) + unlimited if unlimited < len(limited) else math.inf

    def _most_inside(self, holders: Sequence[ResolvedEntry]) -> Count:
        counted = {each for _, each in self._members}
        inside = {book.book: MostInside(counted, book) for book in self._books}
        return max((inside[each.book].of(each.symbol) for each in holders), default=0) or math.inf

    @cached_property
    def _entries(self) -> list[ResolvedEntry]:
        return [book.entry(each) for book, each in self._members]

    @cached_property
    def _lowest_price(self) -> Count:
        return min(self._prices.values(), default=math.inf)

    @cached_property
    def _prices(self) -> dict[str, Exact]:
        """The lowest price for each name. Offers are slow to find, so they are a last resort."""
        prices = [(each.symbol, price) for each in self._entries for price in _own_prices(each)]
        prices = prices or [(symbol, price) for symbol, price, _ in self._listings if price]
        dearest_first = sorted(prices, key=lambda each: each[1], reverse=True)
        return {fold(symbol.name): price for symbol, price in dearest_first}

    @cached_property
    def _listings(self) -> list[tuple[Symbol, Exact | None, bool]]:
        """Each way in which one is offered: its points there, and whether that is to each model."""
        found: list[tuple[Symbol, Exact | None, bool]] = []
        for book in self._books:
            entries = {each for owner, each in self._members if owner is book}
            groups = {group for each in entries for group in book.membership.groups_of(each)}
            targets = (target for group in groups for target in book.inheritance.index.naming("offer", group))
            offers = {offer for holder in book.reached_from(targets) for offer in book.entry(holder).offers}
            terms = {
                (listed, next(_points(choice.price), None), offer.each_model)
                for offer in offers
                for choice, listed in choice_groups(offer)
            }
            for listed, price, each_model in terms:
                found += ((each, price, each_model) for each in listed if each in entries)
        return found


_FindCounted = Callable[[_Groups], _Counted]


class UnlikelyCounts:
    def __init__(self, books: Collection[BookBuilder]) -> None:
        # Every unit of a book may count the same large kind.
        self._counted: _FindCounted = cache(lambda groups: _Counted(groups, books))

    def find(self, clause: Clause, holders: Sequence[ResolvedEntry]) -> Iterator[_Found]:
        if isinstance(clause, Rule):
            tests = (each for each in model.everything_in(clause.test) if isinstance(each, model.Comparison))
            for test in sorted(tests, key=lambda each: each.span.start):
                yield from _in_comparison(test, clause, holders, self._counted)
        elif isinstance(clause, Offer) and clause.maximum and not (clause.apart or clause.given_up):
            yield from _in_offer(clause, clause.maximum, self._counted)
        elif isinstance(clause, Limit) and clause.maximum and all(each.sized for each in holders):
            yield from _in_limit(clause.maximum)


def _in_comparison(
    test: model.Comparison, rule: Rule, holders: Sequence[ResolvedEntry], find_counted: _FindCounted
) -> Iterator[_Found]:
    for counted, sign, bound in (
        (test.left, test.sign, test.right),
        (test.right, test.sign.mirrored, test.left),
    ):
        number, counts, source = plain_number(bound), _bare_counts(counted), unwrapped(bound).span.source
        if number is None or not counts or source.imported or source.name.startswith("std/"):
            continue
        symbols = frozenset().union(*(named_symbols(each.picks) for each in counts))
        is_new = bool(rule.house_rule and rule.house_rule.heading.source is source)
        is_new = is_new and not (rule.replaces and _counts_any_of(symbols, rule.replaces))
        around = [each for each in holders if rule in each.rules] if _is_inside_this(counts, rule) else []
        if meant := find_counted(frozenset([symbols])).dimension_meant(number, is_new, around):
            name = unwrapped(counted).span.text
            message = f"This counts how many {name} there are, and not their {meant}."
            as_count = " + ".join(f"count of {each.span.text}" for each in counts)
            hint = f"Write `{bound.span.text} {meant}`, or `{as_count}` if you mean to count them."
            amounts = tuple(_measured(each.picks, meant) for each in counts)
            total = model.Arithmetic(test.span, meant, Operator.ADD, amounts) if amounts[1:] else amounts[0]
            as_meant = model.Comparison(test.span, sign, total, _number(bound, meant))
            replacements: dict[model.Expression, model.Expression] = {test: as_meant}
            whole = model.substituted(rule.test, replacements.get)
            broken = model.Logic(test.span, Connective.NOT, (whole,))
            yield Problem("meaning", message, test.span, hint, severity="warning"), broken


def _in_offer(offer: Offer, bound: model.Quantity, find_counted: _FindCounted) -> Iterator[_Found]:
    """`up to 5 of` reads as a count, so it is no more in doubt in a house rule than in a book."""
    if (number := plain_number(bound)) is None or number < 2:
        return
    span, listed = bound.span, find_counted(frozenset(entries for _, entries in choice_groups(offer)))
    if listed.is_a_choice_of_items and (meant := listed.dimension_meant(number, is_new=False)):
        message = f"This allows {span.text} items, whatever they cost."
        hint = f"Write `{span.text} {meant}`. To count them, use `any number of` and a rule with `count of`."
        taken = model.Narrowed(
            span, Narrowing.OWN, model.Named(span, listed.symbols), model.Place(span, Anchor.THIS)
        )
        over = model.Comparison(span, Sign.MORE, _measured(taken, meant), _number(bound, meant))
        yield Problem("meaning", message, span, hint, severity="warning"), over


def _in_limit(bound: model.Quantity) -> Iterator[_Found]:
    if (number := plain_number(bound)) is None or number < _MANY:
        return
    span = bound.span
    message = f"This allows {span.text} such units, whatever their size."
    hint = (
        f"Write `{span.text} models` for all of them together, or `{span.text} units`. "
        f'For each unit, write `rule "Largest size": unit at most {span.text} models`.'
    )
    copies = model.Related(span, Relation.COPIES, model.Place(span, Anchor.THIS))
    over = model.Comparison(span, Sign.MORE, _measured(copies, MODELS), _number(bound, MODELS))
    yield Problem("meaning", message, span, hint, severity="warning"), over


def _bare_counts(amount: model.Quantity) -> list[model.Measure]:
    """The terms of `A` or of `A + B`. It is empty unless each is counted without `count of`."""
    whole = unwrapped(amount)
    terms = [whole]
    if isinstance(whole, model.Arithmetic) and whole.operator is Operator.ADD:
        terms = list(map(unwrapped, whole.operands))
    counts = [each for each in terms if isinstance(each, model.Measure) and each.what is Metric.COUNT]
    is_bare = len(counts) == len(terms) and not any(each.span.text.startswith("count of") for each in counts)
    return counts if is_bare else []


def _counts_any_of(symbols: frozenset[Symbol], rule: Rule) -> bool:
    measures = (each for each in model.everything_in(rule.test) if isinstance(each, model.Measure))
    return any(each.what is Metric.COUNT and symbols & named_symbols(each.picks) for each in measures)


def _is_inside_this(counts: list[model.Measure], rule: Rule) -> bool:
    """Inside `each`, `where` or `sum of`, `this` is some other pick."""
    moves_this = (model.Each, model.Where, model.Gathered)
    if any(isinstance(each, moves_this) for each in model.everything_in(rule.test)):
        return False
    places = (found and found[1] for found in (named_in_place(each.picks) for each in counts))
    return all(place and place.word is Anchor.THIS for place in places)


def _own_prices(entry: ResolvedEntry) -> Iterator[Exact]:
    return (price for cost in chain(*entry.costs) for price in _points(cost.price))


def _points(price: Price | None) -> Iterator[Exact]:
    """Its points, if they are written as a number above 0."""
    amount = unwrapped(price[POINTS]) if price and POINTS in price else None
    if isinstance(amount, model.Literal) and not isinstance(amount.value, str) and amount.value > 0:
        yield amount.value


def _measured(picks: model.Selection, dimension: str) -> model.Measure:
    return model.Measure(picks.span, dimension, Metric.COST if dimension == POINTS else Metric.MODELS, picks)


def _number(bound: model.Quantity, dimension: str) -> model.Quantity:
    return evolve(unwrapped(bound), dimension=dimension)
