"""`orbat fix`: the legal roster with the fewest changed lines, and then the fewest points moved."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orbat.base.numbers import Exact
from orbat.base.text import fold, listed
from orbat.describe.picks import cost_of
from orbat.describe.values import format_amount
from orbat.engine.entries import CompiledEntry
from orbat.engine.picks import TICKS, unscaled
from orbat.engine.roster_items import RosterItem, within
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.rewrite.read_back import units_in
from orbat.roster.matching import is_imported
from orbat.roster.placing.compulsory import MINIMUM
from orbat.tools.solve.encode.candidates import CandidateItem
from orbat.tools.solve.encode.game_index import has_separate_picks, holds_units
from orbat.tools.solve.encode.linear import ONE, Linear, count_true, one_if, total
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import EARLY_ENDINGS, Answer, RefusedInputError, SearchControl
from orbat.tools.solve.search.conflicts import explain_no_army
from orbat.tools.solve.search.cp_sat import SolverResult
from orbat.tools.solve.search.edit_distance import LineCounts, points_moved
from orbat.tools.solve.search.roster_search import RosterSearch
from orbat.tools.solve.search.solutions import ChosenItem, Solution, describe_changes

# How many candidates are added for the options of the roster's units, and for replacements of those units.
_OPTIONS_ROOM, _REPLACEMENTS_ROOM = 1500, 1000
_WORK = 2.0
# How `orbat import` ends the names of the rules on a sized unit's models.
_SIZE = " size"


def fix(
    ruleset: Ruleset, text: str, points: Exact | None = None, control: SearchControl | None = None
) -> Answer:
    """Never raises for a bad roster."""
    try:
        task = SolveTask(ruleset, text, points, control or SearchControl())
    except RefusedInputError as refusal:
        return refusal.answer
    if task.outcome.verdict == "legal":
        return Answer("found", "The roster is legal as it is.", text, proved=True)
    repair = _FixSearch(task)
    with suppress(*EARLY_ENDINGS):
        repair.run()
    if repair.infeasible:
        summary = "No roster with this header is legal."
        return explain_no_army(task, lambda: RosterModel(task, switchable=True), summary)
    if repair.best is None:
        return Answer("unknown", f"No repair was found {task.deadline.why_ended}. There may still be one.")
    changes = describe_changes(task, repair.best)
    return Answer("found", repair.summary(), repair.best.text, changes, proved=repair.proved)


class _RepairSize(NamedTuple):
    """Smaller is better, field by field. `deleted` counts the items removed from incomplete units."""

    deleted: Exact
    lines: Exact
    moved: Exact

    def words(self, ruleset: Ruleset) -> str:
        lines = "1 line" if self.lines == 1 else f"{self.lines} lines"
        return f"{lines} and {format_amount(unscaled(self.moved, POINTS), ruleset.points_name)}"


class _FixSearch:
    def __init__(self, task: SolveTask) -> None:
        self._task, self._incomplete = task, _incomplete_units(task)
        self.best: Solution | None = None
        self.infeasible = False
        # The size of the best repair so far, and a size that no repair can beat.
        self._size, self._bound = _RepairSize(0, 0, 0), _RepairSize(0, 1, 0)

    @property
    def proved(self) -> bool:
        return self.best is not None and self._size <= self._bound

    def run(self) -> None:
        candidates = self._task.candidates
        holders = [each for each in candidates.root.walk() if not holds_units(each.compiled)]
        candidates.add_options(holders, _OPTIONS_ROOM)
        rounds, replacements = 0, _Replacements(self._task)
        while candidates.is_worth_a_round(rounds) and self._round(replacements):
            rounds += 1 if self.best else 0

    def _round(self, replacements: "_Replacements") -> bool:
        """Returns whether another round could do better."""
        model = RosterModel(self._task)
        search, builder = RosterSearch(model), model.builder
        counts = LineCounts(model)
        lines, moved = counts.changed + counts.added, points_moved(model)
        builder.require_at_most(ONE, lines)
        to_keep = {each for each in within(self._incomplete) if not each.implied}
        deleted = count_true(~each.present for each in model.decisions.all if each.candidate.item in to_keep)
        if self.best and self._size.deleted <= self._bound.deleted:
            builder.require_at_most(lines, Linear(self._size.lines))

        def size_of(result: SolverResult) -> _RepairSize:
            return _RepairSize(result.value(deleted), result.value(lines), result.value(moved))

        # Of repairs that are the same size, the best uses no gap and touches the fewest items.
        sizes = (deleted, lines, moved) if self._incomplete else (lines, moved)
        objective = builder.lexicographic(*sizes, one_if(builder.relaxed), total(counts.edits))
        relaxed = search.solve_relaxed(minimise=objective, work=_WORK)
        self.infeasible = relaxed.infeasible and not self.best
        if relaxed.infeasible:
            return False
        is_roster = relaxed.values and not relaxed.holds(builder.relaxed)
        accepted = search.accept(relaxed) if is_roster else None
        found = accepted or search.solve_strict(minimise=objective, work=_WORK)
        if found and (not self.best or size_of(found.result) < self._size):
            self.best, self._size = found, size_of(found.result)
            self._task.report_progress(f"Found a repair of {self._size.words(self._task.ruleset)}")
        if is_roster and not accepted:
            # The rosters that the interpreter has just rejected may have raised the bound.
            relaxed = search.solve_relaxed(minimise=objective, work=_WORK)
            self.infeasible = relaxed.infeasible and not self.best
        if not relaxed.values:
            return False
        promising = replacements.that_may_beat(size_of(relaxed))
        if relaxed.proved and builder.can_prove and not promising:
            self._bound = max(self._bound, size_of(relaxed))
        return not self.proved and any([search.widen(relaxed), replacements.add(promising)])

    def summary(self) -> str:
        no_repair = "no repair"
        if names := dict.fromkeys(each.option.name for each in self._incomplete):
            no_repair = f"no repair that keeps as much of {listed(names)}"
        if self.proved:
            proof = f"It is proved best: {no_repair} is smaller."
        elif (self._size.deleted, self._size.lines) == (self._bound.deleted, self._bound.lines):
            proof = f"It is not proved best: {no_repair} has fewer lines, but one may move fewer points."
        else:
            proof = "It is not proved best: there may be a smaller repair."
        legal = f"Legal after a change of {self._size.words(self._task.ruleset)}"
        if self.best and _removes_everything(self._task, self.best.army):
            return f"{legal}, but only by removing every unit that you had. {proof}"
        return f"{legal}. {proof}"


def _removes_everything(task: SolveTask, after: list[ChosenItem]) -> bool:
    """To exchange a roster's only unit for another is not that."""
    before = units_in(task.roster.items, task.checker.engine.army.compiled)
    had = {item for item, _ in before if item.option.entry.sort != "item"}
    has = list(_chosen_units(after))
    return bool(had) and had.isdisjoint(each.old for each in has) and (not has or len(had) > 1)


