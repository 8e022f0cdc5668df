"""Which category a slot's points are charged to, and whether it is of an entry, a kind or a category.

The answers depend on the `view`, which is the army or force that is taken to be the whole army.
"""

from functools import partial
from itertools import takewhile
from typing import cast

from orbat.model.clauses import Label
from orbat.model.ruleset import Tiers
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.game_index import own_categories
from orbat.tools.solve.encode.linear import FALSE, TRUE, CpLiteral
from orbat.tools.solve.encode.slots import Slot, SlotFrame

# Each category that is possible, with the literal for it. Exactly one holds. None means no category.
_Choice = dict[Symbol | None, CpLiteral]
_NO_CATEGORY: _Choice = {None: TRUE}


def is_one_of(slot: Slot, symbols: frozenset[Symbol], frame: SlotFrame) -> CpLiteral:
    """Whether a slot is among those named. For a gap, whether anything in it may be."""
    categories, labels = frame.encoder.split_categories(symbols)
    by_label = has_label(slot, labels)
    if not categories or not slot.is_in(frame.view):
        return by_label
    by_charge = begins_charge(slot, categories, frame)
    return frame.builder.any([by_label, by_charge, also_counts(slot, categories, frame)])


def has_label(slot: Slot, labels: frozenset[Symbol]) -> CpLiteral:
    if not labels.isdisjoint(slot.gap.contents.labels if slot.gap else slot.compiled.labels):
        return TRUE
    if slot.gap or not slot.compiled.conditional_kinds:
        return FALSE
    return slot.builder.any(
        slot.encoder.literal_once((slot, label), partial(slot.holds, label))
        for label, _ in slot.compiled.conditional_kinds
        if label.symbol in labels
    )


def begins_charge(slot: Slot, categories: frozenset[Symbol], frame: SlotFrame) -> CpLiteral:
    """Whether it is charged to one of the categories while its parent is not."""
    if slot.gap:
        return FALSE if categories.isdisjoint(possible_in_gap(slot, frame.view)) else TRUE
    if categories.isdisjoint(slot.option.possible_categories) or slot.parent is None:
        return FALSE
    above = charged_to(slot.parent, frame.view)
    return frame.builder.any(
        frame.builder.both(test, ~above.get(each, FALSE))
        for each, test in charged_to(slot, frame.view).items()
        if each in categories
    )


def also_counts(slot: Slot, categories: frozenset[Symbol], frame: SlotFrame) -> CpLiteral:
    """Whether it has one of these as a second category, and no force above it overrides that."""
    if (labelled := has_label(slot, categories)) == FALSE or slot.parent is None:
        return FALSE
    return frame.builder.both(labelled, _imposed_by_force(slot.parent, frame.view).get(None, FALSE))


def is_member(slot: Slot, categories: frozenset[Symbol]) -> CpLiteral:
    """Whether its own clauses name one of the categories, even if its points go to another."""
    assert slot.parent
    at_top = slot.parent.parent is None or slot.parent.compiled.is_force
    choices = _first_that_holds(slot.compiled.resolved.categories, slot), _declared(slot, at_top)
    named = (test for choice in choices for each, test in choice.items() if each in categories)
    return slot.builder.any([has_label(slot, categories), *named])


def charged_to(slot: Slot, view: Slot) -> _Choice:
    parent, memo = slot.parent, slot.frame.memo
    if slot is view or parent is None:
        return _NO_CATEGORY
    if (key := (slot, view, "category")) not in memo:
        imposed = _imposed_by_force(parent, view)
        own = _or_else(imposed, _declared(slot, parent is view or parent.compiled.is_force), slot)
        memo[key] = _or_else(own, charged_to(parent, view), slot) if None in own else own
    return cast(_Choice, memo[key])


def _imposed_by_force(slot: Slot, view: Slot) -> _Choice:
    """A force such as `Allies` at or above the slot takes all that is inside it into its own category."""
    found = _NO_CATEGORY
    for force in takewhile(lambda each: each is not view, slot.forces):
        found = _or_else(_declared(force, True), found, slot) if force.compiled.charges_contents else found
    return found


def _or_else(first: _Choice, otherwise: _Choice, slot: Slot) -> _Choice:
    if len(first) == 1:
        return otherwise if None in first else first
    merged = {}
    for each in (*first, *otherwise):
        fallback = slot.builder.both(first.get(None, FALSE), otherwise.get(each, FALSE))
        merged[each] = slot.builder.any([first.get(each, FALSE) if each else FALSE, fallback])
    return {each: literal for each, literal in merged.items() if literal != FALSE}


def _declared(slot: Slot, at_top: bool) -> _Choice:
    """What the slot's own clauses say. Its `in` applies only `at_top`, directly in an army or a force."""
    compiled, resolved = slot.compiled, slot.compiled.resolved
    if slot.option.charged_as:
        overruling = tuple((label,) for label, _ in slot.option.charged_when)
        return _or_else(_first_that_holds(overruling, slot), {slot.option.charged_as: TRUE}, slot)
    at_top = at_top or compiled.is_force
    if not compiled.shifts_category:
        return {compiled.top_category if at_top else compiled.charged_to: TRUE}
    return _first_that_holds((*resolved.categories, *resolved.charges) if at_top else resolved.charges, slot)


def _first_that_holds(tiers: Tiers[Label], slot: Slot) -> _Choice:
    found = _NO_CATEGORY
    for tier in reversed(tiers):
        for label in reversed(tier):
            test = slot.encoder.literal_once((slot, label), partial(slot.holds, label))
            cases = (label.symbol, test), (None, ~test)
            own = {each: literal for each, literal in cases if literal != FALSE}
            found = _or_else(own, found, slot)
    return found


def possible_in_gap(slot: Slot, view: Slot) -> list[Symbol | None]:
    """The categories that anything in a gap may be charged to."""
    if (key := (slot, view, "possible categories")) not in slot.frame.memo:
        slot.frame.memo[key] = _possible_in_gap(slot, view)
    return cast(list[Symbol | None], slot.frame.memo[key])


def _possible_in_gap(slot: Slot, view: Slot) -> list[Symbol | None]:
    assert slot.gap
    assert slot.parent
    imposed = _imposed_by_force(slot.parent, view)
    found: list[Symbol | None] = [each for each in imposed if each]
    if None not in imposed:
        return found
    all_impose = True
    for option in slot.gap.with_brought:
        own = own_categories(option, slot.parent is view or slot.parent.compiled.is_force)
        is_certain = bool(own) and not option.compiled.shifts_category
        found += own if is_certain else [*own, *charged_to(slot.parent, view)]
        all_impose = all_impose and is_certain and option.compiled.charges_contents
    if not all_impose:
        found += sorted(slot.gap.contents.categories, key=lambda each: each.name)
    return list(dict.fromkeys(found))
