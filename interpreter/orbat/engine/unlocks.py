"""Gives each pick that has to be unlocked a slot of its own, if there is any way to do that.

It is a flow: from a pick to a type of slot that fits it, on to the line that grants that slot, and out. Picks
are placed in roster order, and an earlier one is moved to another slot if that makes room. So those that are
left over are as few as they can be, and as late in the roster.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from orbat.engine.closures import Compiler
from orbat.engine.picks import ConditionFn, EvalState, Frame, Pick
from orbat.model import expressions as model

_OUT = object()
# For each node of the flow, how much more can go to each of its neighbours.
_Capacities = defaultdict[Hashable, Counter[Hashable]]


class Unplaced(NamedTuple):
    """A pick that has no slot. `grants` have slots that would fit it, and `rivals` are in those slots."""

    pick: Pick
    grants: list[model.Grant]
    rivals: list[Pick]


def unlocked(node: model.Unlocked, compiler: Compiler) -> ConditionFn:
    return lambda force, frame: not unplaced(node, compiler, force, frame)


def unplaced(node: model.Unlocked, compiler: Compiler, force: Pick, frame: Frame) -> list[Unplaced]:
    spare: _Capacities = defaultdict(Counter)
    needed: dict[Pick, int] = {}
    grant_of: dict[Hashable, model.Grant] = {}
    for grant in node.grants:
        for picks, room in zip(grant.picks, grant.room, strict=True):
            grant_of[picks] = grant
            spare[picks][grant] = int(compiler.number(room)(force, frame))
            spare[grant][_OUT] += spare[picks][grant]
            for pick, number in compiler.selection(picks)(force, frame).items():
                spare[pick][picks] = number
                needed[pick] = max(number, needed.get(pick, 0))
        if grant.total:
            spare[grant][_OUT] = int(compiler.number(grant.total)(force, frame))
    in_order = sorted(needed, key=lambda pick: pick.index)
    left_over = [pick for pick in in_order if not _place(pick, needed[pick], spare, frame.state)]
    found = []
    for pick in left_over:
        grants = list(dict.fromkeys(grant_of[picks] for picks in spare[pick]))
        full = [grant for grant in grants if grant.total and not spare[grant][_OUT]]
        wanted = [*spare[pick], *(picks for grant in full for picks in grant.picks)]
        frame.state.spend(len(in_order))
        rivals = [other for other in in_order if any(spare[picks][other] for picks in wanted)]
        found.append(Unplaced(pick, grants, rivals))
    return found


def _place(pick: Pick, number: int, spare: _Capacities, state: EvalState) -> bool:
    while number and (path := _path_out(pick, spare, state)):
        moved = min(number, *(spare[start][end] for start, end in pairwise(path)))
        for start, end in pairwise(path):
            spare[start][end] -= moved
            spare[end][start] += moved
        number -= moved
    return not number


def _path_out(pick: Pick, spare: _Capacities, state: EvalState) -> list[Hashable] | None:
    """The shortest path that has room at every step."""
    paths: list[list[Hashable]] = [[pick]]
    seen: set[Hashable] = {pick}
    for path in paths:
        neighbours = spare[path[-1]]
        if neighbours[_OUT]:
            return [*path, _OUT]
        state.spend(len(neighbours))
        for node, room in neighbours.items():
            if room and node not in seen:
                seen.add(node)
                paths.append([*path, node])
    return None
