"""The sums and the rules' figures that `--explain` shows."""

import json
import re
from collections import Counter
from fractions import Fraction

import pytest

from orbat.check.checker import Checker
from orbat.check.explain import explain
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.books import checker
from support.paths import CHECKOUT

EXAMPLES = sorted((CHECKOUT / "rulebooks/nippon/rosters").glob("*.roster"))
BOOK = """
rulebook "Test"
category Troops
currency Supply
setting Siege: no
unit Band in Troops
  cost 10 points + 2 Supply
  may take up to 5 of Man
  may take Oath, Third
model Man
  cost 4 points
  may take Axe
item Axe
  cost 1 point
  cost 3 points when Siege
item Oath
  cost -2 points
item Third
  cost 4 points / 3
"""


def nippon(text, *variants):
    return Checker(load_ruleset([Reference(name, None) for name in ("nippon", *variants)])).check(text, 2000)


def explained(rule, roster="Band"):
    [found] = explain(checker(f"{BOOK}{rule}\n").check(roster, 100)).rules
    return found.result, " ".join(found.figures)


def test_a_regiments_sum():
    [found] = explain(nippon("20 Samurai: Spear, Yori, Standard Bearer")).prices
    assert found.working == "20 × (9.5 + 1 Spear + 3 Yori) + 13.5 Standard Bearer = 283.5"
    assert found.charged == {"Regiments": 283.5}
    [step] = found.steps
    assert step.text.startswith("Standard Bearer is 13.5: One Trooper, where price of unit is 9.5 and")


def test_a_champion_is_charged_elsewhere():
    [found] = explain(nippon("10 Samurai\n  Champion: Fox Charm")).prices
    assert found.charged == {"Regiments": 95, "Characters": 48}
    assert [(inner.name, inner.working) for inner in found.inside] == [("Champion", "38 + 10 Fox Charm = 48")]


def test_a_house_price_shows_the_usual_one():
    [found] = explain(nippon("10 Ashigaru", "club-night")).prices
    assert [(step.text, step.source.source.name) for step in found.steps] == [
        ("Ashigaru is 4.5: usual - 0.5 points, where usual is 5", "club-night.orbat"),
        ("its usual price is 5: 5 points", "nippon.orbat"),
    ]


def test_counts_discounts_fractions_conditions_and_currencies():
    points, supply = explain(checker(BOOK).check("Siege: yes\nBand: Oath, Third\n  3 Man: Axe", 100)).prices
    assert points.working == "10 + (-2) Oath + (1 1/3) Third + 21 Man = 30 1/3"
    [men] = points.inside
    assert (men.name, men.working, men.charged) == ("3 Man", "3 × (4 + 3 Axe) = 21", {"Troops": 21})
    assert [step.text for step in men.steps] == ["Axe is 3: 3 points (when Siege)"]
    assert (supply.currency, supply.working) == ("Supply", "2")


def test_one_price_for_all_models_is_not_shared_out():
    book = BOOK + "unit Squad in Troops\n  cost 190 points for all models\n  each model may take Axe\n"
    [found] = explain(checker(book).check("11 Squad: Axe", 300)).prices
    assert found.working == "190 for all models + 11 × 1 Axe = 201"
    variant = 'variant "V"\namend Squad\n  cost usual + 10 points for all models\n'
    [found] = explain(checker(book, variant).check("11 Squad", 300)).prices
    assert found.steps[0].text == "Squad is 200: usual + 10 points, where usual is 190"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_it_agrees_with_the_check(path):
    outcome = nippon(path.read_text("utf-8"))
    before, found, charged = outcome.to_dict(), explain(outcome), Counter()
    waiting = list(found.prices)
    for each in waiting:
        waiting += each.inside
        sum_only = re.sub(r"(?<=[\d)]) [A-Z][^+)]*", "", each.working.partition(" = ")[0]).replace("×", "*")
        assert Fraction(eval(sum_only)) == each.cost
    for each in found.prices:
        charged.update(each.charged)
    assert charged == Counter(outcome.categories)
    broken = {each.rule for each in found.rules if each.result == "broken"}
    assert broken == {each.rule for each in outcome.findings if each.rule}
    assert outcome.to_dict() == before


@pytest.mark.parametrize(
    ("test", "result", "words"),
    [
        ("troops ≥ 10%", "kept", "Troops cost 10 points; at least 10 are needed (10% of 100)."),
        ("troops ≥ 11%", "broken", "That is 1 short."),
        ("Band ≥ 2 when Siege", "not applied", "It does not apply, because “Siege” is no."),
        ("Band ≥ 2 unless Man ≤ 3", "not applied", "The army has no Man; at most 3 are allowed."),
        ("Band ≥ 2 or Man ≤ 3", "kept", "That is 1 short. Or: The army has no Man"),
        ("Man = 0 or 1 / count of Man ≤ 1", "kept", "The army has no Man"),
        ("Man ≥ 1 and 1 / count of Man ≤ 1", "broken", "The army has no Man"),
        ("each x in Band: x ≥ 1 model", "kept", "Band has 1 model"),
        ("each x in Man: x ≥ 1 model", "kept", "There is no Man to check."),
        ("if Siege then Band ≥ 2 else Band ≥ 1", "kept", "at least 1 is needed"),
        ("1 / count of Man ≤ 1", "unworkable", "divides by zero"),
    ],
)
def test_a_rules_figures(test, result, words):
    found, figures = explained(f'rule "R": {test}')
    assert found == result
    assert words in figures


def test_no_rule_is_called_kept_or_broken_while_a_line_is_unread():
    found = explain(nippon("Daimyo\n10 Samuri"))
    assert (len(found.prices), found.rules) == (1, ())
    assert "understood" in found.gap


def test_the_json_gains_one_key_and_only_when_asked(orbat_command):
    plain, explained = (
        json.loads(orbat_command("check", "-", "-r", "nippon", "--json", *flag, input="Daimyo: Bow").stdout)
        for flag in ([], ["--explain"])
    )
    explanation = explained.pop("explanation")
    assert explained == plain
    assert explanation["prices"][0]["working"] == "111 + 2 Bow = 113"
    assert {"kept", "broken"} <= {each["result"] for each in explanation["rules"]}
