"""How far a solution is from the roster as it was given: in changed lines, and in points moved."""

from collections.abc import Hashable

from orbat.base.numbers import Exact
from orbat.engine import pricing as engine_pricing
from orbat.engine.picks import Pick
from orbat.engine.roster_items import RosterItem
from orbat.roster.matching import is_imported
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import pricing
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.game_index import holds_units
from orbat.tools.solve.encode.linear import ONE, ZERO, CpLiteral, Linear, count_true, one_if, total
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.slots import Slot


class LineCounts:
    """`changed` counts the lines that are edited or removed, and `added` the new ones that replace none.

    Both are bounded only from below, so they are right only in an objective that minimises them.
    `edits` counts the items that change, to break ties.
    """

    def __init__(self, model: RosterModel) -> None:
        self._builder, self._game, self._map = model.builder, model.game, model.task.line_map
        self._changed: dict[int, CpLiteral] = {}
        self._added: list[Linear] = []
        self.edits: list[Linear] = []
        # An item's count or size may be kept by its own decision, or by one under a replacement of its unit.
        self._ways_to_keep: dict[tuple[RosterItem, bool], list[CpLiteral]] = {}
        self._count(model.decisions.root)
        for (item, is_size), ways in self._ways_to_keep.items():
            line = self._map.size_line(item) if is_size else self._map.line_of(item)
            self._builder.require_any([*ways, self._is_changed(line)])
            self.edits.append(one_if(~self._builder.any(ways)))
        if not self._game.order_matters:
            self._change_later_lines_first()
        self.changed = count_true(self._changed.values())
        self.added = total(self._added)

    def _is_changed(self, line: int) -> CpLiteral:
        if line not in self._changed:
            self._changed[line] = self._builder.new_bool()
        return self._changed[line]

    def _change_later_lines_first(self) -> None:
        """Breaks the symmetry between identical lines, in the way that gives the shortest diff."""
        last: dict[tuple[RosterItem | None, str], int] = {}
        for line, (item, *_) in self._map.heads.items():
            if line > 0 and self._map.is_alone(item) and self._map.last_line(item) == line:
                key = self._map.holder[item], self._map.lines[line]
                if key in last:
                    self._builder.require_any([~self._is_changed(last[key]), self._is_changed(line)])
                last[key] = line

    def _count(self, holder: Decision) -> None:
        new = [each.present for each in holder.inner if each.candidate.is_new]
        for each in holder.inner:
            if not each.candidate.item:
                # It is plainer to name a thing than to name another that brings it.
                self.edits.append(one_if(each.present) * (2 if each.candidate.compiled.brings else 1))
                self.edits += self._free_extras(each)
        if holds_units(holder.candidate.compiled):
            self._count_new_lines(holder, new)
        elif item := holder.candidate.item:
            hosts = list(map(self._is_changed, self._map.hosts(item)))
            for present in (*new, *(gap.present for gap in holder.gaps)):
                self._builder.require_any([~present, *hosts])
            self._count_differing_models(holder)
        for decision in holder.inner:
            if item := decision.candidate.item:
                self._count_edits(decision, item)
            self._count(decision)

    def _free_extras(self, new: Decision) -> list[Linear]:
        """More of a free thing moves no points, so only this keeps its number down."""
        if new.candidate.option.costs:
            return []
        numbers = (each.as_exact() for each in (new.count, new.size))
        return [each for each in numbers if self._builder.bounds(each)[1] > 1]

    def _count_differing_models(self, holder: Decision) -> None:
        """Models added to an imported unit should be like those that it has. Others count as a new line."""
        old = [each for each in holder.inner if each.candidate.item]
        for new in (each for each in holder.inner if each.candidate.is_new):
            alike = [each.present for each in old if each.candidate.option is new.candidate.option]
            if alike and new.candidate.compiled.sort == "model" and is_imported(new.candidate.option.entry):
                self._added.append(one_if(self._builder.both(new.present, self._builder.any(alike))))

    def _count_new_lines(self, holder: Decision, new: list[CpLiteral]) -> None:
        """A new unit can take the line of one that is removed, and then the two count as one change."""
        builder = self._builder
        added = count_true([*new, *(gap.present for gap in holder.gaps if not gap.may_share_line)])
        on_line: dict[RosterItem, list[CpLiteral]] = {}
        for each in holder.inner:
            if (item := each.candidate.item or each.candidate.replaces) and self._map.is_alone(item):
                on_line.setdefault(item, []).append(each.present)
        for users in on_line.values():
            builder.require_at_most(count_true(users), ONE)
        freed = count_true(builder.both(holder.present, ~builder.any(users)) for users in on_line.values())
        if self._game.order_matters:
            freed = builder.only_if(builder.relaxed, freed)
        self._added.append(added if freed is ZERO else builder.maximum([added - freed, ZERO]))

    def _count_edits(self, decision: Decision, item: RosterItem) -> None:
        builder, is_numbered = self._builder, item.number or item.copies > 1
        count = decision.number if decision.number and is_numbered else decision.count
        numbers = [(count, how_many(item), False)]
        if item.option.resolved.sized:
            numbers.append((decision.size, item.number or 1, True))
        for amount, old, is_size in numbers:
            is_kept = builder.both(decision.present, builder.equal(amount.as_exact(), Linear(old)))
            if self._game.has_no_prices or not (item.option.costs or is_imported(item.option.entry)):
                # Without points, only this tells a small cut from a large one.
                self.edits.append(builder.distance(amount.as_exact() - Linear(old)))
            self._ways_to_keep.setdefault((item, is_size), []).append(is_kept)


def points_moved(model: RosterModel) -> Linear:
    """The sum, over every pick, of how much more or less it costs than it did."""
    named = {(item.line, item.option.resolved.symbol) for item in model.task.line_map.holder}
    keys: dict[Pick | Slot | None, Hashable] = {}

    def key_of(pick: Pick | Slot, identity: Hashable) -> Hashable:
        # Options are matched by name alone, so that naming one that used to be brought moves no points.
        is_option = not (pick.compiled.is_unit or pick.compiled.is_force)
        keys[pick] = keys.get(pick.parent), pick.compiled.symbol, None if is_option else identity
        return keys[pick]

    before: dict[Hashable, Exact] = {}
    for pick in model.task.picks:
        key = key_of(pick, pick.line if (pick.line, pick.compiled.symbol) in named else None)
        before[key] = before.get(key, 0) + engine_pricing.price(pick, 0) * pick.size * pick.total
    after: dict[Hashable, list[Linear]] = {key: [] for key in before}
    for slot in model.root.inside:
        candidate = slot.decision and slot.decision.candidate
        identity = candidate.item.line if candidate and candidate.item else candidate
        key = slot if slot.gap else key_of(slot, identity)
        after.setdefault(key, []).append(pricing.cost(slot, slot.total, 0))
    differences = (total(costs) - Linear(before.get(key, 0)) for key, costs in after.items())
    return total(map(model.builder.distance, differences))
