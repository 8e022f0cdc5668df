"""Which of two slots stands first in the roster."""

from orbat.tools.solve.encode.linear import FALSE, TRUE, Lit
from orbat.tools.solve.encode.slots import Slot


def precedes(one: Slot, other: Slot) -> Lit:
    """New lines are only ever written after the roster's own, but a proof must allow them anywhere."""
    if one is other or one.is_in(other) or other.is_in(one):
        return TRUE if one.index < other.index else FALSE
    space, into_gap = one.frame.space, bool(other.gap)
    while one.parent and not other.is_in(one.parent):
        one = one.parent
    while other.parent and other.parent is not one.parent:
        other = other.parent
    if into_gap:
        return space.algebra.choice()
    first, second = sorted((one, other), key=lambda slot: slot.index)
    swapped = space.asks((first, second, "swapped"), lambda: _swapped(first, second))
    return ~swapped if one is first else swapped


def _swapped(first: Slot, second: Slot) -> Lit:
    space, one, other = first.frame.space, first.wish, second.wish
    if one and other and (one is other or not (one.candidate.is_new or other.candidate.is_new)):
        return FALSE
    placed = space.scope.reorders or first.option is second.option
    if placed and one and other and one.candidate.is_new and other.candidate.is_new:
        return ~space.algebra.at_most(one.place, other.place)
    return space.algebra.choice(space.loose)
