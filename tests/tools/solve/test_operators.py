"""For every operator of the language, the solver's encoding gives the same verdicts as the interpreter."""

import pytest

from orbat.check.checker import Checker
from orbat.model import expressions as model
from orbat.model.operators import Aggregate, Anchor, Connective, Metric, Narrowing, Operator, Relation, Sign
from support.books import resolved
from support.solver import as_modelled

BOOK = """\
rulebook "Operators"
category Troops
stat Wounds, Range
setting Siege: yes
setting Year: 2
define Crowded: Levy ≥ 2
define Strength: Levy + 1
item Bow
  cost 2 points
  profile Range 24
unit Levy in Troops
  cost 5 points
  profile Wounds 1
  may take Bow at usual - 1 point
unit Lord in Troops
  cost 9 points
  profile Wounds 3
  may take Bow
force Wing in Troops
  may take any number of Levy
"""
ROSTERS = [
    *("Lord", "Levy", "Levy: Bow", "Lord\nLevy", "Levy: Bow\nLord: Bow", "Levy\nLevy\nLord"),
    *("Lord: Bow\nLevy\nLevy\nLevy", "Wing\n  Levy\n  Levy: Bow", "5 Levy"),
]
# A function's rule is made from the table, so a new one is tried without being listed here.
FUNCTION_RULES = [
    f"{each.row.spelling} ({'Levy, 2 × Lord' if each.row.is_commutative else '(Levy - 3 × Lord) / 2'}) {test}"
    for each in Operator
    if each.row.is_function
    for test in ("= 1", "= 2" if each.row.is_commutative else "> 0")
]
UNLOCK = "Levy unlocks 1 Lord"
RULES = [
    *FUNCTION_RULES,
    *(f"Levy {sign.value} 1" for sign in Sign),
    "Strength ≤ 2",
    "points of Lord ≤ 50% of points spent",
    "points of Lord ≤ points limit - (Levy × 3 points + count of Bow) - 1",
    "Levy ≤ 1 per 1 Lord",
    "Levy ≤ (if Crowded then Year else 0)",
    "models of Troops + count of Bow ≥ 3 and Siege",
    "units of Troops = 2 or not Crowded",
    "price of Bow < list price of Bow when Lord = 0",
    "Lord ≥ 1 unless Crowded",
    "if Crowded then Lord = 1 else Lord = 0",
    *(f"{how} Wounds in Troops ≥ 2" for how in ("sum of", "least", "greatest", "distinct")),
    "distinct (Levy, Lord) = 2",
    "count of (Levy with Bow, Lord without Bow) ≥ 1",
    "count of (Troops except Lord) ≤ 1",
    "count of (any unit where (Wounds of this > 1)) = 1",
    "count of own Levy in army ≥ 1",
    "each unit in army: this is Lord or unit has Bow",
    "each unit in army: earlier Lord in army = 0",
    "each unit in army: count of copies of this ≤ 1",
    "each unit in army: (Bow in this) matches (Bow in Lord)",
    "each levy in Levy: parent is Wing or force has Lord or levy has Bow",
    "count of (any unit with stat Range) = 1",
    "count of (any unit with stat Range other than (12)) = 1",
    "count of (any unit that is or has (Lord, Bow)) = 2",
    "Lord has stat Range and Lord has no own stat Range",
    "each force in army: Levy ≤ 1",
    UNLOCK,
]


def with_rule(rule):
    resolution = resolved(BOOK + (rule if rule == UNLOCK else f'rule "Tried": {rule}'))
    assert resolution.ruleset, [str(problem) for problem in resolution.problems]
    return resolution.ruleset


@pytest.mark.parametrize("rule", RULES)
def test_the_encoding_agrees_with_the_interpreter(rule):
    ruleset = with_rule(rule)
    checker = Checker(ruleset)
    verdicts = {text: checker.check(text).verdict for text in ROSTERS}
    assert {text: "legal" if as_modelled(ruleset, text)[0] else "illegal" for text in ROSTERS} == verdicts
    assert set(verdicts.values()) == {"legal", "illegal"}, (
        "a rule that is always kept or broken proves nothing"
    )


def test_the_rules_reach_every_operator_and_every_sort_of_expression():
    reached = set()
    for ruleset in map(with_rule, RULES):
        [levy] = (entry for entry in ruleset.main.entries.values() if entry.symbol.name == "Levy")
        army = ruleset.main.army
        tests = (rule.test for rule in (*army.rules, army.unlock_rule) if rule)
        for node in model.everything_in(*tests, *levy.offers[0].choices[0].price.values()):
            reached |= {type(node), *(value for value in vars(node).values() if not isinstance(value, tuple))}
    operators = (Operator, Sign, Connective, Narrowing, Relation, Anchor, Metric, Aggregate)
    unions = (model.AnySelection, model.AnyQuantity, model.AnyCondition)
    wanted = {member for each in operators for member in each} | {
        cls for each in unions for cls in each.__args__
    }
    assert wanted - reached == set()