def _chosen_units(items: list[ChosenItem]) -> Iterator[ChosenItem]:
    for item in items:
        if item.option.compiled.is_force:
            yield from _chosen_units(item.inner)
        elif item.option.entry.sort != "item":
            yield item


def _incomplete_units(task: SolveTask) -> list[RosterItem]:
    """The imported units that have too few or too many of something, such as models.

    Deleting such a unit is often the smallest change, but the player wants it completed.
    """
    lines = {
        each.line
        for each in task.outcome.findings
        if each.severity == "error" and (each.code == "offer" or (each.rule or "").endswith((MINIMUM, _SIZE)))
    }
    return [
        unit
        for unit, _ in units_in(task.roster.items, task.checker.engine.army.compiled)
        if is_imported(unit.option.entry) and not lines.isdisjoint(task.roster.lines.get(unit, ()))
    ]


class _Replacements:
    """A unit can become another by a change to its first line alone, and keep the lines under that.

    Such candidates are many and seldom of use, so they are added only where they could give a better repair.
    """

    def __init__(self, task: SolveTask) -> None:
        self._task, line_map = task, task.line_map
        self._holders = {
            item: holder
            for holder in task.candidates.root.walk()
            # In any other list a unit is rewritten as a whole, so none of its lines can be kept.
            if holds_units(holder.compiled) and line_map.is_spelt_out
            for item in filter(None, (each.item for each in holder.inner))
            if line_map.is_alone(item) and line_map.size_line(item) == item.line and _on_later_lines(item)
        }

    def that_may_beat(self, size: _RepairSize) -> list[tuple[CandidateItem, CandidateItem]]:
        """Each with its holder. One changes a line, and moves at least the points of the unit that goes."""
        return [
            (holder, replacement)
            for item, holder in self._holders.items()
            if size.lines > 1 or self._cost(item) < size.moved
            for replacement in self._for_unit(holder, item)
        ]

    def add(self, replacements: list[tuple[CandidateItem, CandidateItem]]) -> bool:
        """Returns whether any were added. None are if there are too many."""
        if sum(1 for _, each in replacements for _ in each.walk()) > _REPLACEMENTS_ROOM:
            return False
        for holder, replacement in replacements:
            holder.inner.append(replacement)
            self._task.candidates.add_required(replacement)
        done = {each.replaces for _, each in replacements}
        self._holders = {item: holder for item, holder in self._holders.items() if item not in done}
        return bool(replacements)

    def _cost(self, item: RosterItem) -> Exact:
        own = (each for each in self._task.picks if each.line == item.line and each.option is item.option)
        return sum(map(cost_of, own)) * TICKS

    def _for_unit(self, holder: CandidateItem, item: RosterItem) -> Iterator[CandidateItem]:
        candidates = self._task.candidates
        for option in candidates.options(holder.compiled):
            is_other_unit = option is not item.option and has_separate_picks(option)
            fits = is_other_unit and candidates.may_add(holder, option)
            if fits and (kept := _read_under(option.compiled, _on_later_lines(item))):
                yield CandidateItem(option, inner=kept, replaces=item)


def _on_later_lines(unit: RosterItem) -> list[RosterItem]:
    return [each for each in unit.items if each.line != unit.line]


def _read_under(holder: CompiledEntry, items: list[RosterItem]) -> list[CandidateItem]:
    """Those of the items whose names also mean something under another holder."""
    return [
        CandidateItem(option, item, _read_under(option.compiled, item.items))
        for item in items
        for option in holder.names.get(fold(item.option.name), ())[:1]
        if option.resolved.sized == item.option.resolved.sized
    ]
