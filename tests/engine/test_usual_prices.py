"""What `usual` is in a price, and where `each costs` comes."""

import pytest

from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.tools.solve.fill import fill
from support.books import checker, resolved

BOOK = """rulebook "Siege"
category Guns
setting Siege: yes
kind Engine in Guns
kind Heavy
unit Bombard is Engine, Heavy
  cost 100 points
unit Ladder is Engine
unit Sappers is Engine
  cost 10 points per model
unit Battery is Engine
  must take 1 to 2 of Gun
  may take Master
model Gun
  cost 50 points
model Master
  cost 7 points
unit Tower in Guns
  may take Bombard at 60 points
"""
SOMETIMES = "kind Big\namend Bombard\n  is Big\nunit Ram in Guns\n  cost 20 points\n  is Big when Siege"
DEARER = "amend each Engine\n  cost usual + 10% of usual"


@pytest.mark.parametrize(
    ("change", "roster", "points"),
    [
        (DEARER, "Bombard\nLadder", 110),
        (DEARER, "5 Sappers", 55),
        (DEARER, "Battery: 2 Gun, Master", 117),
        (f"amend Gun\n  is Engine\n{DEARER}", "Battery: 2 Gun", 110),
        ("amend Battery\n  cost usual × 2", "Battery: 2 Gun", 200),
        ("amend Battery\n  cost usual + 5 points", "Battery: 2 Gun", 105),
        (f"{SOMETIMES}\namend each Big\n  cost usual × 2", "Ram", 40),
        (f"{SOMETIMES}\namend each Big\n  cost usual × 2", "Siege: no\nRam", 20),
        ("amend Ladder\n  cost usual + 5 points", "Ladder", 5),
        ("amend Engine\n  each costs usual × 2 when Siege", "Bombard\n5 Sappers\nLadder", 300),
        ("amend Engine\n  each costs usual × 2 when Siege", "Siege: no\nBombard", 100),
        ("amend Engine\n  each costs usual × 2", "Tower: Bombard", 120),
        ("amend Engine\n  each costs usual × 2\namend Heavy\n  each costs usual × 2", "Bombard", 400),
        ("amend Engine\n  each costs usual × 2\namend Bombard\n  cost 30 points", "Bombard", 60),
    ],
)
def test_the_price(change, roster, points):
    outcome = checker(BOOK, f'variant "V"\n{change}').check(f"Points: 500\n{roster}")
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", points)


def test_a_unit_that_is_priced_by_its_models_does_not_become_sized():
    (problem,) = resolved(BOOK, 'variant "V"\namend Battery\n  cost usual + 1 point per model').problems
    assert "models of this" in problem.hint


def test_a_diff_says_what_usual_is():
    changed = checker(BOOK, 'variant "V"\namend Battery\n  cost usual × 2')
    (line,) = summarise(RulesetDiff(checker(BOOK).ruleset, changed.ruleset))
    assert line.endswith("usual × 2, where usual is the price of its models")


@pytest.mark.parametrize("cost", ["usual + 10% of usual", "usual × 1.1"])
def test_the_solver_prices_a_unit_by_its_models(cost):
    book = checker(BOOK, f'variant "V"\nban Sappers, Bombard, Master\namend Battery\n  cost {cost}')
    assert book.check(fill(book.ruleset, "Points: 170\n").text).costs["points"] == 165
