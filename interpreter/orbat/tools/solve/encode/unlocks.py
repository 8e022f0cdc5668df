"""Encodes unlocks. This mirrors `engine/unlocks.py`, with a variable for each step of its flow."""

from orbat.model import expressions as model
from orbat.tools.solve.encode.linear import CpLiteral, Linear, total
from orbat.tools.solve.encode.slots import Slot, SlotFrame


def unlocked(node: model.Unlocked, force: Slot, frame: SlotFrame) -> CpLiteral:
    """A literal that can hold only if every pick is placed. That is enough, as no rule can negate it."""
    builder = frame.builder
    holds = builder.new_bool()
    needed: dict[Slot, list[Linear]] = {}
    placed: dict[Slot, list[Linear]] = {}
    for grant in node.grants:
        granted: list[Linear] = []
        for picks, room in zip(grant.picks, grant.room, strict=True):
            used = []
            # What is in a gap is not known, so it is taken to need no slot.
            for each, number in frame.select(picks, force).items():
                if not each.gap:
                    used.append(builder.new_int(0, builder.bounds(each.total)[1]))
                    builder.require_at_most(used[-1], number)
                    needed.setdefault(each, []).append(number)
                    placed.setdefault(each, []).append(used[-1])
            builder.require_at_most(total(used), frame.number(room, force))
            granted += used
        if grant.total:
            builder.require_at_most(total(granted), frame.number(grant.total, force))
    for each, numbers in needed.items():
        for number in numbers:
            builder.require_at_most(number, total(placed[each]), [holds])
    return holds
