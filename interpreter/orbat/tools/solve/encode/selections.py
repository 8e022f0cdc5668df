"""Encodes selections. This mirrors `engine/selections.py`. A gap is selected if anything in it may be."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import assert_never, cast

from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing, Relation
from orbat.model.symbols import Symbol, any_of
from orbat.tools.solve.encode import categories, forces
from orbat.tools.solve.encode.game_index import possible_labels
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, CpLiteral, Linear
from orbat.tools.solve.encode.slots import SelectedSlots, Slot, SlotFrame

# Gives a selection as any frame sees it.
Select = Callable[[SlotFrame], SelectedSlots]
_Test = Callable[[Slot], CpLiteral]
_Count = Callable[[Slot], Linear]

# With more slots than this, it is quicker to look a name up than to test each slot.
_MANY_SLOTS = 30


def locate(node: model.Place, slot: Slot, frame: SlotFrame) -> Slot | None:
    """None where the engine would find that the rule cannot be evaluated."""
    match node.word:
        case Symbol():
            return frame.bound[node.word]
        case Anchor.THIS:
            return slot
        case Anchor.PARENT:
            return slot.parent
        case Anchor.UNIT:
            return slot.unit
        case Anchor.FORCE if isinstance(node, model.OwnForce):
            return forces.own_force(slot, frame)
        case Anchor.FORCE:
            return slot.forces[0] if slot.forces else frame.army.home
        case Anchor.ARMY:
            return frame.army.root
        case _:
            assert_never(node.word)


def named(node: model.Named, frame: SlotFrame) -> SelectedSlots:
    return slots_where(frame.encoder.labelled(node.symbols, frame.army.root), _is_named(node, frame))


def _is_named(node: model.Named, frame: SlotFrame) -> _Test:
    return lambda each: categories.is_one_of(each, node.symbols, frame)


def slots_where(slots: Iterable[Slot], test: _Test, count: _Count = lambda each: each.total) -> SelectedSlots:
    return {
        each: each.unknown_count if each.gap else each.builder.only_if(holds, count(each))
        for each in slots
        if (holds := test(each)) != FALSE
    }


def either(node: model.Either, slot: Slot, frame: SlotFrame) -> SelectedSlots:
    found: SelectedSlots = {}
    for part in [frame.select(member, slot) for member in node.members]:
        for each, number in part.items():
            include(found, each, number)
    return found


def include(found: SelectedSlots, slot: Slot, number: Linear) -> None:
    """Adds a slot to a selection. One that is selected twice keeps the greater number."""
    old = found.get(slot)
    if old is None or number is slot.total:
        found[slot] = number
    elif old is not slot.total:
        found[slot] = slot.builder.maximum([old, number])


def is_any(picks: SelectedSlots, frame: SlotFrame) -> CpLiteral:
    return frame.builder.any(map(frame.builder.nonzero, picks.values()))


def narrowed(node: model.Narrowed | model.Where, slot: Slot, frame: SlotFrame) -> SelectedSlots:
    """The common forms, such as `Spear in this`, look only at the slots near the holder."""
    match node:
        case model.Narrowed(picks=model.Named() as name, by=model.Place() as by):
            if (holder := locate(by, slot, frame)) is None:
                return {}
            if node.how in (Narrowing.IN, Narrowing.OWN):
                view = holder.frame if holder.compiled.is_force or holder.parent is None else frame
                return _named_under(name, holder, node.how is Narrowing.OWN, view)
            if node.how is Narrowing.WITH:
                return slots_where(_holders_of(holder, frame), _is_named(name, frame), _count_in_one_pick)
            if node.how is Narrowing.EARLIER:
                # Later slots are not even tested, because their kinds may depend on the answer.
                slots = frame.encoder.labelled(name.symbols, frame.army.root)
                before = [each for each in slots if each.gap or _precedes(each, holder) != FALSE]
                return _earlier(slots_where(before, _is_named(name, frame)), {holder: ONE}, frame)
    return narrow(lambda view: view.select(node.picks, slot), node, slot, frame)


def _named_under(node: model.Named, holder: Slot, directly: bool, frame: SlotFrame) -> SelectedSlots:
    if (key := (node.symbols, holder, directly)) not in frame.memo:
        slots = holder.children if directly else holder.inside
        if len(slots) > _MANY_SLOTS:
            labelled = set(frame.encoder.labelled(node.symbols, holder))
            slots = [each for each in slots if each in labelled]
        if directly:
            slots = [each for each in slots if _may_be_at_top(each, node.symbols)]
        frame.memo[key] = slots_where(slots, _is_named(node, frame), lambda each: each.count_in(holder))
    return cast(SelectedSlots, frame.memo[key])


def _may_be_at_top(slot: Slot, symbols: frozenset[Symbol]) -> bool:
    """For a gap, whether one of these may be at its top level, and not merely somewhere in it."""
    if not slot.gap or any(symbol.sort == "category" for symbol in symbols):
        return True
    return any(symbols & possible_labels(option.compiled) for option in slot.gap.with_brought)


def _holders_of(slot: Slot, frame: SlotFrame) -> Iterator[Slot]:
    while slot.parent and slot.parent.index > frame.army.root.index:
        yield (slot := slot.parent)


def _count_in_one_pick(slot: Slot) -> Linear:
    """The total of one of the picks that the engine would make of the slot."""
    above = _count_in_one_pick(slot.parent) if slot.parent else ONE
    return above if slot.separate_picks or not slot.may_be_several else slot.builder.times(above, slot.number)


def narrow(picks: Select, node: model.Narrowed | model.Where, slot: Slot, frame: SlotFrame) -> SelectedSlots:
    """Applies the node's narrowing to `picks`."""
    builder = frame.builder
    if isinstance(node, model.Where):
        return _filter(picks(frame), lambda each: frame.entering(each).test(node.test, each))
    if isinstance(node.picks, model.Place) and isinstance(name := node.by, model.Named):
        # Shortcuts for `this is Hero`, `unit has Spear` and `unit without Spear`.
        if node.how is Narrowing.IS:
            return _filter(picks(frame), _is_named(name, frame))
        if node.how is Narrowing.WITH:
            return _filter(picks(frame), lambda each: is_any(_named_under(name, each, False, frame), frame))
        if node.how is Narrowing.WITHOUT:
            return _filter(picks(frame), lambda each: ~is_any(_named_under(name, each, False, frame), frame))
    others = frame.select(node.by, slot)
    match node.how:
        case Narrowing.IN | Narrowing.OWN:
            return _inside(picks, others, node.how is Narrowing.OWN, frame)
        case Narrowing.IS:
            found = {each: number for each, number in picks(frame).items() if each in others}
            return _filter(found, lambda each: builder.nonzero(others[each]))
        case Narrowing.IS_OR_HAS:
            return _filter(picks(frame), partial(_is_or_holds_any, others))
        case Narrowing.EXCEPT:
            return _except(picks(frame), others)
        case Narrowing.EARLIER:
            return _earlier(picks(frame), others, frame)
        case Narrowing.WITH:
            return _filter(picks(frame), partial(_holds_any, others))
        case Narrowing.WITHOUT:
            return _filter(picks(frame), lambda each: ~_holds_any(others, each))
        case _:
            assert_never(node.how)


