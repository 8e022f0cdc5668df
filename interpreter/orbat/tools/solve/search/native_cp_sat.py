"""Gives a run to the CP-SAT of the package `ortools`, in a thread, so that it can be stopped."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, assert_never
from weakref import WeakKeyDictionary

from ortools.sat.python import cp_model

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
from orbat.tools.solve.interface import Deadline
from orbat.tools.solve.search.cp_runs import CpResponse, CpRun, CpStatus

_POLL_SECONDS = 0.02

# A problem is run many times, so only what it has gained since the last run is copied.
_models: WeakKeyDictionary[CpProblem, cp_model.CpModel] = WeakKeyDictionary()


def solve(run: CpRun, deadline: Deadline) -> CpResponse:
    model, solver = model_of(run), cp_model.CpSolver()
    for name, value in run.parameters.items():
        # An enumeration does not take a bare number.
        setattr(solver.parameters, name, type(getattr(solver.parameters, name))(value))
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solver.solve, model)
        try:
            while deadline.seconds_left and wait([solving], _POLL_SECONDS).not_done:
                pass
        finally:
            while not solving.done():
                solver.stop_search()
                wait([solving], _POLL_SECONDS)
    return CpResponse(CpStatus(int(solving.result())), list(solver.response_proto.solution))


def model_of(run: CpRun) -> cp_model.CpModel:
    model = _updated_model(run.problem).clone()
    proto: Any = model.proto
    _copy_constraint(AllOf(run.given), proto.constraints.add())
    if run.objective:
        proto.objective.vars.extend(list(run.objective))
        proto.objective.coeffs.extend(list(run.objective.values()))
    if run.hint:
        proto.solution_hint.vars.extend(range(len(run.hint)))
        proto.solution_hint.values.extend(run.hint)
    return model


def _updated_model(problem: CpProblem) -> cp_model.CpModel:
    model = _models.setdefault(problem, cp_model.CpModel())
    proto: Any = model.proto
    variables, constraints = proto.variables, proto.constraints
    for domain in problem.domains[len(variables) :]:
        variables.add().domain.extend(domain)
    for constraint in problem.constraints[len(constraints) :]:
        _copy_constraint(constraint, constraints.add())
    return model


def _copy_constraint(constraint: Constraint, proto: Any) -> None:
    match constraint:
        case AnyOf():
            proto.bool_or.literals.extend(constraint.literals)
        case AllOf():
            proto.enforcement_literal.extend(constraint.given)
            proto.bool_and.literals.extend(constraint.literals)
        case SumWithin():
            proto.enforcement_literal.extend(constraint.given)
            linear = proto.linear
            linear.vars.extend(constraint.variables)
            linear.coeffs.extend(constraint.coefficients)
            linear.domain.extend((constraint.low, constraint.high))
        case Product():
            _copy_definition(constraint.target, constraint.operands, proto.int_prod)
        case Maximum():
            _copy_definition(constraint.target, constraint.operands, proto.lin_max)
        case _:
            assert_never(constraint)


def _copy_definition(target: Linear, operands: Sequence[Linear], proto: Any) -> None:
    _copy_expression(target, proto.target)
    for operand in operands:
        _copy_expression(operand, proto.exprs.add())


def _copy_expression(whole: Linear, proto: Any) -> None:
    proto.vars.extend(list(whole.terms))
    proto.coeffs.extend([int(each) for each in whole.terms.values()])
    proto.offset = int(whole.constant)
