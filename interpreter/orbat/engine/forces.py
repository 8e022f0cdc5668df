"""Which picks count for a force, when a rule `in each force` or an `unlocks` line judges it by itself."""

from copy import copy

from orbat.engine.picks import Frame, Pick


def own_force(pick: Pick, frame: Frame) -> Pick:
    """The force that the pick counts for, without the picks of the allies inside it."""
    force = pick.force
    if force is None:
        return frame.army.home
    memo = force.frame.memo
    if own_force not in memo:
        holder = force.parent
        is_part = holder and force.compiled.is_subdivision_of(holder.compiled)
        memo[own_force] = own_force(holder, frame) if holder and is_part else _without_allies(force)
    found: Pick = memo[own_force]
    return found


def _without_allies(force: Pick) -> Pick:
    """An ally's own pick stays among those `inside`, so that a rule can still count it by name."""
    force.frame.state.spend(len(force.inside))
    allies = [each for each in force.inside if each.parent and each.compiled.is_ally_in(each.parent.compiled)]
    if not allies:
        return force
    own, theirs = copy(force), {each for ally in allies for each in ally.inside}
    own.children = [each for each in force.children if each not in allies]
    own.inside = [each for each in force.inside if each not in theirs]
    return own
