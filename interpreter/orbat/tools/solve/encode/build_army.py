"""Turns wishes into the tree of slots that rules look at."""

from typing import TYPE_CHECKING

from orbat.base import limits
from orbat.tools.solve.encode.candidates import stands_alone
from orbat.tools.solve.encode.decision_variables import Wish
from orbat.tools.solve.encode.included_items import Supplies, Supply
from orbat.tools.solve.encode.linear import FALSE, ONE, Amount, one_if
from orbat.tools.solve.encode.slots import Army, Frame, Slot
from orbat.tools.solve.interface import TooLarge

if TYPE_CHECKING:
    from orbat.tools.solve.encode.roster_model import Space

MOST_SLOTS = 40_000


def state(space: "Space", wish: Wish) -> Slot:
    root = Slot(wish.candidate.option, None, wish=wish)
    root.frame = Frame(space, Army(root), root)
    _Builder(space).fill(root, 0)
    return root


class _Builder:
    def __init__(self, space: "Space") -> None:
        self._space, self._algebra = space, space.algebra
        self._made: list[Slot] = []

    def fill(self, holder: Slot, depth: int) -> None:
        self._space.clock.check()
        if depth > limits.NESTING or len(self._made) > MOST_SLOTS:
            raise TooLarge
        algebra, start = self._algebra, len(self._made)
        for supply in Supplies(self._space, holder).all():
            maximum = int(algebra.bounds(supply.number)[1])
            if maximum > 1 and self._space.unrolls(supply.option):
                if maximum > MOST_SLOTS:
                    raise TooLarge
                self._space.faithful &= not supply.number.doubts
                for copy in range(1, maximum + 1):
                    one = one_if(algebra.at_most(Amount(copy), supply.number))
                    self._add(holder, supply, one, supply.bought and one, depth)
            elif maximum > 0 or supply.number.more:
                self._add(holder, supply, supply.number, supply.bought, depth)
        for gap in holder.wish.gaps if holder.wish else ():
            slot = self._place(
                Slot(gap.options[0], holder, algebra.both(holder.there, gap.there), gap=gap), holder
            )
            slot.number = one_if(slot.there)
            slot.total = self._space.within(slot, None)
        holder.inside = self._made[start:]
        if holder.compiled.is_unit and not holder.compiled.sized:
            # A unit that is not sized is one model only while it has no model picks.
            picks = [
                each
                for each in holder.inside
                if each.unit is holder and not each.gap and each.compiled.sort == "model"
            ]
            holder.models = one_if(~algebra.any(each.there for each in picks))

    def _place(self, slot: Slot, holder: Slot) -> Slot:
        slot.unit, slot.force, slot.frame, slot.index = (
            holder.unit,
            holder.force,
            holder.frame,
            len(self._made),
        )
        self._made.append(slot)
        holder.children.append(slot)
        return slot

    def _add(self, holder: Slot, supply: Supply, number: Amount, bought: Amount | None, depth: int) -> None:
        algebra, option, compiled = self._algebra, supply.option, supply.option.compiled
        if (there := algebra.some(number)) == FALSE:
            return
        if number.doubts and number.nonzero is None:
            algebra.clause([~there, holder.there])
        number = self._settled(algebra.never_negative(number))
        bought = bought and algebra.never_negative(bought)
        number = Amount(number.base, number.terms, number.more, number.less, there)
        slot = self._place(Slot(option, holder, there, number, bought=bought, wish=supply.wish), holder)
        slot.several = algebra.bounds(number)[1] > 1 or bool(number.more)
        slot.split = stands_alone(option)
        slot.total = self._space.within(slot, None)
        if compiled.is_unit:
            slot.unit = slot
            slot.size = slot.models = supply.size if compiled.sized else ONE
        elif compiled.is_force:
            slot.unit, slot.force = None, slot
            slot.frame = Frame(
                self._space, Army(slot, holder.frame) if compiled.army else holder.frame.army, slot
            )
        elif compiled.sort == "model":
            slot.models = ONE
        self._space.questions += [(said, answer, slot) for said, answer in supply.questions]
        if compiled.has or (supply.wish and (supply.wish.inner or supply.wish.gaps)):
            self.fill(slot, depth + 1)

    def _settled(self, number: Amount) -> Amount:
        """A difference is given a variable of its own, so that it is known never to be below 0."""
        if self._algebra.bounds(number)[0] >= 0:
            return number
        settled = self._algebra.number(0, self._algebra.bounds(number)[1])
        self._algebra.equate(settled, number)
        return settled.doubted(number.more, number.less)
