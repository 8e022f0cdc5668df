"""Rules in plain English."""

import pytest

from orbat.describe.english import English
from support.books import checker

BOOK = """
rulebook "B"
category Core, Allies
currency Support
stat Ld
setting Legends: no
setting Enemy: one of Orcs, Undead
kind Elite
unit Levy in Core
  cost 1 point per model
  profile Ld 7
  may take Bow
{in_block}
unit Lord is Elite in Core
item Bow
{at_top}
"""


def said(test, in_block=False, before=""):
    rule = f'rule "R": {test}'
    text = BOOK.format(in_block=f"  {rule}" * in_block, at_top=before + rule * (not in_block))
    book = checker(text).ruleset.main
    [rule] = (rule for resolved in (book.army, *book.entries.values()) for rule in resolved.rules)
    return English(in_pick=in_block).rule(rule)


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("Allies ≤ 25%", "Allies must cost at most 25% of the points limit"),
        ("Core > 10% of points spent", "Core must cost more than 10% of the points spent on the army"),
        ("Lord = 0 unless Legends", "there must be no Lord, unless “Legends” is yes"),
        ("1 ≤ Levy < 3", "there must be at least 1 Levy, and there must be fewer than 3 Levy"),
        (
            "not (Levy ≥ 2 and Lord = 1)",
            "either there must be fewer than 2 Levy, or the number of Lord must be other than 1",
        ),
        ("Lord ≥ 1 when Enemy is Orcs", "if the agreed Enemy is Orcs, there must be at least 1 Lord"),
        (
            "Lord ≤ 1 per 1000 points",
            "the number of Lord must be at most 1 for each full 1000 points of the limit",
        ),
        (
            "Lord ≤ 1 per 2 Levy rounded up",
            "the number of Lord must be at most 1 for each 2 Levy (a part counts too)",
        ),
        ("1 ≤ Levy ≤ 3 or Levy = 5", "the number of Levy must be 1 to 3 or 5"),
        ("Levy ≥ 1 and Lord ≤ 3", "there must be at least 1 Levy, and there must be at most 3 Lord"),
        ("Levy = 1 or Lord = 3", "either there must be exactly 1 Levy, or there must be exactly 3 Lord"),
        ("Lord ≤ 2 per 1 Levy", "the number of Lord must be at most 2 for each Levy"),
        ("distinct Elite ≤ 1", "there must be at most one sort of Elite"),
        ("Levy with Bow ≤ 2", "there must be at most 2 Levy with Bow"),
        ("army has no Elite", "the army must not have Elite"),
        ("each unit in Core: unit ≥ 5 models", "for each unit in Core: the unit must have at least 5 models"),
        ("greatest Ld in Core ≤ 9", "the highest Ld among Core must be at most 9"),
        ("any item ≤ 3", "there must be at most 3 item"),
        ("undecided when Legends", "if “Legends” is yes, the roster cannot be judged, and is undecided"),
    ],
)
def test_army_rules(test, words):
    assert said(test) == words


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("Bow ≤ 1", "there must be at most 1 Bow in it"),
        ("Bow in army ≤ 1", "there must be at most 1 Bow in the army"),
        ("parent is not Elite", "its holder must not count as Elite"),
        ("Ld ≥ 7", "its Ld must be at least 7"),
    ],
)
def test_a_rule_in_a_block_says_where_it_counts(test, words):
    assert said(test, in_block=True) == words


def test_rules_that_differ_read_differently():
    tests = [
        *(f"Levy {sign} 2" for sign in "≤≥<>=≠"),
        *(f"{what} of Levy ≤ 2" for what in ("points", "models", "units", "price", "list price", "Support")),
        *(f"Levy {how} Bow ≤ 3" for how in ("in", "with", "without", "except")),
        *(f"{how} Ld in Core ≤ 2" for how in ("sum of", "least", "greatest", "distinct")),
        *(f"Lord ≤ round {how} (Levy / 2)" for how in ("", "up", "down")),
        *("Lord ≤ (Levy + 1) × 2", "Lord ≤ Levy + 1 × 2", "Lord ≤ 9 - (Levy - 1)", "Lord ≤ 9 - Levy - 1"),
        *("Lord ≤ least of (Levy, 2)", "Lord ≤ greatest of (Levy, 2)", "Lord ≤ (if Legends then 1 else 2)"),
        *("(Levy = 1 or Lord = 1) and Legends", "Levy = 1 or Lord = 1 and Legends"),
        *("Levy = 1 when Legends", "Levy = 1 unless Legends", "not (Levy = 1 when Legends)"),
        *("(Levy = 1 and Lord = 1) unless Legends", "Levy = 1 and (Lord = 1 unless Legends)"),
        *("Levy except Lord with Bow = 1", "Levy except (Lord with Bow) = 1"),
        *("Levy has Bow", "Levy has no Bow", "Levy is Elite", "Levy is not Elite", "Levy matches Lord"),
    ]
    by_words = {}
    for test in tests:
        assert by_words.setdefault(said(test), test) == test


def test_a_define_is_spelt_out_until_it_grows_too_long():
    chain = "define D0: count of Levy\n" + "".join(f"define D{n + 1}: D{n} + D{n}\n" for n in range(40))
    assert said("D1 ≤ 3", before=chain) == "the number of Levy plus the number of Levy must be at most 3"
    assert len(said("D40 ≤ 3", before=chain)) < 500
