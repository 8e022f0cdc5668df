"""How far a solution is from the roster as it stands: in changed lines, and in points moved."""

from collections.abc import Hashable

from orbat.base.numbers import Exact
from orbat.engine import pricing as priced
from orbat.engine.picks import Pick
from orbat.engine.plans import CompiledEntry
from orbat.roster.items import RosterItem
from orbat.roster.matching import is_imported
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import pricing
from orbat.tools.solve.encode.candidates import holds_units
from orbat.tools.solve.encode.decision_variables import Wish
from orbat.tools.solve.encode.linear import ONE, ZERO, Amount, Lit, one_if, total
from orbat.tools.solve.encode.model_builder import LARGEST
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.encode.slots import Slot
from orbat.tools.solve.layout import Layout
from orbat.tools.solve.search.task import Question


class Lines:
    """`changed` counts the lines that are edited or go, and `added` the new ones that take the place of none.

    Both are only bounded from below, so they mean something once they have been made small.
    """

    def __init__(self, space: Space, layout: Layout) -> None:
        self._space, self._algebra, self._layout = space, space.algebra, layout
        self._changed: dict[int, Lit] = {}
        self._added: list[Amount] = []
        self.edits: list[Amount] = []
        # An order may be kept by its own wish, or by one under an heir.
        self._unchanged: dict[tuple[RosterItem, bool], list[Lit]] = {}
        self._count(space.wishes.root)
        for (item, is_size), ways in self._unchanged.items():
            self._algebra.clause(
                [*ways, self._line(layout.size_line(item) if is_size else layout.line_of(item))]
            )
            self.edits.append(one_if(~self._algebra.any(ways)))
        if not space.scope.atlas.ordered:
            self._prefer_the_last()
        self.changed = total(map(one_if, self._changed.values()))
        self.added = total(self._added)

    def _prefer_the_last(self) -> None:
        """Of lines that say just the same, the later changes first, which also makes the shortest diff."""
        layout = self._layout
        last: dict[tuple[RosterItem | None, str], int] = {}
        for line, (item, *_) in layout.heads.items():
            if line > 0 and layout.is_alone(item) and layout.last_line(item) == line:
                key = layout.holder[item], layout.lines[line]
                if key in last:
                    self._algebra.clause([~self._line(last[key]), self._line(line)])
                last[key] = line

    def _line(self, line: int) -> Lit:
        if line not in self._changed:
            self._changed[line] = self._algebra.choice()
        return self._changed[line]

    def _count(self, holder: Wish) -> None:
        algebra, item = self._algebra, holder.candidate.item
        new = [each.there for each in holder.inner if each.candidate.is_new]
        # To name a thing is plainer than to name another that brings it.
        self.edits += [
            one_if(each.there) * (1 + bool(each.candidate.compiled.brings))
            for each in holder.inner
            if not each.candidate.item
        ]
        if holds_units(holder.candidate.compiled):
            self._count_new_lines(holder, new)
        elif item:
            hosts = list(map(self._line, self._layout.hosts(item)))
            for there in (*new, *(gap.there for gap in holder.gaps)):
                algebra.clause([~there, *hosts])
            self._count_split_models(holder)
        for wish in holder.inner:
            self._count_edits(wish)
            self._count(wish)

    def _count_split_models(self, holder: Wish) -> None:
        """More of an imported unit's models are to be like those that it has. Others count as a line."""
        olds = [
            each for each in holder.inner if each.candidate.item and each.candidate.compiled.sort == "model"
        ]
        for new in (each for each in holder.inner if each.candidate.is_new):
            option = new.candidate.option
            alike = [each.there for each in olds if each.candidate.option is option]
            if alike and is_imported(option.entry):
                self._added.append(one_if(self._algebra.both(new.there, self._algebra.any(alike))))

    def _count_new_lines(self, holder: Wish, new: list[Lit]) -> None:
        algebra = self._algebra
        added = total(map(one_if, [*new, *(gap.there for gap in holder.gaps if not gap.alike)]))
        on_line: dict[RosterItem, list[Lit]] = {}
        for each in holder.inner:
            if (item := each.candidate.item or each.candidate.replaces) and self._layout.is_alone(item):
                on_line.setdefault(item, []).append(each.there)
        for rivals in on_line.values():
            algebra.insist(total(map(one_if, rivals)), ONE)
        freed = total(one_if(algebra.both(holder.there, ~algebra.any(rivals))) for rivals in on_line.values())
        if self._space.scope.atlas.ordered:
            freed = algebra.only_if(self._space.loose, freed)
        self._added.append(added if freed is ZERO else algebra.greatest([added - freed, ZERO]))

    def _count_edits(self, wish: Wish) -> None:
        if (item := wish.candidate.item) is None:
            return
        algebra, numbered = self._algebra, item.number or item.copies > 1
        figures = [(wish.number if wish.number and numbered else wish.count, how_many(item), False)]
        if item.option.resolved.sized:
            figures.append((wish.size, item.number or 1, True))
        for amount, old, is_size in figures:
            same = algebra.both(wish.there, algebra.equal(Amount(amount.base, amount.terms), Amount(old)))
            if self._space.scope.atlas.is_free:
                # No points tell a small cut from a large one.
                self.edits.append(algebra.distance(Amount(amount.base - old, amount.terms)))
            self._unchanged.setdefault((item, is_size), []).append(same)


def points_moved(space: Space, question: Question) -> Amount:
    """The sum, over every pick, of what it now costs more or less than it did."""
    named = {(item.line, item.option.resolved.symbol) for item in question.layout.holder}
    keys: dict[Pick | Slot | None, Hashable] = {}

    def key(pick: Pick | Slot, compiled: CompiledEntry, which: Hashable) -> Hashable:
        # Options are told apart by name, so that one which was brought may be named instead for nothing.
        keys[pick] = (
            keys.get(pick.parent),
            compiled.symbol,
            which if compiled.is_unit or compiled.is_force else None,
        )
        return keys[pick]

    before: dict[Hashable, Exact] = {}
    for pick in question.outcome.army.inside if question.outcome.army else ():
        its = key(pick, pick.compiled, pick.line if (pick.line, pick.compiled.symbol) in named else None)
        before[its] = before.get(its, 0) + priced.price(pick, 0) * pick.size * pick.total
    after: dict[Hashable, list[Amount]] = {its: [] for its in before}
    for slot in space.root.inside:
        candidate = slot.wish and slot.wish.candidate
        its = (
            slot
            if slot.gap
            else key(slot, slot.compiled, candidate.item.line if candidate and candidate.item else candidate)
        )
        after.setdefault(its, []).append(pricing.cost(slot, slot.total, 0))
    return total(
        space.algebra.distance(total(costs) - Amount(before.get(its, 0))) for its, costs in after.items()
    )


def in_order(space: Space, *goals: Amount) -> Amount:
    """One figure that is least where the first goal is, among those where the second is, and so on."""
    combined, weight = ZERO, ONE.base
    for goal in reversed(goals):
        steps = Amount(0, goal.terms).in_steps()[0]
        minimum, maximum = space.algebra.bounds(steps)
        combined, weight = combined + steps * weight, weight * (maximum - minimum + 1)
    if weight > LARGEST and goals[2:]:
        # The last only breaks ties, and can be spared.
        return in_order(space, *goals[:-1])
    return combined
