"""Translates the measures, which turn a selection into a number."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from orbat.model import expressions as model
from orbat.model.operators import Metric
from orbat.model.symbols import Symbol, any_of
from orbat.tools.solve.encode import membership, pricing, selections
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, Amount, Lit, total
from orbat.tools.solve.encode.slots import Found, Frame, Slot, perhaps

_Part = tuple[Symbol | None, Callable[[Frame], Found]]
_HAVE_MODELS = frozenset([any_of("unit"), any_of("model")])


def measure(node: model.Measure, slot: Slot, frame: Frame) -> Amount:
    space = frame.space
    if node.what is Metric.COST:
        return _cost(node, slot, frame)
    picks = space.select(node.picks, slot, frame)
    match node.what:
        case Metric.COUNT:
            return total(picks.values())
        case Metric.UNITS:
            return units(picks, frame)
        case Metric.MODELS:
            return models(picks, frame)
        case Metric.PRICE | Metric.LIST_PRICE:
            listed = node.what is Metric.LIST_PRICE
            return total(_price(each, number, listed, frame) for each, number in picks.items())
        case _:
            assert_never(node.what)


def _price(slot: Slot, number: Amount, listed: bool, frame: Frame) -> Amount:
    """Each pick adds the price of one, however many it stands for."""
    space, algebra = frame.space, frame.space.algebra
    if slot.gap:
        refunds = [slot.there] * space.scope.atlas.estimates.refunds
        return ZERO.doubted([slot.there], refunds)
    price, there = pricing.list_price(slot) if listed else pricing.price(slot, 0), algebra.some(number)
    if algebra.bounds(number)[1] <= 1 and not number.more:
        return algebra.only_if(there, price)
    chain, above = [], slot
    while above.parent and (above is slot or number is not slot.number):
        chain += [above] if above.several else []
        above = above.parent
    if all(each.split for each in chain):
        return algebra.times(number, price)
    # `Spear, Spear` is two picks, where `2 Spear` is one.
    counted = slot.bought is not None and slot.wish and not slot.split and slot.wish.count
    twice = algebra.both(space.loose, ~algebra.at_most(counted, ONE)) if counted else FALSE
    doubt = [TRUE if any(each.split for each in chain) else twice]
    return algebra.only_if(there, price).doubted(doubt, doubt if space.scope.atlas.estimates.refunds else ())


def _unseen_cost(slot: Slot) -> Amount:
    """Of some unknown part of a gap."""
    assert slot.gap
    return ZERO.doubted([slot.there], [slot.there] * slot.gap.contents.refunds)


def units(picks: Found, frame: Frame) -> Amount:
    return total(selections.of_sort(picks, "unit", frame).values())


def models(picks: Found, frame: Frame) -> Amount:
    parts = []
    for each, number in _cover(
        picks, frame, lambda each: each.gap is not None or each.models is not ZERO
    ).items():
        if not each.gap:
            parts.append(frame.space.algebra.times(number, each.models))
        elif not _HAVE_MODELS.isdisjoint(each.gap.contents.labels):
            parts.append(perhaps(each))
    return total(parts)


def cost(picks: Found, place: int, frame: Frame) -> Amount:
    return _cost_of([(None, picks)], place, frame)


def _cover(picks: Found, frame: Frame, matters: Callable[[Slot], bool]) -> Found:
    """The slots and all inside them, each once."""
    covered: Found = {}
    for holder, number in picks.items():
        for each in filter(matters, (holder, *holder.inside)):
            selections.keep_most(covered, each, frame.space.under(each, holder, number), frame)
    return covered


def _cost(node: model.Measure, slot: Slot, frame: Frame) -> Amount:
    space, picks = frame.space, node.picks
    place = space.scope.atlas.currencies.index(node.dimension)
    if isinstance(picks, model.Place):
        holder = selections.locate(picks, slot, frame)
        return pricing.cost_of_one(holder, place) if holder else UNKNOWN
    parts = _parts(picks, slot, frame)
    if not isinstance(picks, model.Named) or any(category is None for category, _ in parts):
        return _cost_of([(category, find(frame)) for category, find in parts], place, frame)
    return total(
        _charged(each, category, frame.view, place)
        for category, _ in parts
        if category
        for each in frame.view.inside
    )


def _charged(slot: Slot, category: Symbol, view: Slot, place: int) -> Amount:
    assert slot.parent
    algebra = slot.frame.space.algebra
    if slot.gap:
        share = pricing.share(slot, category, view, place)
        alone = slot.there == slot.gap.there and slot.total is slot.number
        return share if alone else algebra.times(slot.total, share)
    test = pricing.category(slot, view).get(category, FALSE)
    return ZERO if test == FALSE else algebra.only_if(test, pricing.cost(slot, slot.total, place))


def _cost_of(parts: list[tuple[Symbol | None, Found]], place: int, frame: Frame) -> Amount:
    """A part with a category counts only what is charged to that."""
    space, algebra = frame.space, frame.space.algebra
    covered: Found = {}
    unseen: dict[Slot, None] = {}
    for category, picks in parts:
        for holder, number in picks.items():
            views = [] if holder.gap or category is None else _views(holder, category, frame)
            if len(views) > 1:
                return UNKNOWN
            for each in (holder, *holder.inside):
                if each.gap and (category or each is holder):
                    unseen[each] = None
                elif each.gap or (each.bought is not None and each.option.prices[place] != 0):
                    test = pricing.category(each, views[0]).get(category, FALSE) if views else TRUE
                    if test != FALSE:
                        selections.keep_most(
                            covered, each, algebra.only_if(test, space.under(each, holder, number)), frame
                        )
    known = (pricing.cost(each, number, place) for each, number in covered.items())
    return total(
        [*known, *(_part_of(each, place, frame) for each in unseen if covered.get(each) is not each.total)]
    )


def _part_of(slot: Slot, place: int, frame: Frame) -> Amount:
    assert slot.gap
    algebra, step = frame.space.algebra, slot.gap.contents.steps[place]
    whole = pricing.cost(slot, slot.total, place)
    if step is None or not whole.terms or slot.gap.there in whole.more or slot.gap.contents.refunds:
        return _unseen_cost(slot)
    if not step:
        return ZERO
    part = algebra.number(0, algebra.bounds(whole)[1] // step) * step
    algebra.insist(part, Amount(whole.base, whole.terms))
    return part.doubted(whole.more)


def _views(holder: Slot, category: Symbol, frame: Frame) -> list[Slot]:
    """The views in which the slot may have been selected for its category."""
    forces, force = [], holder.force
    while force is not None and force.parent:
        forces.append(force)
        force = force.parent.force
    found = []
    for view in dict.fromkeys([frame.view, *reversed(forces)]):
        if (test := pricing.category(holder, view).get(category, FALSE)) != FALSE:
            found.append(view)
        if test == TRUE:
            break
    return found or [frame.army.root]


def _parts(node: model.Selection, slot: Slot, frame: Frame) -> list[_Part]:
    """The selection split by the category that each part comes from, or None for a part taken whole."""
    space = frame.space
    match node:
        case model.Named() if (split := space.sorted_out(node.symbols))[0]:
            categories, labels = split
            parts: list[_Part] = [
                (each, partial(_listed, membership.begins_charge, frozenset([each])))
                for each in sorted(categories, key=lambda each: each.name)
            ]
            if labels:
                parts.append((None, partial(selections.named, model.Named(node.span, labels), slot)))
            if not categories.isdisjoint(space.scope.atlas.engine.ruleset.second_categories):
                parts.append((None, partial(_listed, membership.also_counts, categories)))
            return parts
        case model.Either():
            return [part for member in node.members for part in _parts(member, slot, frame)]
        case model.Narrowed() | model.Where():
            inner = _parts(node.picks, slot, frame)
            if any(category for category, _ in inner):
                return [(each, partial(selections.narrowing, picks, node, slot)) for each, picks in inner]
    return [(None, partial(space.select, node, slot))]


def _listed(
    test: Callable[[Slot, frozenset[Symbol], Frame], Lit], categories: frozenset[Symbol], frame: Frame
) -> Found:
    if (key := (test, categories)) not in frame.memo:
        frame.memo[key] = {
            each: perhaps(each) if each.gap else frame.space.algebra.only_if(holds, each.total)
            for each in frame.view.inside
            if (holds := test(each, categories, frame)) != FALSE
        }
    found: Found = frame.memo[key]
    return found
