"""The grammar, the operator table and the manual agree, and each row of the table agrees with itself."""

import pickle
import re
from itertools import product
from math import inf
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbat.compiler.syntax.grammar import build
from orbat.model import expressions as model
from orbat.model.operators import Operator, Sign
from support.paths import CHECKOUT

WRITTEN = [each for each in Operator if each.row.spelling]
NUMBERS = st.fractions(-50, 50, max_denominator=6)


def operand_count(operator):
    is_binary = operator.row.is_commutative or operator in (Operator.DIVIDE, Operator.PERCENT)
    return 2 if is_binary else 1


def test_the_grammar_and_the_table_have_the_same_functions():
    """A function is one or more keywords before brackets, as in `round up (x)`."""
    lark = build((CHECKOUT / "grammar/orbat.lark").read_text("utf-8"))
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    in_grammar = {
        " ".join(spelling[word.name] for word in rule.expansion[:-1])
        for rule in lark.rules
        if len(rule.expansion) > 1
        and rule.expansion[-1].name == "group"
        and all(word.is_term for word in rule.expansion[:-1])
    }
    assert in_grammar == {each.row.spelling for each in Operator if each.row.is_function}


def test_the_manual_lists_every_operator():
    page = (CHECKOUT / "docs/language.md").read_text("utf-8")
    table = page.partition("### Operators and functions")[2].partition("\n#")[0]
    first_cells = re.findall(r"(?m)^\|([^|]*)\|", table)
    listed = {word for cell in first_cells for word in re.findall(r"`([^`]+)`", cell)}
    assert {*(each.row.spelling for each in WRITTEN), *(sign.value for sign in Sign)} - listed == set()


@pytest.mark.parametrize("operator", Operator)
@given(data=st.data())
def test_the_interval_holds_the_exact_result(operator, data):
    values = [data.draw(NUMBERS) for _ in range(operand_count(operator))]
    if operator is Operator.DIVIDE and not values[1]:
        values[1] = 1
    slack = st.sampled_from([0, 1, 60, inf])
    intervals = [(value - data.draw(slack), value + data.draw(slack)) for value in values]
    low, high = operator.row.interval(*intervals)
    assert low <= operator.row.exact(*values) <= high


@pytest.mark.parametrize("operator", Operator)
def test_the_english_names_every_operand_and_the_operator_can_be_cached(operator):
    operands = ["FIRST", "SECOND"][: operand_count(operator)]
    assert all(name in operator.row.english(*operands) for name in operands)
    assert pickle.loads(pickle.dumps(operator)) is operator


@pytest.mark.parametrize("sign", Sign)
def test_a_sign_is_mirrored_and_negated(sign):
    for left, right in product(range(3), repeat=2):
        assert sign.mirrored.holds(right, left) == sign.holds(left, right)
        assert sign.negated.holds(left, right) != sign.holds(left, right)


@pytest.mark.parametrize(
    ("base", "union"),
    [
        (model.Selection, model.AnySelection),
        (model.Quantity, model.AnyQuantity),
        (model.Condition, model.AnyCondition),
    ],
)
def test_each_union_lists_every_expression(base, union):
    """mypy checks a `match` against the union, so a class that is missing from it would go unchecked."""
    assert set(get_args(union)) == {
        each for each in base.__subclasses__() if each.__module__ == model.__name__
    }
