"""Explains why there is no army: the few restrictions that conflict, and an example with numbers."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from orbat.base.text import listed
from orbat.model.symbols import POINTS
from orbat.tools.solve.encode.linear import TRUE, CpLiteral, count_true, one_if
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import EARLY_ENDINGS, Answer
from orbat.tools.solve.search.cp_sat import SolverResult, run_solver
from orbat.tools.solve.search.roster_search import RosterSearch
from orbat.tools.solve.search.solutions import write_and_check

_WORK = 0.5
_MAX_EXAMPLES = 6


def explain_no_army(task: SolveTask, build_switchable: Callable[[], RosterModel], summary: str) -> Answer:
    """It is already proved that there is none, so running out of time only shortens the explanation."""
    reasons: list[str] = []
    with suppress(*EARLY_ENDINGS):
        task.report_progress("There is none. Finding out why")
        search = RosterSearch(build_switchable())
        conflict = find_conflict(search.model, [])
        reasons += map(str, conflict)
        if len(conflict) == 1:
            summary += " This cannot hold:"
        elif conflict:
            summary += " These cannot hold together:"
            if search.widen(*_near_misses(search.model, conflict, TRUE)):
                search = RosterSearch(build_switchable())
            reasons += _example(search.model, conflict)
    return Answer("none", summary, reasons=tuple(reasons))


def find_conflict(model: RosterModel, given: Sequence[CpLiteral]) -> list[Restriction]:
    """Restrictions that together rule out every army, none of them provably spare. This is QuickXplain."""

    def is_infeasible(restrictions: list[Restriction]) -> bool:
        return run_solver(model, [*given, *_only(model, restrictions)], work=_WORK).infeasible

    def needed(assumed: list[Restriction], untested: list[Restriction], has_grown: bool) -> list[Restriction]:
        if has_grown and is_infeasible(assumed):
            return []
        if len(untested) < 2:
            return untested
        first, second = untested[: len(untested) // 2], untested[len(untested) // 2 :]
        from_second = needed(assumed + first, second, True)
        return needed(assumed + from_second, first, bool(from_second)) + from_second

    # Where there are several conflicts, this finds the one nearest the start of the list.
    restrictions = sorted(model.builder.switches, key=lambda each: not each.preferred)
    return needed([], restrictions, True) if is_infeasible(restrictions) else []


def _only(model: RosterModel, restrictions: Collection[Restriction]) -> list[CpLiteral]:
    """The literals that switch these restrictions on, and all the others off."""
    return [switch if each in restrictions else ~switch for each, switch in model.builder.switches.items()]


def _near_misses(model: RosterModel, conflict: list[Restriction], given: CpLiteral) -> list[SolverResult]:
    """The cheapest armies that keep to all but one of the restrictions."""
    named = count_true(each.present for each in model.decisions.all)
    objective = model.builder.lexicographic(one_if(model.builder.relaxed), model.spent, named)
    results = [
        run_solver(model, [given, *_only(model, set(conflict) - {waived})], objective, _WORK)
        for waived in conflict[:_MAX_EXAMPLES]
    ]
    return [each for each in results if each.values]


def _example(model: RosterModel, conflict: list[Restriction]) -> list[str]:
    """The interpreter's message on the dearest near miss, since "too much" tells more than "too little"."""
    spans, examples = {each.span for each in conflict}, []
    results = _near_misses(model, conflict, ~model.builder.relaxed)
    for solution in filter(None, (write_and_check(model, each) for each in results)):
        for finding in solution.outcome.findings:
            is_in_conflict = finding.source in spans and (finding.source or finding.code == "over-limit")
            if finding.severity == "error" and is_in_conflict:
                examples.append((solution, finding.message))
    if not examples:
        return []
    solution, message = max(examples, key=lambda each: each[0].outcome.costs[POINTS])
    shown = [each for each in solution.army if not (each.old and model.keeps_roster)]
    names = [each.writer.bracketed(each.as_item({}), each.holder) for each in shown]
    if len(names) < len(solution.army):
        names.insert(0, "what is there")
    return [f"For example, with just {listed(names)}: {message}"]
