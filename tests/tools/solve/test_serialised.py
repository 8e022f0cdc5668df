"""A solver that takes serialised messages is asked just what the native one is, and answers alike."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ortools.sat.cp_model_pb2 import CpModelProto, CpSolverResponse
from ortools.sat.python import cp_model
from ortools.sat.sat_parameters_pb2 import SatParameters

from orbat.tools.solve.encode.linear import Linear
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.fill import fill
from orbat.tools.solve.interface import Deadline, SearchControl
from orbat.tools.solve.search import native_cp_sat, serialised_cp_sat
from orbat.tools.solve.search.cp_runs import CpResponse, CpRun, CpStatus
from support.solver import AMPLE_TIME, ruleset

INT64 = st.integers(-(2**63), 2**63 - 1)


def native_model(serialised):
    model = cp_model.CpModel()
    model.proto.parse_text_format(str(CpModelProto.FromString(serialised)))
    return model


def messages_of(run, seconds=10):
    sent = []
    deadline = Deadline(SearchControl(seconds))
    serialised_cp_sat.solve(run, lambda *messages: sent.extend(messages) or b"", deadline)
    return sent


def test_both_solvers_get_the_same_model_as_it_grows():
    builder = ModelBuilder(switchable=False)
    one, other = builder.new_int(-5, 2**53 + 1), builder.new_int(0, 300)
    run = CpRun(builder.problem, [~builder.relaxed], {2: -3, 3: 2**53 + 1}, [1, 0, -5], 0.5)
    for grow in (
        lambda: builder.all([builder.at_most(one, other * 7), ~builder.relaxed]),
        lambda: builder.times(other + Linear(-4), builder.new_int(-2, 9)),
        lambda: builder.maximum([one, other * -2 + Linear(9)]),
    ):
        grow()
        model = messages_of(run)[0]
        assert str(native_model(model).proto) == str(native_cp_sat.model_of(run).proto)
    kinds = {each.WhichOneof("constraint") for each in CpModelProto.FromString(model).constraints}
    assert kinds == {"bool_or", "bool_and", "linear", "int_prod", "lin_max"}


def test_the_parameters_are_the_same_but_for_the_time_that_is_left():
    run = CpRun(ModelBuilder(switchable=False).problem, [], {}, [], 2)
    parameters = SatParameters.FromString(messages_of(run, seconds=300)[1])
    assert 0 < parameters.max_time_in_seconds <= 300
    parameters.ClearField("max_time_in_seconds")
    assert parameters == SatParameters(**run.parameters)
    assert parameters.search_branching == SatParameters.LP_SEARCH


@given(st.sampled_from(CpStatus), st.lists(INT64))
@example(CpStatus.OPTIMAL, [2**53 + 1, -1, 127, 128, -(2**63), 2**63 - 1])
def test_a_response_is_read_exactly(status, values):
    response = CpSolverResponse(
        status=status.name, solution=values, objective_value=-1.5, num_booleans=300, solution_info="main"
    )
    run = CpRun(ModelBuilder(switchable=False).problem, [], {}, [], 1)
    read = serialised_cp_sat.solve(run, lambda *_: response.SerializeToString(), Deadline(AMPLE_TIME))
    assert read == CpResponse(status, values)


@pytest.mark.slow
def test_both_solvers_fill_an_army_alike():
    runs = []

    def solve(model, parameters):
        solver = cp_model.CpSolver()
        solver.parameters.parse_text_format(str(SatParameters.FromString(parameters)))
        runs.append(status := int(solver.solve(native_model(model))))
        return CpSolverResponse(status=status, solution=solver.response_proto.solution).SerializeToString()

    book, text = ruleset("nippon"), "Rulebook: nippon\nPoints: 1000\n"
    answer = fill(book, text, control=SearchControl(AMPLE_TIME.seconds, solver=solve))
    assert runs
    assert answer.status == "found"
    assert answer == fill(book, text, control=AMPLE_TIME)
