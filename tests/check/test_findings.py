"""A finding says what was measured, what is allowed, how that was reached and by how much it is missed."""

import re

import pytest

from support.books import checker
from support.paths import CHECKOUT
from support.typing_styles import nippon

BOOK = """rulebook "T"
category Core, Allies
stat Ld
setting Year: 1275
kind Gear
table of items is Gear
  | name  | points |
  | Spear | 1      |
  | Bow   | 2      |
unit Levy in Core
  cost 5 points per model
  profile Ld 7
  may take any number of Gear
unit Guest in Allies
  cost 300 points
"""
ROSTER = "Points: 1000\n4 Levy: Spear\n6 Levy: Spear, Bow\nGuest"


@pytest.mark.parametrize(
    ("added", "line", "message"),
    [
        (
            'rule "R": allies ≤ 25%',
            4,
            "Allies cost 300 points; at most 250 are allowed (25% of 1000). That is 50 over.",
        ),
        (
            'rule "R": 25% ≥ allies',
            4,
            "Allies cost 300 points; at most 250 are allowed (25% of 1000). That is 50 over.",
        ),
        (
            'rule "R": allies ≤ points limit / 6',
            4,
            "Allies cost 300 points; at most 166 2/3 are allowed (the points limit / 6, where "
            "the points limit is 1000). That is 133 1/3 over.",
        ),
        (
            'rule "R": each unit in Levy: unit ≥ 5 models',
            2,
            "Levy has 4 models; at least 5 are needed. That is 1 short.",
        ),
        (
            'rule "R": Guest = 0 when Year < 1300',
            4,
            "The army has 1 Guest; none is allowed. That is 1 over. "
            "This applies because the agreed Year is less than 1300.",
        ),
        ('rule "R": Year ≥ 1300', None, "Year is 1275; it must be at least 1300."),
        ('rule "R": army has no Bow', 3, "The army has Bow, which is not allowed."),
        ('rule "R": count of Gear ≤ distinct Gear', 3, "Spear is taken 2 times; once is allowed."),
        (
            'define fewer(a, b): count of a < b + 1\nrule "R": fewer(Gear, Levy)',
            2,
            "The army has 3 Gear; it must be less than 3 "
            "(the number of Levy + 1, where the army has 2 units of Levy).",
        ),
        (
            "amend Levy\n  limit if Year < 1300 then 1 else 3",
            3,
            "The army has 2 Levy; at most 1 is allowed (as the agreed Year is less than 1300). "
            "That is 1 over.",
        ),
        (
            "amend Guest\n  must take one of Gear",
            4,
            "Guest has no Spear or Bow; at least 1 is needed. That is 1 short.",
        ),
        ("ban Allies", 4, "Guest is banned, like all Allies."),
    ],
)
def test_the_message(added, line, message):
    (finding,) = checker(BOOK + added).check(ROSTER).findings
    assert (finding.line, finding.message) == (line, message)
    assert finding.source.line == len((BOOK + added).splitlines())


def test_errors_come_first_and_then_in_the_order_of_rules_and_picks():
    added = 'advice "A": Guest = 0\nrule "B": Guest = 0\n'
    added += 'amend Levy\n  rule "C": unit ≥ 9 models\nrule "D": Levy = 0'
    findings = checker(BOOK + added).check(ROSTER).findings
    assert [(each.rule, each.line) for each in findings] == [("B", 4), ("D", 2), ("C", 2), ("C", 3), ("A", 4)]


@pytest.mark.parametrize(("word", "verdict"), [("rule", "illegal"), ("advice", "legal")])
def test_a_part_that_is_guarded_by_a_failed_one_is_not_worked_out(word, verdict):
    units = "unit Levy in Core\nunit Archer in Core"
    book = f'rulebook "T"\ncategory Core\n{units}\n{word} "R": Levy ≥ 1 and Archer / Levy ≤ 2'
    outcome = checker(book).check("Points: 10\nArcher")
    assert (outcome.verdict, [each.rule for each in outcome.findings]) == (verdict, ["R"])


def test_a_second_one_of_what_every_model_has_is_for_all_or_none():
    book = checker(
        'rulebook "T"\ncategory Core\nitem Spear\nunit Levy in Core\n  cost 4 per model\n  has Spear\n'
        "  each model may take Spear"
    )
    assert [book.check(f"10 Levy: {n} Spear").verdict for n in (10, 13, 20)] == ["legal", "illegal", "legal"]


def test_every_code_is_in_the_manual():
    code = re.compile(r'(?:Finding|\.warn)\(\s*"([a-z-]+)"')
    sources = (CHECKOUT / "interpreter/orbat").rglob("*.py")
    used = {found for path in sources for found in code.findall(path.read_text("utf-8"))}
    manual = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("docs/*.md"))
    assert "over-limit" in used
    assert [each for each in sorted(used) if f"`{each}`" not in manual] == []


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        ("9 Samurai: Standard Bearer (Sun Banner)", "If it is for Samurai, list it beside Standard Bearer."),
        ("9 Samurai: Fox Charm", "write `Champion (Fox Charm)`"),
        ("Daimyo, 9 Samurai", "give it a line of its own"),
        ("Daimyo: Daisho, Daisho", "For two, write `2 Daisho`."),
    ],
)
def test_a_finding_says_how_to_write_what_was_likely_meant(roster, words):
    assert any(words in each.message for each in nippon().check(roster, 1000).findings)


def test_a_count_of_sized_units_says_that_it_counts_units():
    book = checker('rulebook "T"\ncategory Core\nunit Levy in Core\n  cost 1 per model\nrule "R": Levy ≥ 10')
    assert book.check("20 Levy", 100).findings[0].message.startswith("The army has 1 unit of Levy;")


def test_a_count_that_stops_at_inner_forces_is_told_as_what_the_force_has():
    book = checker("""
        rulebook "T"
        category Core
        unit Flag in Core
        define Only(X, F): X in F except (X in (any force in F))
        force Patrol
          may take any number of Flag
          rule "R": Only(Flag, this) ≤ 1
    """)
    assert book.check("Patrol\n  3 Flag", 100).findings[0].message.startswith("Patrol has 3 Flag;")
