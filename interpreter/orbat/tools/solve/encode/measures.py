"""Encodes the measures, such as `models of` and `points of`. This mirrors `engine/measures.py`."""

from collections.abc import Callable
from functools import partial
from typing import assert_never, cast

from orbat.model import expressions as model
from orbat.model.operators import Metric
from orbat.model.symbols import MODELS, PLAIN, UNITS, Symbol, any_of
from orbat.tools.solve.encode import categories, pricing, selections
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear, total
from orbat.tools.solve.encode.slots import SelectedSlots, Slot, SlotFrame

_COUNTED_IN = {Metric.COUNT: PLAIN, Metric.UNITS: UNITS, Metric.MODELS: MODELS}
_HAVE_MODELS = frozenset([any_of("unit"), any_of("model")])

# The category that some picks were selected for, or None if they count whole; and how to select them.
_Part = tuple[Symbol | None, selections.Select]
_CategoryTest = Callable[[Slot, frozenset[Symbol], SlotFrame], CpLiteral]


def measure(node: model.Measure, slot: Slot, frame: SlotFrame) -> Linear:
    match node.what:
        case Metric.COUNT | Metric.UNITS | Metric.MODELS:
            return amount(frame.select(node.picks, slot), _COUNTED_IN[node.what], frame)
        case Metric.COST:
            return _cost(node, slot, frame)
        case Metric.PRICE | Metric.LIST_PRICE:
            picks = frame.select(node.picks, slot)
            return total(_price(each, number, node.what) for each, number in picks.items())
        case _:
            assert_never(node.what)


def amount(picks: SelectedSlots, dimension: str, frame: SlotFrame) -> Linear:
    """The picks as a plain count, in units, in models or in a currency."""
    if dimension == PLAIN:
        return total(picks.values())
    if dimension == UNITS:
        return total(selections.of_sort(picks, "unit", frame).values())
    if dimension == MODELS:
        return _models(picks)
    return _cost_of_parts([(None, lambda view: picks)], frame.game.currencies.index(dimension), frame)


def _models(picks: SelectedSlots) -> Linear:
    covered: SelectedSlots = {}
    for holder, number in picks.items():
        for each in (holder, *holder.inside):
            if each.gap or each.models is not ZERO:
                selections.include(covered, each, each.count_in_several(holder, number))
    return total(
        each.unknown_count if each.gap else each.builder.times(number, each.models)
        for each, number in covered.items()
        if not each.gap or _HAVE_MODELS & each.gap.contents.labels
    )


def _price(slot: Slot, number: Linear, metric: Metric) -> Linear:
    """Each of the engine's picks adds the price of one, whatever its number."""
    builder, refunds = slot.builder, slot.frame.game.bounds.refunds
    if slot.gap:
        return ZERO.inexact([slot.present], [slot.present] if refunds else [])
    price = pricing.list_price(slot) if metric is Metric.LIST_PRICE else pricing.price(slot, 0)
    is_selected = builder.nonzero(number)
    if builder.bounds(number)[1] <= 1 and not number.more_if:
        return builder.only_if(is_selected, price)
    above = () if number is slot.number else slot.multiples_above
    multiples = [each for each in (slot, *above) if each.may_be_several]
    if all(each.separate_picks for each in multiples):
        return builder.times(number, price)
    more_picks = FALSE
    if slot.bought and slot.decision and not slot.separate_picks:
        # The solver writes `2 Spear`, which is one pick, but a proof must also cover `Spear, Spear`.
        more_picks = builder.both(builder.relaxed, ~builder.at_most(slot.decision.count, ONE))
    if any(each.separate_picks for each in multiples):
        more_picks = TRUE
    return builder.only_if(is_selected, price).inexact([more_picks], [more_picks] if refunds else [])


