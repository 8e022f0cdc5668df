"""What each selection, measure and condition gives on one army, worked out from the reference."""

import pytest

from support.books import broken, checker

BOOK = """rulebook "T"
category Lords, Core, Beasts, Allies
currency Support
stat W, Ld, God, Save
kind Gear, Mounted, Foot
setting Year: 1275
setting Foe: one of Orcs, Elves
setting Legends: no

table of items is Gear
  | name  | points |
  | Spear | 1      |
  | Bow   | 2      |
  | Charm | 10     |
item Mail is Gear
  cost 3 points + 0.5 Support
  set Save of parent: "5+"
item Shield
  set Save of parent: usual - 1
model Sergeant
  cost 20 points
  charged to Lords
  profile W 2, Ld 8
  may take Charm
model Crew
  cost 5 points
  may take Spear
unit Lord in Lords
  cost 100 points
  profile W 3, Ld 9, God "Red"
  has Spear
  may take any number of Charm
  may take Griffin, Mail, Shield
  is Mounted when this has Griffin
unit Griffin in Beasts
  cost 150 points
  profile W 4, Ld 7
unit Levy is Foot in Core
  cost 4.5 points per model
  profile W 1, Ld 6, God "Blue"
  each model may take Spear, Bow at 1.5 points
  may take Sergeant
unit Gun in Core
  cost 50 points
  may take any number of Crew
force Band in Allies
  from "book": Lords, Core
"""

ROSTER = """Points: 1000
Lord: Griffin, 2 Charm, Mail, Shield
10 Levy: Spear
  Sergeant: Charm
6 Levy: Bow
Gun
  3 Crew: Spear
Griffin
Band
  Lord
  4 Levy
"""
# Lord 273; Levy 55 + 30; Levy 36; Gun 68; Griffin 150; Band 118.

HOLDS = [
    "points spent = 730",
    "points limit = 1000 and 25% = 250 points and 10% of points spent = 73",
    "Lords = 303 points and Core = 159 points and Beasts = 150 points and Allies = 118 points",
    "points of Levy = 139",
    "points of (Lord, Griffin) = 523",
    "points of (Core, Lords) = 462",
    "points of (Core, Sergeant) = 189",
    "points of Core with Spear = 123",
    "points of Core except Gun = 91",
    "points of Lords in Band = 100 and points of Core in Band = 18",
    "points of Lords in force = 303 and points of force = 612",
    "Lords + Beasts = 453 points",
    "models of Levy = 21 and models of Gun = 3 and models of Lord = 3",
    "models of army = 28 and models of Lords = 3",
    "units of army = 7 and units of Griffin = 2 and units of (Lord, Griffin) = 3 and Allies = 2 units",
    "count of Lords = 2 and count of Band = 1 and count of Crew = 3",
    "Spear = 15 and Spear in Gun = 3 and Spear in Crew = 3 and Spear in Levy = 10",
    "own Charm in Levy = 0 and Charm in Levy = 1 and own Griffin = 1",
    "Levy with Charm = 1 and Levy without Gear = 1 and Gear except Spear = 10",
    "price of Levy = 13.5 and price of Bow = 1.5 and list price of Bow = 2",
    "price of Spear in Lord = 0 and list price of Spear in Lord = 2",
    "Support spent = 0.5 and Support of Levy = 0",
    "1 per 300 points = 3 and 1 per 300 points rounded up = 4 and 2 per 2 Levy = 2 and 1 per Levy = 3",
    "1 per 5 models of Levy = 4 and 1 per 100 points spent = 7 and 1 per 2 units = 3 and 1 per 100 Year = 12",
    "1 / 3 + 1 / 3 + 1 / 3 = 1 and 0.1 + 0.2 = 0.3 and points limit / 7 × 7 = 1000",
    "2 + 3 × 4 = 14 and 10 - 2 - 3 = 5 and 12 / 2 / 3 = 2 and - 2 + 3 = 1",
    "round (2.5) = 3 and round down (2.9 points) = 2 points and round up (points limit / 3) = 334",
    "least of (Levy, 2) = 2 and greatest of (Beasts, 10%) = 150",
    "2 points × models of Levy = 42 points and points of Gun / models of Gun × 3 = 68",
    "Beasts / points limit = 0.15 and 50% of Levy = 10.5 models",
    "sum of W in army = 32 and greatest Ld in Levy = 8 and least Ld in Lord = 9",
    "sum of (points of this) in Lord = 373 and greatest (models of this) in Levy = 11",
    "distinct God in army = 2 and distinct Gear = 4 and distinct Gear in Levy = 3",
    'Levy where (unit ≥ 6 models) = 2 and God of Lord = "red" and God of Levy is Blue',
    "Save of Mounted = 4 and Mounted = 1",
    "any model = 4 and any force = 1 and any unit in Band = 2",
    "copies of (Levy with Bow) = 3",
    "Year < 1300 and Foe is Orcs and Foe is not Elves and not Legends and Legends = no",
    "1 ≤ Levy ≤ 3 and 20 ≤ Levy ≤ 21 models",
    "army has Charm and army has no Mail in Levy and Gun is not Levy",
    "(Levy = 0 when Gun = 0) and (Levy = 0 unless Gun = 1)",
    "if Legends then Gun = 0 else Gun = 1",
    "(if Legends then 1 else 2) + 1 = 3",
    "each crew in Crew: points of crew = 6 and Spear = 1 and count of this = 1 and Spear in unit = 3",
    "each crew in Crew: Crew in unit except crew = 2",
    "each unit in Core: unit ≤ 85 points",
    "each unit in Lord: Griffin ≤ 1 and Griffin in army = 2",
    "each levy in Levy with Bow: earlier Levy = 1 and parent is not Band",
    "each force in army: Lords = 100 points and Lords in army = 303 points",
    "each levy in Levy in Band: points of force = 118",
    "Spear in (Levy with Charm) matches own Spear in (Lord with Mail)",
    "not Gear in Lord matches Gear in Levy",
    "1 / (Gun - 1) = 1 when Gun > 1",
]


