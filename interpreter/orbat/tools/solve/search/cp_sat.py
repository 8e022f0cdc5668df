"""Runs CP-SAT on a circuit, in a way that can be stopped and that always takes the same path."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from attrs import frozen
from ortools.sat.python import cp_model

from orbat.base.numbers import Exact
from orbat.tools.solve.encode.linear import FALSE, ZERO, Amount, Lit
from orbat.tools.solve.encode.model_builder import Circuit
from orbat.tools.solve.interface import Clock, TooLarge

_GLANCE = 0.02


@frozen
class Run:
    """It is `settled` if its values are proved the best, or it has none and there are proved to be none."""

    values: Sequence[int]
    settled: bool

    @property
    def impossible(self) -> bool:
        return self.settled and not self.values

    def holds(self, literal: Lit) -> bool:
        return bool(self.values[literal]) if literal >= 0 else not self.values[~literal]

    def value(self, amount: Amount) -> Exact:
        return amount.base + sum(self.values[variable] * share for variable, share in amount.terms.items())


def run(
    circuit: Circuit,
    clock: Clock,
    given: Iterable[Lit] = (),
    minimum: Amount = ZERO,
    work: float | None = None,
    start: Run | None = None,
) -> Run:
    """Makes `least` as small as it can. `work` bounds the search by the solver's own count, not by time."""
    clock.check()
    if FALSE in (literals := list(given)):
        return Run((), True)
    model = circuit.model.clone()
    proto: Any = model.proto
    proto.constraints.add().bool_and.literals.extend(literals)
    if goal := minimum.in_steps()[0].terms:
        proto.objective.vars.extend(list(goal))
        proto.objective.coeffs.extend([int(share) for share in goal.values()])
    if start:
        proto.solution_hint.vars.extend(range(len(start.values)))
        proto.solution_hint.values.extend(start.values)
    solver = cp_model.CpSolver()
    _tune(solver.parameters, work)
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solver.solve, model)
        try:
            while clock.left and wait([solving], _GLANCE).not_done:
                pass
        finally:
            while not solving.done():
                solver.stop_search()
                wait([solving], _GLANCE)
    status = solving.result()
    if status == cp_model.MODEL_INVALID:
        raise TooLarge
    solved = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    values = list(solver.response_proto.solution) if solved else []
    return Run(values, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE))


def _tune(parameters: Any, work: float | None) -> None:
    # One worker, because several race, and the same seed must give the same army.
    parameters.num_workers = 1
    parameters.catch_sigint_signal = False
    # These models are small and quickly solved, so long preparation does not pay.
    parameters.max_presolve_iterations = 1
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    # Sizes times options make a knapsack, which is solved far sooner with all of it in the relaxation.
    parameters.linearization_level = 2
    parameters.search_branching = cp_model.LP_SEARCH
    if work is not None:
        parameters.max_deterministic_time = work
