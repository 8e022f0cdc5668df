"""Which picks count for a force, when a rule `in each force` or an `unlocks` line judges it by itself."""

from copy import copy

from orbat.engine.picks import Frame, Pick
from orbat.model import expressions as model


def own_force(pick: Pick, frame: Frame) -> Pick:
    """The force that the pick counts for, without the picks of the allies inside it."""
    force = pick.force
    if force is None:
        return frame.army.home
    memo = force.frame.memo
    if own_force not in memo:
        holder = force.parent
        memo[own_force] = (
            own_force(holder, frame) if holder and not _is_ally(force) else _without_allies(force)
        )
    found: Pick = memo[own_force]
    return found


def is_judged_by(force: Pick, rule: model.EachForce) -> bool:
    if force.compiled in force.frame.state.reversed_guesses:
        return _is_ally(force)
    return not force.parent or force.compiled.is_judged_by(rule, force.parent.compiled)


def _is_ally(pick: Pick) -> bool:
    is_reversed = pick.compiled in pick.frame.state.reversed_guesses
    return pick.parent is not None and pick.compiled.is_ally_in(pick.parent.compiled) != is_reversed


def _without_allies(force: Pick) -> Pick:
    """An ally's own pick stays among those `inside`, so that a rule can still count it by name."""
    force.frame.state.spend(len(force.inside))
    allies = list(filter(_is_ally, force.inside))
    if not allies:
        return force
    own, theirs = copy(force), {each for ally in allies for each in ally.inside}
    own.children = [each for each in force.children if each not in allies]
    own.inside = [each for each in force.inside if each not in theirs]
    return own
