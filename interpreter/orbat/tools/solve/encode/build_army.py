"""Turns the decision variables into the tree of slots that rules look at. See `engine/build_army.py`."""

from orbat.base import limits
from orbat.tools.solve.encode.game_index import has_separate_picks
from orbat.tools.solve.encode.included_items import IncludedItemsEncoder, PendingSlot
from orbat.tools.solve.encode.linear import FALSE, ONE, Linear, one_if
from orbat.tools.solve.encode.slots import Slot, SlotArmy, SlotFrame
from orbat.tools.solve.interface import ModelTooLargeError

_MAX_SLOTS = 40_000


def add_slots_under(holder: Slot, made: list[Slot], depth: int = 0) -> None:
    """`made` is every slot of the model so far, and the new ones are appended to it."""
    builder, game, start = holder.builder, holder.frame.game, len(made)
    game.deadline.check()
    if depth > limits.NESTING or len(made) > _MAX_SLOTS:
        raise ModelTooLargeError
    for pending in IncludedItemsEncoder(holder).pending_slots():
        maximum = int(builder.bounds(pending.number)[1])
        if maximum > 1 and game.needs_slot_per_copy(pending.option):
            if maximum > _MAX_SLOTS:
                raise ModelTooLargeError
            builder.can_prove &= not pending.number.inexact_if
            for copy in range(1, maximum + 1):
                one = one_if(builder.at_most(Linear(copy), pending.number))
                _add_slot(holder, pending.with_numbers(one, pending.bought and one), made, depth)
        elif maximum > 0 or pending.number.more_if:
            _add_slot(holder, pending, made, depth)
    for gap in holder.decision.gaps if holder.decision else ():
        present = builder.both(holder.present, gap.present)
        _attach(Slot(gap.options[0], holder, present, one_if(present), gap=gap), holder, made)
    holder.inside = made[start:]
    if holder.compiled.is_unit and not holder.compiled.sized:
        # A unit that is not sized counts as one model only while it has no model picks.
        own = (each for each in holder.inside if each.unit is holder and not each.gap)
        holder.models = one_if(~builder.any(each.present for each in own if each.compiled.sort == "model"))


def _add_slot(holder: Slot, pending: PendingSlot, made: list[Slot], depth: int) -> None:
    builder, decision = holder.builder, pending.decision
    option, compiled = pending.option, pending.option.compiled
    if (present := builder.nonzero(pending.number)) == FALSE:
        return
    if pending.number.inexact_if and pending.number.nonzero is None:
        builder.require(holder.present, [present])
    number = builder.never_negative(pending.number)
    if builder.bounds(number)[0] < 0:
        # A difference gets a variable of its own, whose bounds show that it is never below 0.
        variable = builder.new_int(0, builder.bounds(number)[1])
        builder.require_equal(variable, number)
        number = variable.inexact(number.more_if, number.less_if)
    slot = Slot(option, holder, present, number.with_nonzero(present), decision=decision)
    slot.bought = pending.bought and builder.never_negative(pending.bought)
    slot.may_be_several = builder.bounds(number)[1] > 1 or bool(number.more_if)
    slot.separate_picks = has_separate_picks(option)
    _attach(slot, holder, made)
    if compiled.is_unit:
        slot.unit = slot
        slot.size = slot.models = pending.size if compiled.sized else ONE
    elif compiled.is_force:
        slot.unit, slot.force = None, slot
        army = SlotArmy(slot, holder.frame) if compiled.army else holder.frame.army
        slot.frame = SlotFrame(holder.encoder, army, slot)
    elif compiled.sort == "model":
        slot.models = ONE
    holder.encoder.pending_conditions += [(clause, literal, slot) for clause, literal in pending.conditions]
    if compiled.has or (decision and (decision.inner or decision.gaps)):
        add_slots_under(slot, made, depth + 1)


def _attach(slot: Slot, holder: Slot, made: list[Slot]) -> None:
    slot.unit, slot.force, slot.frame, slot.index = holder.unit, holder.force, holder.frame, len(made)
    slot.total = slot.count_in(None)
    made.append(slot)
    holder.children.append(slot)