@pytest.mark.parametrize("condition", HOLDS)
def test_it_holds_and_its_opposite_does_not(condition):
    book = checker(f'{BOOK}rule "It": {condition}\nrule "Opposite": not ({condition})')
    outcome = book.check(ROSTER)
    assert broken(outcome) == ["Opposite"], [each.message for each in outcome.findings]


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ("1 / (Gun - 1) ≥ 0", "divides by zero"),
        ("undecided when Gun = 1", "leaves it undecided"),
        ("W of Gun = 1", "Gun has no W"),
        ("W of (Lord, Levy) = 1", "differ"),
        ("God of Lord ≥ 1", "no number"),
        ("each band in Band: unit ≥ 1 model", "not in a unit"),
        ("each levy in Levy: 1 / (models of this - 4) < 0", "divides by zero"),
    ],
)
def test_what_cannot_be_worked_out_is_undecided(condition, why):
    outcome = checker(f'{BOOK}advice "It": {condition}').check(ROSTER)
    assert outcome.verdict == "undecided"
    assert why in outcome.findings[0].message


def test_a_define_means_what_it_would_written_out():
    book = checker(
        BOOK
        + "define Armed: Gear except Charm\ndefine share(part, total): part ≤ total / 2\n"
        + 'amend Lord\n  rule "Inside": Armed ≤ 2\nrule "All": Armed = 22\n'
        + 'rule "Bows": share(models of Levy with Bow, Levy)\nrule "Spears": share(Spear, Gear)'
    )
    assert broken(book.check(ROSTER)) == ["Spears"]


def test_a_price_that_depends_on_itself_is_undecided():
    outcome = checker(BOOK + "amend Charm\n  cost 10% of points of unit").check(ROSTER)
    assert outcome.verdict == "undecided"
    assert "depends on itself" in outcome.findings[0].message


def test_a_price_may_depend_on_another_category():
    assert checker(BOOK + "amend Mail\n  cost 10% of Beasts in army").check(ROSTER).costs["points"] == 742