def _cost(node: model.Measure, slot: Slot, frame: SlotFrame) -> Linear:
    currency = frame.game.currencies.index(node.dimension)
    if isinstance(node.picks, model.Place):
        holder = selections.locate(node.picks, slot, frame)
        return pricing.cost_of_one(holder, currency) if holder else UNKNOWN
    parts = _split_by_category(node.picks, slot, frame)
    if not isinstance(node.picks, model.Named) or any(category is None for category, _ in parts):
        return _cost_of_parts(parts, currency, frame)
    return total(
        pricing.cost_in_category(each, category, frame.view, currency)
        for category, _ in parts
        if category
        for each in frame.view.inside
    )


def _cost_of_parts(parts: list[_Part], currency: int, frame: SlotFrame) -> Linear:
    """A part that has a category counts only what is charged to that."""
    covered: SelectedSlots = {}
    partly_covered_gaps: dict[Slot, None] = {}
    for category, picks in [(category, select(frame)) for category, select in parts]:
        for holder, number in picks.items():
            views = [] if holder.gap or category is None else _views(holder, category, frame)
            if len(views) > 1:
                return UNKNOWN
            for each in (holder, *holder.inside):
                if each.gap and (category or each is holder):
                    partly_covered_gaps[each] = None
                elif each.gap or (each.bought is not None and each.option.prices[currency] != 0):
                    test = categories.charged_to(each, views[0]).get(category, FALSE) if views else TRUE
                    if test != FALSE:
                        count = frame.builder.only_if(test, each.count_in_several(holder, number))
                        selections.include(covered, each, count)
    costs = [pricing.cost(each, number, currency) for each, number in covered.items()]
    gaps = (each for each in partly_covered_gaps if covered.get(each) is not each.total)
    return total([*costs, *(_cost_of_part_of_gap(each, currency) for each in gaps)])


def _cost_of_part_of_gap(slot: Slot, currency: int) -> Linear:
    assert slot.gap
    builder, step, refunds = slot.builder, slot.gap.contents.steps[currency], slot.gap.contents.refunds
    whole = pricing.cost(slot, slot.total, currency)
    if step is None or not whole.terms or slot.gap.present in whole.more_if or refunds:
        return ZERO.inexact([slot.present], [slot.present] if refunds else [])
    if not step:
        return ZERO
    part = builder.new_int(0, builder.bounds(whole)[1] // step) * step
    builder.require_at_most(part, whole.as_exact())
    return part.inexact(whole.more_if)


def _views(holder: Slot, category: Symbol, frame: SlotFrame) -> list[Slot]:
    """The views in which the slot may have been selected for its category."""
    found = []
    for view in dict.fromkeys([frame.view, *reversed(holder.forces)]):
        if (test := categories.charged_to(holder, view).get(category, FALSE)) != FALSE:
            found.append(view)
        if test == TRUE:
            break
    return found or [frame.army.root]


def _split_by_category(node: model.Selection, slot: Slot, frame: SlotFrame) -> list[_Part]:
    match node:
        case model.Named() if any(symbol.sort == "category" for symbol in node.symbols):
            named, labels = frame.encoder.split_categories(node.symbols)
            parts: list[_Part] = [
                (each, partial(_select_in_view, categories.begins_charge, frozenset([each])))
                for each in sorted(named, key=lambda each: each.name)
            ]
            if labels:
                parts.append((None, partial(selections.named, model.Named(node.span, labels))))
            if not named.isdisjoint(frame.game.ruleset.second_categories):
                parts.append((None, partial(_select_in_view, categories.also_counts, named)))
            return parts
        case model.Either():
            return [part for member in node.members for part in _split_by_category(member, slot, frame)]
        case model.Narrowed() | model.Where():
            inner = _split_by_category(node.picks, slot, frame)
            if any(category for category, _ in inner):
                return [(each, partial(selections.narrow, select, node, slot)) for each, select in inner]
    return [(None, lambda view: view.select(node, slot))]


def _select_in_view(test: _CategoryTest, named: frozenset[Symbol], frame: SlotFrame) -> SelectedSlots:
    if (key := (test, named)) not in frame.memo:
        frame.memo[key] = selections.slots_where(frame.view.inside, lambda each: test(each, named, frame))
    return cast(SelectedSlots, frame.memo[key])
