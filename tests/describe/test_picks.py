"""A pick has the same name in the report, on the sheet and in `--explain`."""

import pytest

from orbat.describe.picks import format_costs, numbered_name, pick_name
from support.books import checker

BOOK = """\
rulebook "Test"
category Troops
item Spear
item Pistol
model Man
unit Levy in Troops
  cost 2 points per model
  each model may take up to 2 of Spear
  may take up to 3 of Pistol
unit Band in Troops
  may take up to 5 of Man
  each model may take Spear
"""


@pytest.mark.parametrize(
    ("roster", "names"),
    [
        ("1 Levy: Pistol", ["1 Levy", "Pistol"]),
        ("10 Levy: Spear, 2 Pistol", ["10 Levy", "Spear", "2 Pistol"]),
        ("10 Levy: 20 Spear", ["10 Levy", "20 Spear"]),
        ("Band: 3 Man, Spear", ["Band", "3 Man", "Spear"]),
    ],
)
def test_a_number_is_shown_unless_it_is_one_or_one_for_each_model(roster, names):
    assert list(map(pick_name, checker(BOOK).check(roster, 100).army.inside)) == names


def test_copies_stand_before_the_number_of_models():
    assert [numbered_name("Levy", *numbers) for numbers in ((None, 1), (10, 1), (10, 2))] == [
        *("Levy", "10 Levy", "2x 10 Levy")
    ]


def test_costs_leave_out_zeros():
    assert format_costs({"points": 1, "Gold": 0, "Support": 2}, checker(BOOK).ruleset) == "1 pt, 2 Support"
