"""Which pick a line belongs to, from its indentation, its bullet and what each pick above may take."""

from collections.abc import Sequence
from functools import partial

from attrs import define

from orbat.common import limits
from orbat.engine.plans import Plan
from orbat.roster.doubts import Doubt, GivenUp
from orbat.roster.figures import Count
from orbat.roster.lines import Line
from orbat.roster.matching import Matcher
from orbat.roster.mentions import Mention, mention
from orbat.roster.orders import Order
from orbat.roster.tokens import Tokens


@define(eq=False)
class Branch:
    """A line that later ones may stand under. The army has no `order`, and an unread line no `plan`.

    `breaks` is how many blank lines came before it, and `runs_on` whether it ends in a comma or the like.
    """

    plan: Plan | None
    orders: list[Order]
    order: Order | None = None
    indent: int = -1
    rank: int = 0
    breaks: int = 0
    runs_on: bool = False
    repeated: bool = False

    @property
    def holds_units(self) -> bool:
        return self.order is None or self.order.option.plan.is_force


@define
class Place:
    """With `repeat`, the line gives the holder's own name again, to say how many models it has."""

    holder: Branch
    mention: Mention
    repeat: bool = False


class Outline:
    def __init__(self, matcher: Matcher, orders: list[Order]) -> None:
        self._matcher = matcher
        self.branches = [Branch(matcher.army, orders)]
        self.breaks = 0
        self.top_level: list[Branch] = []

    def holder_at(self, indent: int) -> Branch:
        """By indentation alone."""
        for branch in reversed(self.branches):
            if branch.indent < indent:
                break
        return branch

    def close(self, holder: Branch) -> None:
        """Nothing more can stand under the lines that are inside this one."""
        while self.branches[-1] is not holder:
            self.branches.pop()

    def grow(self, holder: Branch, branch: Branch) -> None:
        self.close(holder)
        if len(self.branches) > limits.NESTING:
            raise GivenUp(limits.PICKS_TOO_DEEP)
        if len(self.branches) == 1:
            self.top_level.append(branch)
        self.branches.append(branch)

    def level_with(self, line: Line) -> list[Branch]:
        return [branch for branch in self.branches if branch.indent == line.indent and branch.plan]

    def place(self, line: Line, tokens: Tokens, starts: Sequence[tuple[int, list[Count]]]) -> Place | None:
        """None if nothing that the line could stand under is offered its first name."""
        base, level = self.holder_at(line.indent), self.level_with(line)
        # The nearest line with a lesser bullet comes first, as if this one were indented under it.
        lesser = [branch for branch in level if branch.rank < line.rank][-1:]
        if repeat := self._repeat([*lesser, base][0], bool(lesser), tokens, starts):
            return repeat
        near = [branch for branch in level if branch.breaks == self.breaks and base.holds_units]
        places = [
            Place(branch, found)
            for branch in dict.fromkeys([*lesser, base, *near])
            if branch.plan and (found := mention(starts, partial(self._matcher.under, branch.plan, tokens)))
        ]
        if not places:
            return None
        longest = max(place.mention.fit for place in places)
        first, *rivals = (place for place in places if place.mention.fit == longest)
        for rival in rivals:
            if (
                (first.holder in lesser and first.holder.breaks != self.breaks and not self._in_list(line))
                or (rival.holder.runs_on and first.holder not in lesser)
                or (rival.mention.match.exact and not first.mention.match.exact)
                or (first.holder in near and first.holder.holds_units and _is_equipment(first))
            ):
                raise _whose(*sorted((first, rival), key=lambda place: self.branches.index(place.holder)))
        return first

    def _in_list(self, line: Line) -> bool:
        last = self.branches[-1]
        return last.rank >= line.rank and last.breaks == self.breaks

    def _repeat(
        self, above: Branch, by_bullet: bool, tokens: Tokens, starts: Sequence[tuple[int, list[Count]]]
    ) -> Place | None:
        order = above.order
        if not order or not (order.option.sheet.sized or (by_bullet and order.option.plan.is_unit)):
            return None
        found = mention(starts, partial(self._matcher.itself, order.option, tokens))
        if not found:
            return None
        # `Ashigaru` with no number is repeated by neither `Ashigaru, Veteran` nor an option of that name.
        holders = [order.option.plan, *([self._matcher.army] if by_bullet else [])]
        for plan in holders:
            other = mention(starts, partial(self._matcher.under, plan, tokens))
            if other and other.fit + (plan is holders[0] and order.number is not None) > found.fit:
                return None
        # Two units of a kind may follow one another, but the same size twice, or a `1x`, looks like a repeat.
        sizes = (None, 1, *(count.number for count in found.counts))
        is_alike = order.option.sheet.sized and (above.repeated or order.number in sizes)
        if by_bullet and not is_alike and not any(count.times for count in found.counts):
            return None
        return Place(above, found, repeat=True)


def _is_equipment(place: Place) -> bool:
    return place.mention.match.options[0].sheet.thing.sort in ("item", "model")


def _whose(outer: Place, inner: Place) -> Doubt:
    assert inner.holder.order
    name, holder = inner.mention.match.options[0].name, inner.holder.order.option.name
    if outer.holder.order:
        other = outer.holder.order.option.name
        return Doubt(
            f"Is {name} for {holder} or for {other}? Indent it under the one that has it.", "ambiguous"
        )
    return Doubt(
        f"Is {name} for {holder}, or a unit of its own? Indent it under {holder}, "
        "or set it apart by a blank line and give it no bullet.",
        "ambiguous",
    )