def _filter(picks: SelectedSlots, test: _Test) -> SelectedSlots:
    kept = {
        each: number if each.gap else each.builder.only_if(test(each), number)
        for each, number in picks.items()
    }
    return {each: number for each, number in kept.items() if number is not ZERO}


def _except(picks: SelectedSlots, others: SelectedSlots) -> SelectedSlots:
    found = {}
    for each, number in picks.items():
        if each.gap or each not in others:
            found[each] = number
        elif others[each] is not each.total:
            found[each] = each.builder.maximum([number - others[each], ZERO])
    return found


def _is_or_holds_any(others: SelectedSlots, slot: Slot) -> CpLiteral:
    is_one = slot.builder.nonzero(others[slot]) if slot in others else FALSE
    return slot.builder.any([is_one, _holds_any(others, slot)])


def _holds_any(picks: SelectedSlots, holder: Slot) -> CpLiteral:
    return is_any({each: picks[each] for each in holder.inside if each in picks}, holder.frame)


def _inside(picks: Select, holders: SelectedSlots, directly: bool, frame: SlotFrame) -> SelectedSlots:
    found: SelectedSlots = {}
    by_view: dict[Slot, SelectedSlots] = {}
    for holder, number in holders.items():
        if holder.gap:
            found[holder] = holder.unknown_count
            continue
        view = holder.frame.view if holder.compiled.is_force or holder.parent is None else frame.view
        if view not in by_view:
            by_view[view] = picks(frame if view is frame.view else view.frame.binding(frame.bound))
        for each in holder.children if directly else holder.inside:
            if (selected := by_view[view].get(each)) is None:
                continue
            if not each.gap and (held := each.count_in_several(holder, number)) is not each.total:
                selected = held if selected is each.total else frame.builder.minimum([selected, held])
            include(found, each, selected)
    return found


