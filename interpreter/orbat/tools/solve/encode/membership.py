"""Whether one slot is of an entry, a kind or a category."""

from functools import partial

from orbat.model.symbols import Symbol
from orbat.tools.solve.encode import pricing
from orbat.tools.solve.encode.linear import FALSE, TRUE, Lit
from orbat.tools.solve.encode.slots import Frame, Slot


def is_one(slot: Slot, symbols: frozenset[Symbol], frame: Frame) -> Lit:
    """Whether a slot is among those named; for a gap, whether anything in it may be."""
    space = frame.space
    categories, labels = space.sorted_out(symbols)
    if not categories or not slot.is_in(frame.view):
        return has_label(slot, labels)
    return space.algebra.any(
        [
            has_label(slot, labels),
            begins_charge(slot, categories, frame),
            also_counts(slot, categories, frame),
        ]
    )


def has_label(slot: Slot, labels: frozenset[Symbol]) -> Lit:
    if not labels.isdisjoint(slot.gap.contents.labels if slot.gap else slot.compiled.labels):
        return TRUE
    if slot.gap or not slot.compiled.conditional_kinds:
        return FALSE
    space = slot.frame.space
    return space.algebra.any(
        space.asks((slot, label), partial(space.holds, label, slot))
        for label, _ in slot.compiled.conditional_kinds
        if label.symbol in labels
    )


def begins_charge(slot: Slot, categories: frozenset[Symbol], frame: Frame) -> Lit:
    if slot.gap:
        return FALSE if categories.isdisjoint(pricing.possible_categories(slot, frame.view)) else TRUE
    if categories.isdisjoint(slot.option.possible_categories) or slot.parent is None:
        return FALSE
    algebra, above = frame.space.algebra, pricing.category(slot.parent, frame.view)
    return algebra.any(
        algebra.both(test, ~above.get(each, FALSE))
        for each, test in pricing.category(slot, frame.view).items()
        if each in categories
    )


def also_counts(slot: Slot, categories: frozenset[Symbol], frame: Frame) -> Lit:
    if (labelled := has_label(slot, categories)) == FALSE or slot.parent is None:
        return FALSE
    return frame.space.algebra.both(labelled, pricing.is_open(slot.parent, frame.view))
