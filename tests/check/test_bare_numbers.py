"""A number with no dimension counts picks. Where it may as well mean points, the author has to say."""

import pytest

from support.books import checker, resolved

BOOK = """rulebook "Home"
category Core
kind Relic
  limit 1
kind Rune, Gear, Gift, Beast
table of items is Relic
  | name   | points | limit |
  | Charm  | 5      |       |
  | Ring   | 30     |       |
  | Crown  | 40     |       |
  | Amulet | 10     |       |
  | Orb    | 20     |       |
  | Wand   | 20     |       |
  | Scroll | 25     | none  |
table of items is Rune
  | name  | points |
  | Spark | 5      |
  | Flame | 20     |
table of items is Gear
  | name | points |
  | Bow  | 2      |
  | Pike | 3      |
item Horns is Gift
item Wings is Gift
unit Hero in Core
  cost 50 points
  may take up to 2 of Relic
  may take any number of Rune
  may take Horns at 5 points, Wings at 30 points
unit Smith in Core
  may take up to 3 of Rune
  rule "Runes": count of Rune ≤ 2
unit Levy in Core
  cost 5 points per model
  each model may take any of Gear
unit Wolf is Beast in Core
  cost 15 points
  limit 3
"""
VARIANT = 'variant "V"\n'


def texts(line, is_house_rule):
    return (BOOK, VARIANT + line) if is_house_rule else (BOOK + line,)


@pytest.mark.parametrize(
    ("line", "is_house_rule", "doubtful", "clear"),
    [
        ('rule "R": Relic ≤ 15', False, "Hero: Ring", "Hero: Charm"),
        ('rule "R": Beast ≤ 30', False, "3 Wolf", "2 Wolf"),
        ('amend Hero\n  rule "R": Relic ≤ 5', False, "Hero: Ring", "Hero: Charm"),
        ('amend Smith\n  rule "R": Rune ≤ 10', False, "Smith: Flame", "Smith: 2 Spark"),
        ("amend Wolf\n  may take up to 15 of Relic", False, "Wolf: Ring", "Wolf: Charm"),
        ('rule "R": Relic ≤ 5', True, "Hero: Ring", "Hero: Charm"),
        ('rule "R": Rune at most 15', True, "Hero: Flame", "Hero: 3 Spark"),
        ('rule "R": Gift ≤ 10', True, "Hero: Wings", "Hero: Horns"),
        ('rule "R": Relic + Rune ≤ 10', True, "Hero: Amulet, Spark", "Hero: Charm, Spark"),
        ('rule "R": each unit in army: Rune in unit ≤ 10', True, "Hero: Flame", "Hero: Spark"),
        ('define Most: 10\nrule "R": Rune ≤ Most', True, "Hero: Flame", "Hero: Spark"),
    ],
)
def test_a_number_that_may_mean_points_lets_no_dearer_roster_pass(line, is_house_rule, doubtful, clear):
    (problem,) = resolved(*texts(line, is_house_rule)).problems
    assert (problem.code, problem.severity) == ("meaning", "warning")
    assert " points`" in problem.hint
    book = checker(*texts(line, is_house_rule))
    assert [book.check(f"Points: 500\n{each}").verdict for each in (doubtful, clear)] == [
        "undecided",
        "legal",
    ]


@pytest.mark.parametrize(
    ("line", "is_house_rule"),
    [
        ('rule "R": Relic ≤ 5', False),
        ('rule "R": Rune ≤ 10', False),
        ('amend Hero\n  rule "R": Rune ≤ 10', False),
        ('amend Hero\n  rule "R": Relic in army ≤ 5', False),
        ('rule "R": Relic ≤ 4', True),
        ('rule "R": count of Relic ≤ 15', True),
        ('rule "R": Relic ≤ 15 points', True),
        ('rule "R": Gear ≤ 4', True),
        ('rule "R": Spark ≤ 10', True),
        ('rule "R": Beast ≤ 5', True),
        ('replace rule "Runes": Rune ≤ 5\namend Smith\n  replace may take any number of Rune', True),
        ("amend Hero\n  replace may take up to 5 of Relic", True),
    ],
)
def test_a_number_that_can_only_be_a_count_is_not_reported(line, is_house_rule):
    assert resolved(*texts(line, is_house_rule)).problems == ()


def test_a_long_chain_of_offers_sets_no_bound():
    links = "".join(f"item Link{n} is Rune\n  may take Link{n + 1}\n" for n in range(300))
    smith = 'item Link300\namend Smith\n  may take Link0\n  rule "R": Rune ≤ 10'
    assert resolved(BOOK + links + smith).problems == ()