def _earlier(picks: SelectedSlots, others: SelectedSlots, frame: SlotFrame) -> SelectedSlots:
    builder = frame.builder
    anchors = {each: builder.nonzero(number) for each, number in others.items()}

    def precedes_all(slot: Slot) -> CpLiteral:
        cases = (builder.any([~present, _precedes(slot, each)]) for each, present in anchors.items())
        return builder.all(cases)

    return _filter(picks, precedes_all)


def _precedes(one: Slot, other: Slot) -> CpLiteral:
    """New lines are only ever written after the roster's own, but the relaxed model allows them anywhere."""
    if one is other or one.is_in(other) or other.is_in(one):
        return TRUE if one.index < other.index else FALSE
    if other.gap:
        return one.builder.new_bool()
    while one.parent and not other.is_in(one.parent):
        one = one.parent
    while other.parent and other.parent is not one.parent:
        other = other.parent
    first, second = sorted((one, other), key=lambda slot: slot.index)
    swapped = one.encoder.literal_once((first, second, "swapped"), lambda: _are_swapped(first, second))
    return ~swapped if one is first else swapped


def _are_swapped(first: Slot, second: Slot) -> CpLiteral:
    """Whether two slots with the same parent stand in the roster in the opposite order."""
    builder, one, other = first.builder, first.decision, second.decision
    if one and other:
        if one is other or not (one.candidate.is_new or other.candidate.is_new):
            return FALSE
        have_positions = first.encoder.task.candidates.reorders or first.option is second.option
        if have_positions and one.candidate.is_new and other.candidate.is_new:
            return ~builder.at_most(one.position, other.position)
    return builder.new_bool(builder.relaxed)


def related(node: model.Related, slot: Slot, frame: SlotFrame) -> SelectedSlots:
    builder, picks, root = frame.builder, frame.select(node.picks, slot), frame.army.root
    if node.how is not Relation.COPIES:
        return of_sort(picks, node.how.value, frame)
    entries: dict[Symbol, list[CpLiteral]] = {}
    for each, number in picks.items():
        if not each.gap:
            entries.setdefault(each.compiled.resolved.copy_of, []).append(builder.nonzero(number))
    gaps = [(each.present, each.gap.contents.labels) for each in picks if each.gap]
    found: SelectedSlots = {}
    for each in root.inside if gaps else frame.encoder.labelled(frozenset(entries), root):
        if each.gap:
            found[each] = each.unknown_count
        else:
            copied = each.compiled.resolved.copy_of
            count = builder.only_if(builder.any(entries.get(copied, ())), each.total)
            found[each] = count.inexact(present for present, labels in gaps if copied in labels)
    return {each: number for each, number in found.items() if number is not ZERO}


def of_sort(picks: SelectedSlots, sort: str, frame: SlotFrame) -> SelectedSlots:
    label = frozenset([any_of(sort)])
    return outermost(picks, lambda each: categories.has_label(each, label), frame)


def outermost(picks: SelectedSlots, wanted: _Test, frame: SlotFrame) -> SelectedSlots:
    """The wanted slots at or below the picks that are not inside another wanted one."""
    builder = frame.builder
    found: SelectedSlots = {}

    def descend(slot: Slot, top: Slot, number: Linear) -> None:
        test = wanted(slot)
        if test != FALSE and slot.gap:
            found[slot] = slot.unknown_count
        elif test != FALSE:
            include(found, slot, builder.only_if(test, slot.count_in_several(top, number)))
        if test != TRUE:
            for each in slot.children:
                descend(each, top, number)

    for top, number in picks.items():
        descend(top, top, number)
    is_outermost: dict[Slot, CpLiteral] = {}
    for slot in (each for each in found if not each.gap):
        above = (found[each] for each in _holders_of(slot, frame) if each in found)
        is_outermost[slot] = ~builder.any(map(builder.nonzero, above))
    return _filter(found, is_outermost.__getitem__)
