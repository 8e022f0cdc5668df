"""Encodes unlocks. This mirrors `engine/unlocks.py`, with a variable for each step of its flow."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from orbat.model import expressions as model
from orbat.tools.solve.encode.forces import own_force
from orbat.tools.solve.encode.linear import ONE, TRUE, CpLiteral, Linear, total
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.slots import SelectedSlots, Slot, SlotFrame


class _Placed(NamedTuple):
    """How many of a pick have slots that are given only once the picks of `after` are unlocked."""

    number: Linear
    after: tuple[Slot, ...]


def unlocked(node: model.Unlocked, force: Slot, frame: SlotFrame) -> CpLiteral:
    """A literal that can hold only if every pick is placed. That is enough, as no rule can negate it."""
    builder = frame.builder
    holds = builder.new_bool()
    # What is in a gap is not known, so it is taken to need no slot.
    takers = {
        picks: {each: number for each, number in _in_force(picks, force, frame).items() if not each.gap}
        for grant in node.grants
        for picks in grant.picks
    }
    needed: defaultdict[Slot, list[Linear]] = defaultdict(list)
    for each, number in (taker for selected in takers.values() for taker in selected.items()):
        needed[each].append(number)
    placed: defaultdict[Slot, list[_Placed]] = defaultdict(list)
    for grant in node.grants:
        applies = frame.test(grant.when, force) if grant.when else TRUE
        givers: defaultdict[tuple[Slot, ...], list[Linear]] = defaultdict(list)
        for giver, number in _in_force(grant.givers, force, frame).items():
            givers[tuple(each for each in _upwards(giver) if each in needed)].append(number)
        for after, numbers in givers.items():
            count, granted = builder.only_if(applies, total(numbers)), []
            for picks, room in zip(grant.picks, grant.room, strict=True):
                used = []
                for each, number in takers[picks].items():
                    used.append(builder.new_int(0, builder.bounds(each.total)[1]))
                    builder.require_at_most(used[-1], number)
                    placed[each].append(_Placed(used[-1], after))
                builder.require_at_most(total(used), count * room)
                granted += used
            if grant.total is not None:
                builder.require_at_most(total(granted), count * grant.total)
    for each, numbers in needed.items():
        for number in numbers:
            builder.require_at_most(number, total(one.number for one in placed[each]), [holds])
    _require_an_order(needed, placed, holds, builder)
    return holds


def _in_force(picks: model.Selection, force: Slot, frame: SlotFrame) -> SelectedSlots:
    found = frame.select(picks, frame.view)
    if isinstance(picks, model.Place):
        return found
    return {each: n for each, n in found.items() if each.parent and own_force(each.parent, frame) is force}


def _upwards(slot: Slot | None) -> Iterator[Slot]:
    while slot is not None:
        yield slot
        slot = slot.parent


def _require_an_order(
    needed: dict[Slot, list[Linear]],
    placed: dict[Slot, list[_Placed]],
    holds: CpLiteral,
    builder: ModelBuilder,
) -> None:
    """One copy of each pick that needs and gives slots must have its own from picks of a lower rank."""
    giving = dict.fromkeys(slot for ways in placed.values() for way in ways for slot in way.after)
    rank = {slot: builder.new_int(0, len(giving) - 1) for slot in giving}
    needs_one = {slot: builder.any(map(builder.nonzero, needed[slot])) for slot in giving}
    for slot in giving:
        firsts = []
        for way in placed[slot]:
            firsts.append(is_first := builder.new_bool())
            builder.require_at_most(ONE, way.number, [is_first])
            for other in way.after:
                builder.require_at_most(rank[other], rank[slot], [is_first, needs_one[other]], strictly=True)
        builder.require_any([~holds, ~needs_one[slot], *firsts])
