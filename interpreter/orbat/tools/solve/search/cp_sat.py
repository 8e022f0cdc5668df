"""Runs CP-SAT once, in a way that can be stopped and that always takes the same path."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from math import inf
from typing import Any

from attrs import frozen
from ortools.sat.python import cp_model

from orbat.base.numbers import Exact
from orbat.tools.solve.encode.linear import FALSE, ZERO, CpLiteral, Linear
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.interface import ModelTooLargeError

_POLL_SECONDS = 0.02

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
    copy = model.builder.cp_model.clone()
    proto: Any = copy.proto
    proto.constraints.add().bool_and.literals.extend(literals)
    if objective := minimise.in_steps()[0].terms:
        proto.objective.vars.extend(list(objective))
        proto.objective.coeffs.extend([int(each) for each in objective.values()])
    if hint:
        proto.solution_hint.vars.extend(range(len(hint)))
        proto.solution_hint.values.extend(hint)
    solver = cp_model.CpSolver()
    _set_parameters(solver.parameters, work)
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solver.solve, copy)
        try:
            while model.game.deadline.seconds_left and wait([solving], _POLL_SECONDS).not_done:
                pass
        finally:
            while not solving.done():
                solver.stop_search()
                wait([solving], _POLL_SECONDS)
    status = solving.result()
    if status == cp_model.MODEL_INVALID:
        raise ModelTooLargeError
    values = list(solver.response_proto.solution) if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else []
    return SolverResult(values, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE))


def _set_parameters(parameters: Any, work: float) -> None:
    # Several workers would race each other, and the same seed must give the same army.
    parameters.num_workers = 1
    parameters.catch_sigint_signal = False
    # These models are small and quickly solved, so a long presolve does not pay.
    parameters.max_presolve_iterations = 1
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    # Sizes times options make a knapsack problem, which is solved far sooner with all of it in the LP.
    parameters.linearization_level = 2
    parameters.search_branching = cp_model.LP_SEARCH
    parameters.max_deterministic_time = work
