"""What one run of CP-SAT is asked, and how it ends, whichever build of the solver does the work."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from attrs import frozen

from orbat.tools.solve.encode.cp_problem import CpProblem
from orbat.tools.solve.encode.linear import CpLiteral

_LP_SEARCH = 3


@frozen
class CpRun:
    """`given` must hold in this run alone. `objective` has the coefficients of the sum to minimise."""

    problem: CpProblem
    given: Sequence[CpLiteral]
    objective: Mapping[int, int]
    hint: Sequence[int]
    work: float

    @property
    def parameters(self) -> dict[str, int | float]:
        return {
            # Several workers would race each other, and the same seed must give the same army.
            # A browser's solver also has no threads to give them.
            "num_workers": 1,
            "catch_sigint_signal": False,
            # These models are small and quickly solved, so a long presolve does not pay.
            "max_presolve_iterations": 1,
            "cp_model_probing_level": 0,
            "symmetry_level": 0,
            # Sizes times options make a knapsack problem, solved far sooner with all of it in the LP.
            "linearization_level": 2,
            "search_branching": _LP_SEARCH,
            "max_deterministic_time": float(self.work),
        }


class CpStatus(IntEnum):
    """The numbers are CP-SAT's own."""

    UNKNOWN = 0
    MODEL_INVALID = 1
    FEASIBLE = 2
    INFEASIBLE = 3
    OPTIMAL = 4


@frozen
class CpResponse:
    status: CpStatus
    solution: Sequence[int]
