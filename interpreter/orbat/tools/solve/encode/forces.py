"""Which slots count for a force that is judged by itself. This mirrors `engine/forces.py`."""

from copy import copy
from typing import cast

from orbat.tools.solve.encode.slots import Slot, SlotFrame


def own_force(slot: Slot, frame: SlotFrame) -> Slot:
    if not slot.forces:
        return frame.army.home
    force = slot.forces[0]
    memo = force.frame.memo
    if own_force not in memo:
        holder = force.parent
        is_part = holder and force.compiled.is_subdivision_of(holder.compiled)
        memo[own_force] = own_force(holder, frame) if holder and is_part else _without_allies(force)
    return cast(Slot, memo[own_force])


def _without_allies(force: Slot) -> Slot:
    allies = list(filter(_is_ally, force.inside))
    if not allies:
        return force
    own = copy(force)
    theirs = {each for ally in allies for each in ([ally] if ally.gap else ally.inside)}
    own.children = [each for each in force.children if each not in allies]
    own.inside = [each for each in force.inside if each not in theirs]
    return own


def _is_ally(slot: Slot) -> bool:
    assert slot.parent
    options = slot.gap.with_brought if slot.gap else (slot.option,)
    return all(each.compiled.is_ally_in(slot.parent.compiled) for each in options)
