"""Compiles the measures, such as `points of` and `models of`, which turn a selection into a number."""

from collections.abc import Callable, Sequence
from typing import assert_never

from orbat.base.numbers import Exact, divide
from orbat.engine import pricing, selections
from orbat.engine.closures import Compiler
from orbat.engine.picks import Frame, NumberFn, Pick, Picks, SelectionFn
from orbat.model import expressions as model
from orbat.model.operators import Metric
from orbat.model.symbols import MODELS, UNITS, Symbol


def measure(node: model.Measure, compiler: Compiler) -> NumberFn:
    if node.what is Metric.COST:
        return _cost(node.picks, compiler.ruleset.currencies.index(node.dimension), compiler)
    if node.what is Metric.MODELS and isinstance(node.picks, model.Place):
        return _models_of_one(node.picks)
    picks = compiler.selection(node.picks)
    match node.what:
        case Metric.COUNT:
            return lambda pick, frame: sum(picks(pick, frame).values())
        case Metric.PRICE:
            return lambda pick, frame: sum([pricing.price(each, 0) for each in picks(pick, frame)])
        case Metric.LIST_PRICE:
            return lambda pick, frame: sum(map(pricing.list_price, picks(pick, frame)))
        case Metric.UNITS:
            return lambda pick, frame: units(picks(pick, frame), frame)
        case Metric.MODELS:
            return lambda pick, frame: models(picks(pick, frame), frame)
        case _:
            assert_never(node.what)


def units(picks: Picks, frame: Frame) -> int:
    return sum(selections.outermost(picks, lambda each: each.compiled.is_unit, frame).values())


def models(picks: Picks, frame: Frame) -> int:
    return sum(each.models * number for each, number in _cover(picks, None, frame, {}).items())


def cost(picks: Picks, currency: int, frame: Frame) -> Exact:
    return _cost_of(_cover(picks, None, frame, {}), currency)


def _models_of_one(place: model.Place) -> NumberFn:
    locate = selections.locator(place)

    def run(pick: Pick, frame: Frame) -> int:
        holder = locate(pick, frame)
        frame.state.spend(len(holder.inside))
        inside = 0
        for each in holder.inside:
            if each.models:
                inside += each.models * each.total
        return holder.models + inside // holder.total

    return run


def _cost_of(covered: Picks, currency: int) -> Exact:
    return sum(pricing.price(each, currency) * each.size * number for each, number in covered.items())


def _cover(picks: Picks, category: Symbol | None, frame: Frame, covered: Picks) -> Picks:
    """Adds the picks and everything inside them to `covered`, each once.

    Given a category, it adds only what is charged to that category.
    """
    for holder, number in picks.items():
        frame.state.spend(1 + len(holder.inside))
        for each in (holder, *holder.inside):
            if category is None or pricing.category(each, _view_of(holder, category, frame)) is category:
                covered[each] = max(each.total * number // holder.total, covered.get(each, 0))
    return covered


def _view_of(holder: Pick, category: Symbol, frame: Frame) -> Frame:
    """The frame in which the pick is charged to the category: this one, or that of a force around it."""
    if pricing.category(holder, frame) is category:
        return frame
    found, force = frame.army.root.frame, holder.force
    while force is not None and force.parent:
        if pricing.category(holder, force.frame) is category:
            found = force.frame
        force = force.parent.force
    return found


def _cost(node: model.Selection, currency: int, compiler: Compiler) -> NumberFn:
    if isinstance(node, model.Place):
        locate = selections.locator(node)

        def of_one(pick: Pick, frame: Frame) -> Exact:
            holder = locate(pick, frame)
            frame.state.spend(len(holder.inside))
            return divide(pricing.cost_of_all(holder, currency), holder.total)

        return of_one
    parts = _parts(node, compiler)

    def of_parts(pick: Pick, frame: Frame) -> Exact:
        covered: Picks = {}
        for category, picks in parts.items():
            _cover(picks(pick, frame), category, frame, covered)
        return _cost_of(covered, currency)

    if not isinstance(node, model.Named) or None in parts:
        return of_parts

    def of_categories(pick: Pick, frame: Frame) -> Exact:
        # While prices are still being found, totalling every category could need the price in hand.
        if not frame.state.priced:
            return of_parts(pick, frame)
        totals = pricing.category_totals(frame, currency)
        return sum([totals.get(category, 0) for category in parts])

    return of_categories


def _parts(node: model.Selection, compiler: Compiler) -> dict[Symbol | None, SelectionFn]:
    """Splits a selection by category, because `points of Core` leaves out what is charged elsewhere.

    The key None holds the part that names no category, which counts with everything inside it.
    """
    if node not in compiler.shortcuts:
        compiler.shortcuts[node] = _split(node, compiler)
    parts: dict[Symbol | None, SelectionFn] = compiler.shortcuts[node]
    return parts


def _split(node: model.Selection, compiler: Compiler) -> dict[Symbol | None, SelectionFn]:
    members: list[dict[Symbol | None, SelectionFn]] = []
    match node:
        case model.Named() if categories := frozenset(
            each for each in node.symbols if each.sort == "category"
        ):
            members = [
                {category: _listed(selections.charged, frozenset([category]))} for category in categories
            ]
            if labels := node.symbols - categories:
                members.append({None: compiler.selection(model.Named(node.span, labels))})
            if not categories.isdisjoint(compiler.ruleset.second_categories):
                members.append({None: _listed(selections.also_counted, categories)})
        case model.Either():
            members = [_parts(member, compiler) for member in node.members]
        case model.Narrowed() | model.Where() if set(inner := _parts(node.picks, compiler)) != {None}:
            members = [
                {category: selections.narrowing(picks, node, compiler)} for category, picks in inner.items()
            ]
        case _:
            members = [{None: compiler.selection(node)}]
    keys = dict.fromkeys(key for member in members for key in member)
    return {key: selections.joined([member[key] for member in members if key in member]) for key in keys}


def _listed(
    find: Callable[[frozenset[Symbol], Frame], list[Pick]], categories: frozenset[Symbol]
) -> SelectionFn:
    def run(pick: Pick, frame: Frame) -> Picks:
        key = (find, categories)
        if key not in frame.memo:
            frame.memo[key] = {each: each.total for each in find(categories, frame)}
        found: Picks = frame.memo[key]
        return found

    return run


def amount(picks: Picks, dimension: str, currencies: Sequence[str], frame: Frame) -> Exact:
    """The size of the picks in a dimension: models, units or a currency."""
    if dimension in (MODELS, UNITS):
        return (models if dimension == MODELS else units)(picks, frame)
    return cost(picks, currencies.index(dimension), frame)
