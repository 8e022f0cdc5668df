"""Gives each pick that has to be unlocked a slot of its own, if there is any way to do that.

It is a flow: from a pick to a type of slot that fits it, on to the line that grants that slot, and out. Picks
are placed in roster order, and an earlier one is moved to another slot if that makes room. So those that are
left over are as few as they can be, and as late in the roster.

A pick that needs a slot gives its own only once it has one. So if some picks both need and give slots, a
search follows for an order in which they can be unlocked. At worst it tries every order, so it spends the
roster's steps.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from orbat.engine.closures import Compiler
from orbat.engine.forces import own_force
from orbat.engine.picks import ConditionFn, EvalState, Frame, Pick, Picks
from orbat.model import expressions as model

_OUT = object()


class Unplaced(NamedTuple):
    """A pick that has no slot. `grants` have slots that would fit it, and `rivals` are in those slots.

    If it `is_circular`, there are slots enough, but only if some pick unlocks itself.
    """

    pick: Pick
    grants: list[model.Grant]
    rivals: list[Pick]
    is_circular: bool = False


class _Source(NamedTuple):
    """The slots of one line that are given only once these picks are unlocked."""

    grant: model.Grant
    after: frozenset[Pick] = frozenset()


class _SlotType(NamedTuple):
    source: _Source
    picks: model.Selection


# For each pick that needs a slot, the selections that it is in, and how many of it are in each.
_Needs = dict[Pick, dict[model.Selection, int]]


def unlocked(node: model.Unlocked, compiler: Compiler) -> ConditionFn:
    return lambda force, frame: not unplaced(node, compiler, force, frame)


def unplaced(node: model.Unlocked, compiler: Compiler, force: Pick, frame: Frame) -> list[Unplaced]:
    def in_force(picks: model.Selection) -> Picks:
        found = compiler.selection(picks)(frame.view, frame)
        if isinstance(picks, model.Place):
            return found
        return {
            each: n for each, n in found.items() if each.parent and own_force(each.parent, frame) is force
        }

    needs: _Needs = {}
    for picks in (picks for grant in node.grants for picks in grant.picks):
        for pick, number in in_force(picks).items():
            needs.setdefault(pick, {})[picks] = number
    needs = {pick: needs[pick] for pick in sorted(needs, key=lambda pick: pick.index)}
    givers: Counter[_Source] = Counter()
    for grant in node.grants:
        if grant.when is None or compiler.condition(grant.when)(force, frame):
            for giver, number in in_force(grant.givers).items():
                givers[_Source(grant, frozenset(each for each in _upwards(giver) if each in needs))] += number
    if left_over := _left_over(node, needs, givers, frame.state):
        return left_over
    circular = _OrderSearch(needs, givers, frame.state).picks_left_out()
    return [Unplaced(pick, _grants_for(needs[pick], node), [], is_circular=True) for pick in circular]


def _upwards(pick: Pick | None) -> Iterator[Pick]:
    while pick is not None:
        yield pick
        pick = pick.parent


def _grants_for(fitting: Collection[model.Selection], node: model.Unlocked) -> list[model.Grant]:
    return [grant for grant in node.grants if any(picks in fitting for picks in grant.picks)]


def _left_over(
    node: model.Unlocked, needs: _Needs, givers: Counter[_Source], state: EvalState
) -> list[Unplaced]:
    """Those that have no slot even if every giver counts."""
    pooled = Counter(dict.fromkeys(map(_Source, node.grants), 0))
    for source, number in givers.items():
        pooled[_Source(source.grant)] += number
    flow, found = _Flow(pooled, state), []
    left_over = [
        pick for pick, fits in needs.items() if not flow.place(pick, max(fits.values()), fits, pooled)
    ]
    for pick in left_over:
        grants = _grants_for(needs[pick], node)
        wanted = [
            _SlotType(source, picks)
            for source in map(_Source, grants)
            for picks in source.grant.picks
            if picks in needs[pick] or (source.grant.total and not flow.spare[source][_OUT])
        ]
        state.spend(len(needs))
        rivals = [other for other in needs if any(flow.spare[slots][other] for slots in wanted)]
        found.append(Unplaced(pick, grants, rivals))
    return found


class _Flow:
    """`givers` has how many picks give the slots of each source."""

    def __init__(self, givers: Mapping[_Source, int], state: EvalState) -> None:
        # For each node, how much more can go to each of its neighbours.
        self.spare: defaultdict[Hashable, Counter[Hashable]] = defaultdict(Counter)
        self._state = state
        state.spend(len(givers))
        for source, number in givers.items():
            grant = source.grant
            for picks, room in zip(grant.picks, grant.room, strict=True):
                self.spare[_SlotType(source, picks)][source] = number * room
            self.spare[source][_OUT] = number * (sum(grant.room) if grant.total is None else grant.total)

    def place(
        self, taker: Hashable, number: int, fits: Mapping[model.Selection, int], sources: Iterable[_Source]
    ) -> bool:
        """Whether all of that number could be given slots from these sources."""
        spare = self.spare
        for source in sources:
            for picks in (each for each in source.grant.picks if each in fits):
                spare[taker][_SlotType(source, picks)] = fits[picks]
        while number and (path := self._path_out(taker)):
            moved = min(number, *(spare[start][end] for start, end in pairwise(path)))
            for start, end in pairwise(path):
                spare[start][end] -= moved
                spare[end][start] += moved
            number -= moved
        return not number

    def _path_out(self, taker: Hashable) -> list[Hashable] | None:
        """The shortest path that has room at every step."""
        paths: list[list[Hashable]] = [[taker]]
        seen = {taker}
        for path in paths:
            neighbours = self.spare[path[-1]]
            if neighbours[_OUT]:
                return [*path, _OUT]
            self._state.spend(len(neighbours))
            for node, room in neighbours.items():
                if room and node not in seen:
                    seen.add(node)
                    paths.append([*path, node])
        return None


class _OrderSearch:
    """Searches for an order in which the picks that both need and give slots can be unlocked.

    Picks that fit the same slots form a group, and only one of each group must have its slot from earlier
    groups. If another of them is in a circle, swapping the slots of the two opens that circle.
    """

    def __init__(self, needs: _Needs, givers: Counter[_Source], state: EvalState) -> None:
        self._state, self._group_of = state, _groups(needs, givers)
        self._givers: Counter[_Source] = Counter()
        for (grant, after), number in givers.items():
            self._givers[_Source(grant, frozenset(self._group_of[pick] for pick in after))] += number
        self._fits: dict[Pick, Counter[model.Selection]] = defaultdict(Counter)
        for pick, fits in needs.items():
            self._fits[self._group_of[pick]].update(fits)
        self._giving = [each for each in self._fits if any(each in source.after for source in self._givers)]

    def picks_left_out(self) -> list[Pick]:
        """Empty if there is an order. Otherwise, those that the longest start of an order leaves out."""
        unlocked = self._within_reach()
        if len(unlocked) == len(self._giving):
            unlocked = self._longest_order()
        stuck = [group for group in self._giving if group not in unlocked]
        return [pick for pick, group in self._group_of.items() if group in stuck]

    def _sources_after(self, unlocked: Iterable[Pick]) -> list[_Source]:
        self._state.spend(len(self._givers))
        return [source for source in self._givers if source.after.issubset(unlocked)]

    def _within_reach(self) -> list[Pick]:
        """The groups that could be unlocked if slots were never used up. It spares most searches."""
        reached: list[Pick] = []
        while True:
            open_to = {picks for source in self._sources_after(reached) for picks in source.grant.picks}
            found = [group for group in self._giving if not open_to.isdisjoint(self._fits[group])]
            if found == reached:
                return reached
            reached = found

    def _longest_order(self) -> list[Pick]:
        longest: list[Pick] = []
        waiting: list[list[Pick]] = [[]]
        while waiting and len(longest) < len(self._giving):
            if self._can_start(order := waiting.pop()):
                longest = max(longest, order, key=len)
                waiting += ([*order, group] for group in reversed(self._worth_trying_after(order)))
        return longest

    def _worth_trying_after(self, order: list[Pick]) -> list[Pick]:
        """A group gains nothing by waiting once every slot that fits it is given, so it goes next."""
        given = set(self._sources_after(order))
        to_come = {picks for source in self._givers if source not in given for picks in source.grant.picks}
        rest = [group for group in self._giving if group not in order]
        ready = [group for group in rest if to_come.isdisjoint(self._fits[group])]
        return ready[:1] or rest

    def _can_start(self, order: list[Pick]) -> bool:
        """Whether all picks have slots if the first of each of these groups has its own from earlier ones."""
        flow = _Flow(self._givers, self._state)
        for place, group in enumerate(order):
            if not flow.place((group, "first"), 1, self._fits[group], self._sources_after(order[:place])):
                return False
        return all(
            flow.place(group, max(fits.values()) - (group in order), fits, self._givers)
            for group, fits in self._fits.items()
        )


def _groups(needs: _Needs, givers: Counter[_Source]) -> dict[Pick, Pick]:
    """For each pick, the first of those that it can swap slots with. That one stands for the group."""
    if any(len(source.after) > 1 for source in givers):
        # A giver inside another pick ties the two together, so neither is like its copies.
        return {pick: pick for pick in needs}
    firsts: dict[frozenset[model.Selection], Pick] = {}
    return {pick: firsts.setdefault(frozenset(fits), pick) for pick, fits in needs.items()}
