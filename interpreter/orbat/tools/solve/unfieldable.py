"""The lint for entries that can be in no legal army of a given size, whatever a roster's header says."""

from contextlib import suppress

from attrs import frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.problems import Problem
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.solve.encode.linear import TRUE, CpLiteral, count_true
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import EARLY_ENDINGS, SearchControl
from orbat.tools.solve.search.conflicts import find_conflict
from orbat.tools.solve.search.cp_sat import SolverResult
from orbat.tools.solve.search.roster_search import RosterSearch

# How many candidates the first round has.
_ROOM = 600
_WORK = 0.3
_MAX_ROUNDS = 8


@frozen
class UnfieldableReport:
    """Each warning is proved. The `unsettled` entries were neither seen in an army nor ruled out."""

    warnings: list[Problem]
    unsettled: list[Symbol]


def find_unfieldable(ruleset: Ruleset, points: Exact, control: SearchControl) -> UnfieldableReport:
    search = _UnfieldableSearch(SolveTask(ruleset, "Army: Any\n", points, control, any_header=True))
    with suppress(*EARLY_ENDINGS):
        search.run()
    with suppress(*EARLY_ENDINGS):
        search.explain()
    warnings = [_warning(entry, search.ruled_out[entry], points, ruleset) for entry in search.to_report]
    return UnfieldableReport(warnings, search.unsettled)


def _warning(entry: Symbol | None, conflict: list[Restriction], points: Exact, ruleset: Ruleset) -> Problem:
    places = {each.span: each.words for each in conflict if each.span}
    related = tuple((f"because of {words}", span) for span, words in places.items())
    effect = "also plays a part" if related else "rules it out"
    hint = " ".join(f"{each.title} {effect}." for each in conflict if not each.span)
    army = f"legal army of {format_number(points)} points for {ruleset.main.symbol.name}"
    if entry is None:
        return Problem("no-army", f"There is no {army}.", ruleset.main.symbol.span, hint, related, "warning")
    message = f"{entry.name} can be in no {army}."
    return Problem("never-fielded", message, entry.span, hint, related, "warning")


class _UnfieldableSearch:
    """`ruled_out` has the conflict that rules out each entry. The key None stands for the whole army."""

    def __init__(self, task: SolveTask) -> None:
        self._task, self._has_seen_army = task, False
        self.unsettled = list(task.ruleset.main.entries)
        self.ruled_out: dict[Symbol | None, list[Restriction]] = {}

    @property
    def to_report(self) -> list[Symbol | None]:
        """What is declared inside an entry that is ruled out needs no warning of its own."""
        return [each for each in self.ruled_out if not (each and each.owner and each.owner in self.ruled_out)]

    def run(self) -> None:
        task = self._task
        self.unsettled = list(dict.fromkeys(compiled.symbol for compiled in task.game.entries[1:]))
        task.candidates.add_options([task.candidates.root], _ROOM)
        for _ in range(_MAX_ROUNDS):
            search = RosterSearch(RosterModel(task))
            # The proofs come first, because they are what the author asked for.
            self._rule_out_entries(search)
            self._find_armies(search)
            if not search.widen(*self._rule_out_entries(search)):
                return

    def _find_armies(self, search: RosterSearch) -> None:
        """Settles entries by finding legal armies, each with as many of them as it will hold."""
        work = _work(search.model)
        while self.unsettled:
            self._task.report_progress(f"Entries left to try: {len(self.unsettled)}")
            fielded = [_is_fielded(search.model, entry, in_gaps=False) for entry in self.unsettled]
            any_fielded = search.model.builder.any(fielded)
            found = search.solve_strict([any_fielded], count_true(fielded) * -1, work)
            found = found or search.solve_strict([any_fielded], work=4 * work)
            picks = found.outcome.army.inside if found and found.outcome.army else ()
            seen = {pick.compiled.symbol for pick in picks}
            if seen.isdisjoint(self.unsettled):
                return
            self.unsettled = [entry for entry in self.unsettled if entry not in seen]
            self._has_seen_army = True

    def _rule_out_entries(self, search: RosterSearch) -> list[SolverResult]:
        """Returns the relaxed solutions that hold the entries which could not be ruled out."""
        model, results = search.model, []
        may_have_no_army = self.unsettled and not self._has_seen_army
        if may_have_no_army and search.solve_relaxed(work=4 * _work(model)).infeasible:
            self.unsettled, self.ruled_out = [], {None: []}
        unseen = {entry: _is_fielded(model, entry, in_gaps=True) for entry in self.unsettled}
        while unseen:
            any_fielded = model.builder.any(unseen.values())
            result = search.solve_relaxed([any_fielded], count_true(unseen.values()) * -1, _work(model))
            if not (result.values or result.proved):
                result = search.solve_relaxed([any_fielded])
            if result.infeasible:
                self.ruled_out |= {entry: [] for entry in unseen}
                self.unsettled = [entry for entry in self.unsettled if entry not in unseen]
            if not result.values:
                break
            results.append(result)
            unseen = {entry: fielded for entry, fielded in unseen.items() if not result.holds(fielded)}
        return results

    def explain(self) -> None:
        if self.to_report:
            model = RosterModel(self._task, switchable=True)
            for entry in self.to_report:
                fielded = _is_fielded(model, entry, in_gaps=True) if entry else TRUE
                self.ruled_out[entry] = find_conflict(model, [fielded])


def _is_fielded(model: RosterModel, entry: Symbol, in_gaps: bool) -> CpLiteral:
    """A gap whose option has a candidate is left out, because the candidate could hold the entry instead."""
    literals = []
    for slot in model.labelled(frozenset([entry]), model.root):
        if slot.gap:
            counts = in_gaps and (model.game.order_matters or not slot.gap.has_candidate)
        else:
            counts = slot.compiled.symbol is entry
        if counts:
            literals.append(slot.present)
    return model.builder.any(literals)


def _work(model: RosterModel) -> float:
    return _WORK * (0.3 + len(model.root.inside) / 1000)
