"""A slot's stats: its profile, as changed by the slots that `set` them. This mirrors `engine/stats.py`."""

from orbat.engine.stats import BLANKS, CompiledStatChange, is_a_mount
from orbat.model import expressions as model
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode import selections
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, CpLiteral, Linear
from orbat.tools.solve.encode.slots import SelectedSlots, Slot, SlotFrame

# A change such as `usual + 1` is applied up to this many times. After that the stat is inexact.
_MAX_REPEATS = 6

# For each target: a change, the slot that makes it, and how many of the target it selects.
_Changes = dict[Slot, list[tuple[CompiledStatChange, Slot, Linear]]]


def stat(node: model.Stat, slot: Slot, frame: SlotFrame) -> Linear:
    """The engine gives no answer if the picks differ, so the value of any one of them will do."""
    builder, value = frame.builder, ZERO
    for each, number in frame.select(node.picks, slot).items():
        own = UNKNOWN if each.gap else _stat_of(each, node.stat)[1]
        value = own if value is ZERO and own.fixed else builder.if_else(builder.nonzero(number), own, value)
    return value


def has_stat(node: model.HasStat, slot: Slot, frame: SlotFrame) -> CpLiteral:
    builder, found = frame.builder, []
    for holder, number in frame.select(node.picks, slot).items():
        for each in (holder, *(() if node.own else holder.inside)):
            has_it = builder.new_bool(each.present) if each.gap else _stat_of(each, node.stat)[0]
            found.append(
                builder.all([builder.nonzero(number), TRUE if each is holder else each.present, has_it])
            )
    return builder.any(found)


def slots_with_stat(picks: SelectedSlots, stat: Symbol, frame: SlotFrame) -> SelectedSlots:
    """The outermost slots that have the stat, and the models in them. A sized unit counts once per model."""

    def may_have(slot: Slot) -> CpLiteral:
        return TRUE if slot.gap else _stat_of(slot, stat)[0]

    found: SelectedSlots = {}
    for holder, number in selections.outermost(picks, may_have, frame).items():
        found[holder] = number if holder.gap else frame.builder.times(number, holder.size)
        for each in holder.inside if holder.compiled.sized else ():
            if each.gap:
                found[each] = each.unknown_count
            elif each.compiled.sort == "model":
                count = frame.builder.only_if(may_have(each), each.count_in_several(holder, number))
                selections.include(found, each, count)
    return found


def numbers_with_mounts(outer: SelectedSlots, stat: Symbol, frame: SlotFrame) -> SelectedSlots:
    """These slots with their mounts and crews, but without those whose stat is a blank."""
    builder, found = frame.builder, dict(outer)
    for holder, number in outer.items():
        for each in (each for each in holder.inside if each not in outer):
            if each.gap:
                found[each] = each.unknown_count
            elif is_a_mount(each.compiled.resolved, holder.compiled.resolved):
                count = builder.only_if(_stat_of(each, stat)[0], each.count_in_several(holder, number))
                selections.include(found, each, count)
    for each in (each for each in found if not each.gap):
        blanks = (builder.equal(_stat_of(each, stat)[1], each.encoder.value(text)) for text in BLANKS)
        found[each] = builder.only_if(~builder.any(blanks), found[each])
    return found


def _stat_of(slot: Slot, stat: Symbol) -> tuple[CpLiteral, Linear]:
    """Whether the slot has the stat, and its value."""
    found = slot.encoder.once((slot, stat), lambda: _encode_stat(slot, stat), None)
    return found or (slot.builder.new_bool(), UNKNOWN)


def _encode_stat(slot: Slot, stat: Symbol) -> tuple[CpLiteral, Linear] | None:
    encoder, builder = slot.encoder, slot.builder
    if (changes := encoder.once(stat, lambda: _changes(encoder.root, stat), None)) is None:
        return None
    by_target, changed_by_gap = changes
    has_stat, value = FALSE, ZERO
    for line in reversed([line for line in slot.compiled.resolved.profile if line.stat is stat]):
        test = slot.holds(line)
        has_stat = builder.any([has_stat, test])
        value = builder.if_else(test, encoder.value(line.value), value)
    for change, source, number in sorted(by_target.get(slot, ()), key=lambda each: each[0].needs_usual):
        present = TRUE if slot is source or slot.is_in(source) else source.present
        applies = builder.all([present, builder.nonzero(number), source.holds(change.clause)])
        has_stat = builder.any([has_stat, applies])
        times = _times_applied(source, slot) if change.needs_usual else ONE
        repeats = min(int(builder.bounds(times)[1]), _MAX_REPEATS)
        for turn in range(1, repeats + 1):
            changed = source.frame.with_usual(value).number(change.clause.value, source)
            applies_now = builder.both(applies, builder.at_most(Linear(turn), times))
            value = builder.if_else(applies_now, changed, value)
        too_many = builder.both(applies, ~builder.at_most(times, Linear(repeats)))
        value = value.inexact([too_many], [too_many])
    has_stat = builder.any([has_stat, builder.new_bool(changed_by_gap)])
    return has_stat, value.inexact([changed_by_gap], [changed_by_gap])


def _times_applied(source: Slot, target: Slot) -> Linear:
    """Two charms on a hero count twice, but a shield for each model of a unit counts once."""
    builder, is_sized = source.builder, target.compiled.sized
    if source is target:
        return ONE
    if not source.is_in(target):
        may_repeat = source.may_be_several or source.multiples_above
        return ONE.inexact([builder.at_most(Linear(2), source.total)]) if may_repeat else ONE
    times = source.count_in(target)
    if is_sized and source.option.per_model and source.parent is target and source.bought:
        times = source.bought
    elif is_sized:
        times = builder.floor(times, target.size)
    if is_sized and source.separate_picks and source.may_be_several:
        return ONE.inexact([TRUE])
    return builder.maximum([times, ONE])


def _changes(root: Slot, stat: Symbol) -> tuple[_Changes, CpLiteral]:
    """All the changes to a stat, and whether something in a gap may change it too."""
    slots = [each for each in (root, *root.inside) if not each.gap]
    sources = [(change, each) for each in slots for change in each.compiled.stat_changes.get(stat, ())]
    by_target: _Changes = {}
    for change, source in sorted(sources, key=lambda pair: pair[0].clause.rank):
        for target, number in source.frame.select(change.clause.picks, source).items():
            by_target.setdefault(target, []).append((change, source, number))
    gaps = (each.present for each in root.inside if each.gap and stat in each.gap.contents.changed_stats)
    return by_target, root.builder.any(gaps)
