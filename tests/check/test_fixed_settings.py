"""A `set` that tightens a kind's limit, rule or price is a house rule, which an exception may hide."""

import pytest

from orbat.tools.solve.fix import fix
from support.books import checker, resolved
from support.solver import AMPLE_TIME

BOOK = """rulebook "Home"
category Core
setting Small: no
setting Grand: no
setting Sale: yes
setting Level: 2
setting Enemy: one of Anyone, Orcs, Undead
define Cap: Level
item Flag
  cost 9 points
  cost 4 points when Sale
kind Troop in Core
  cost 5 points per model
  cost 7 points per model when Enemy is Undead
  limit Cap
  rule "Size": unit ≥ (if Grand then 10 models else 5 models)
  rule "Plain": this has no Flag when Small
unit Levy is Troop
unit Scouts is Troop
  cost 5 points per model
  limit 4
  may take Flag at 4 points
  replace rule "Size": unit ≥ 3 models
  drop rule "Plain"
unit Guard is Troop
  limit Level + 1
kind Beast in Core
  limit 2
  limit 1 when Small
  limit 3 when Enemy is Orcs
unit Bear is Beast
unit Wolf is Beast
  limit 5
kind Swarm in Core
  limit 1
  limit 3 when Sale
unit Bat is Swarm
unit Rat is Swarm
  limit 5
"""
TWO_SCOUTS = "5 Scouts\n5 Scouts"
HIDDEN = [
    ("set Level: 1", TWO_SCOUTS, ("illegal", 50)),
    ("set Grand: yes", "3 Scouts", ("illegal", 15)),
    ("set Small: yes", "5 Scouts: Flag", ("illegal", 29)),
    ("set Small: yes", "2 Wolf", ("illegal", 0)),
    ("set Sale: no", "2 Rat", ("illegal", 0)),
    ("set Sale: no", "5 Scouts: Flag", ("legal", 34)),
    ("set Enemy: Undead", "5 Scouts", ("legal", 35)),
]


def under(*changes):
    return checker(BOOK, *(f'variant "V"\n{change}' for change in changes))


def result(book, roster):
    outcome = book.check(f"Points: 500\n{roster}")
    return outcome.verdict, outcome.costs["points"]


@pytest.mark.parametrize(("change", "roster", "overruled"), HIDDEN)
def test_the_variant_has_to_say(change, roster, overruled):
    outcome = under(change).check(f"Points: 500\n{roster}")
    assert outcome.verdict == "undecided"
    assert f"The house rule `{change}` works through" in outcome.findings[0].message
    assert result(under(f"army\n  {change}"), roster)[0] == "undecided"
    for form in ("{0}\n  {1}", "{1}\n{0}", "army\n  {0}\n    {1}"):
        assert result(under(form.format(change, "no exceptions")), roster) == overruled
        assert result(under(form.format(change, "keep exceptions")), roster) == result(under(), roster)


@pytest.mark.parametrize(
    ("changes", "roster"),
    [
        (["set Level: 1"], "5 Scouts"),
        (["set Level: 1"], "5 Guard\n5 Guard"),
        (["set Level: 2"], "5 Scouts\n" * 4),
        (["set Level: 3"], "5 Scouts\n" * 4),
        (["set Level: 1", "set Level: 2"], "5 Scouts\n" * 4),
        (["set Level: 1\namend Scouts\n  limit 2"], TWO_SCOUTS),
        (["set Small: no\nset Grand: no\nset Sale: yes"], "3 Scouts: Flag\n5 Wolf\n5 Rat"),
        (["set Enemy: Orcs"], "5 Wolf\n5 Scouts"),
        ([], "Small: yes\n5 Wolf"),
    ],
)
def test_nothing_is_asked_unless_it_matters(changes, roster):
    assert result(under(*changes), roster) == result(under(), roster)
    assert result(under(), roster)[0] == "legal"


@pytest.mark.parametrize(
    "changes", [["set Level: 4", "set Level: 3"], ["set Level: 3\nreplace define Cap: Level - 2"]]
)
def test_house_rules_that_work_together_are_asked_about(changes):
    assert result(under(*changes), "5 Scouts\n" * 4)[0] == "undecided"


def test_a_set_takes_no_other_line():
    (problem,) = resolved(BOOK, 'variant "V"\nset Level: 1\n  limit 1').problems
    assert "takes no block" in str(problem)


@pytest.mark.parametrize(("change", "roster"), [each[:2] for each in HIDDEN])
def test_fix_leaves_nothing_in_question(change, roster):
    book = under(change)
    answer = fix(book.ruleset, f"Points: 500\n{roster}\n1 Levy", control=AMPLE_TIME)
    assert book.check(answer.text).verdict == "legal"
