"""Runs CP-SAT once, in a way that can be stopped and that always takes the same path."""

from collections.abc import Iterable, Sequence
from math import inf

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.tools.solve.encode.linear import FALSE, ZERO, CpLiteral, Linear
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.interface import Deadline, ModelTooLargeError, SerialisedSolver
from orbat.tools.solve.search import serialised_cp_sat
from orbat.tools.solve.search.cp_runs import CpResponse, CpRun, CpStatus

# Literals that must hold in one run of the solver.
Given = Iterable[CpLiteral]


@frozen
class SolverResult:
    """`values` has each variable's value, or is empty. If `proved`, they are optimal or none are possible."""

    values: Sequence[int]
    proved: bool

    @property
    def infeasible(self) -> bool:
        return self.proved and not self.values

    def holds(self, literal: CpLiteral) -> bool:
        return bool(self.values[literal]) if literal >= 0 else not self.values[~literal]

    def value(self, amount: Linear) -> Exact:
        return amount.constant + sum(self.values[each] * factor for each, factor in amount.terms.items())


def run_solver(
    model: RosterModel, given: Given, minimise: Linear = ZERO, work: float = inf, hint: Sequence[int] = ()
) -> SolverResult:
    """`work` is a limit in CP-SAT's deterministic time, which does not depend on how fast the machine is."""
    model.game.deadline.check()
    if FALSE in (literals := list(given)):
        return SolverResult((), True)
    objective = {variable: int(factor) for variable, factor in minimise.in_steps()[0].terms.items()}
    run = CpRun(model.builder.problem, literals, objective, hint, work)
    response = _solve(run, model.task.solver, model.game.deadline)
    if response.status == CpStatus.MODEL_INVALID:
        raise ModelTooLargeError
    values = response.solution if response.status in (CpStatus.OPTIMAL, CpStatus.FEASIBLE) else []
    return SolverResult(values, response.status in (CpStatus.OPTIMAL, CpStatus.INFEASIBLE))


def _solve(run: CpRun, solver: SerialisedSolver | None, deadline: Deadline) -> CpResponse:
    if solver:
        return serialised_cp_sat.solve(run, solver, deadline)
    # Imported here because OR-Tools is an optional extra, which a browser does not have.
    from orbat.tools.solve.search import native_cp_sat

    return native_cp_sat.solve(run, deadline)
