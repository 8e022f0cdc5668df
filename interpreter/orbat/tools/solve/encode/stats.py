"""A slot's stats: its profile, as the slots that `set` them may change it."""

from orbat.engine.plans import CompiledStatChange
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, UNKNOWN, ZERO, Amount, Lit
from orbat.tools.solve.encode.slots import Slot

_MOST_REPEATS = 6

_Changes = dict[Slot, list[tuple[CompiledStatChange, Slot, Amount]]]


def may_have(slot: Slot, stat: Symbol) -> Lit:
    return TRUE if slot.gap else stat_of(slot, stat)[0]


def stat_of(slot: Slot, stat: Symbol) -> tuple[Lit, Amount]:
    """Whether it has the stat, and its value."""
    space = slot.frame.space
    found = space.once((slot, stat), lambda: _work_out(slot, stat), None)
    return found or (space.algebra.choice(), UNKNOWN)


def _work_out(slot: Slot, stat: Symbol) -> tuple[Lit, Amount] | None:
    space, algebra = slot.frame.space, slot.frame.space.algebra
    if (known := space.once(stat, lambda: _changes(space.root, stat), None)) is None:
        return None
    by_target, unseen = known
    has, value = FALSE, ZERO
    for line in reversed([line for line in slot.compiled.resolved.profile if line.stat is stat]):
        test = space.holds(line, slot)
        has, value = algebra.any([has, test]), algebra.either(test, space.value(line.value), value)
    for change, source, number in sorted(by_target.get(slot, ()), key=lambda each: each[0].needs_usual):
        there = TRUE if slot is source or slot.is_in(source) else source.there
        applies = algebra.all([there, algebra.some(number), space.holds(change.clause, source)])
        has = algebra.any([has, applies])
        times = _times(source, slot) if change.needs_usual else ONE
        maximum = int(algebra.bounds(times)[1])
        for turn in range(1, min(maximum, _MOST_REPEATS) + 1):
            changed = space.number(change.clause.value, source, source.frame.replacing(value))
            value = algebra.either(
                algebra.both(applies, algebra.at_most(Amount(turn), times)), changed, value
            )
        beyond = [algebra.both(applies, ~algebra.at_most(times, Amount(min(maximum, _MOST_REPEATS))))]
        value = value.doubted(beyond, beyond)
    return algebra.any([has, algebra.choice(unseen)]), value.doubted([unseen], [unseen])


def _times(source: Slot, target: Slot) -> Amount:
    """Two charms on a hero count twice; a shield for each model of a unit counts once."""
    space, algebra = source.frame.space, source.frame.space.algebra
    if source is target:
        return ONE
    if source.is_in(target):
        each = space.within(source, target)
        if source.option.per_model and source.parent is target and target.compiled.sized and source.bought:
            each = source.bought
        elif target.compiled.sized:
            each = algebra.floor(each, target.size)
        splits = source.split and source.several
        return (
            algebra.greatest([each, ONE]) if not (splits and target.compiled.sized) else ONE.doubted([TRUE])
        )
    return ONE if not _ever_several(source) else ONE.doubted([algebra.at_most(Amount(2), source.total)])


def _ever_several(slot: Slot | None) -> bool:
    return slot is not None and (slot.several or _ever_several(slot.parent))


def _changes(root: Slot, stat: Symbol) -> tuple[_Changes, Lit]:
    """By target; and whether anything that is not spelt out may change the stat."""
    space = root.frame.space
    slots = [root, *root.inside]
    sources = [
        (change, each)
        for each in slots
        if not each.gap
        for change in each.compiled.stat_changes.get(stat, ())
    ]
    by_target: _Changes = {}
    for change, source in sorted(sources, key=lambda pair: pair[0].clause.rank):
        for target, number in space.select(change.clause.picks, source, source.frame).items():
            by_target.setdefault(target, []).append((change, source, number))
    gaps = (each.there for each in slots if each.gap and stat in each.gap.contents.changed_stats)
    return by_target, space.algebra.any(gaps)
