"""Gives a run to a CP-SAT that takes serialised messages, as the one in a browser does.

Bytes cross JavaScript unchanged, where a number above 2**53 would be rounded.
The fields' numbers are those of OR-Tools' `cp_model.proto` and `sat_parameters.proto`.
"""

from collections.abc import Sequence
from typing import assert_never
from weakref import WeakKeyDictionary

from attrs import define, field

from orbat.tools.solve.encode.cp_problem import (
    AllOf,
    AnyOf,
    Constraint,
    CpProblem,
    Maximum,
    Product,
    SumWithin,
)
from orbat.tools.solve.encode.linear import Linear
from orbat.tools.solve.interface import Deadline, SerialisedSolver
from orbat.tools.solve.search.cp_runs import CpResponse, CpRun, CpStatus
from orbat.tools.solve.search.protobuf import double, integer, integers, message, read_fields, read_integers

# The fields of CpModelProto, of ConstraintProto and of CpSolverResponse.
_VARIABLES, _CONSTRAINTS, _OBJECTIVE, _SOLUTION_HINT = 2, 3, 4, 6
_ENFORCEMENT_LITERAL, _BOOL_OR, _BOOL_AND, _INT_PROD, _LINEAR, _LIN_MAX = 2, 3, 4, 11, 12, 27
_STATUS, _SOLUTION = 1, 2
_PARAMETERS = {
    "max_time_in_seconds": 36,
    "max_deterministic_time": 67,
    "search_branching": 82,
    "linearization_level": 90,
    "cp_model_probing_level": 110,
    "catch_sigint_signal": 135,
    "max_presolve_iterations": 138,
    "symmetry_level": 183,
    "num_workers": 206,
}


@define
class _Written:
    """A problem is run many times, so only what it has gained since the last run is written."""

    variables: list[bytes] = field(factory=list)
    constraints: list[bytes] = field(factory=list)


_written: WeakKeyDictionary[CpProblem, _Written] = WeakKeyDictionary()


def solve(run: CpRun, solver: SerialisedSolver, deadline: Deadline) -> CpResponse:
    model = _model(run)
    parameters = run.parameters | {"max_time_in_seconds": float(deadline.seconds_left)}
    written = b"".join(_parameter(name, value) for name, value in parameters.items())
    whole_numbers, others = read_fields(solver(model, written))
    status = CpStatus(whole_numbers.get(_STATUS, CpStatus.UNKNOWN))
    return CpResponse(status, list(read_integers(others.get(_SOLUTION, b""))))


def _parameter(name: str, value: int | float) -> bytes:
    return integer(_PARAMETERS[name], value) if isinstance(value, int) else double(_PARAMETERS[name], value)


def _model(run: CpRun) -> bytes:
    problem, written = run.problem, _written.setdefault(run.problem, _Written())
    for domain in problem.domains[len(written.variables) :]:
        written.variables.append(message(_VARIABLES, integers(2, domain)))
    for constraint in problem.constraints[len(written.constraints) :]:
        written.constraints.append(message(_CONSTRAINTS, _constraint(constraint)))
    fields = [*written.variables, *written.constraints, message(_CONSTRAINTS, _constraint(AllOf(run.given)))]
    if run.objective:
        fields.append(message(_OBJECTIVE, integers(1, run.objective) + integers(4, run.objective.values())))
    if run.hint:
        fields.append(message(_SOLUTION_HINT, integers(1, range(len(run.hint))) + integers(2, run.hint)))
    return b"".join(fields)


def _constraint(constraint: Constraint) -> bytes:
    match constraint:
        case AnyOf():
            return message(_BOOL_OR, integers(1, constraint.literals))
        case AllOf():
            given = integers(_ENFORCEMENT_LITERAL, constraint.given)
            return given + message(_BOOL_AND, integers(1, constraint.literals))
        case SumWithin():
            given = integers(_ENFORCEMENT_LITERAL, constraint.given)
            terms = integers(1, constraint.variables) + integers(2, constraint.coefficients)
            return given + message(_LINEAR, terms + integers(3, (constraint.low, constraint.high)))
        case Product():
            return message(_INT_PROD, _definition(constraint.target, constraint.operands))
        case Maximum():
            return message(_LIN_MAX, _definition(constraint.target, constraint.operands))
        case _:
            assert_never(constraint)


def _definition(target: Linear, operands: Sequence[Linear]) -> bytes:
    return message(1, _expression(target)) + b"".join(message(2, _expression(each)) for each in operands)


def _expression(whole: Linear) -> bytes:
    coefficients = map(int, whole.terms.values())
    return integers(1, whole.terms) + integers(2, coefficients) + integer(3, int(whole.constant))
