"""What holds for every variant and every army."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference, bundled, find
from orbat.workspace.uncached_load import RulebookReader
from support import nippon_armies
from support.books import checker

NIPPON = find(Reference("nippon", None)).source.text
BASE = NIPPON.replace('use "shared/troops"', 'use "troops"')
LIBRARIES = {
    name: (bundled()["nippon"].parent / f"{folder}{name}.orbat").read_text("utf-8").replace("shared/", "")
    for folder, name in (("shared/", "troops"), ("shared/", "armoury"), ("", "empire"), ("", "dwarfs"))
}
BANS = [
    f"ban {name}" for name in ("Dragon", "Mount", "Allies", "Champion", "Hand Weapon", "Daimyo", "Regiments")
]
RULES = [
    'rule "New": Regiment ≥ 2',
    'rule "New": yes',
    'rule "New": Magic Item ≤ 50 points',
    'rule "New": each unit in Regiments: unit ≤ 20 models',
    'amend Regiment\n  rule "New": Musician = 1',
    'amend each Character\n  rule "New": points of this ≤ 200',
]
CHANGES = [
    "amend Ashigaru\n  cost usual - 0.5 points per model",
    "amend each Magic Weapon\n  cost usual × 2",
    "amend Halberd\n  cost 3 points",
    "amend Shinobi\n  limit 1",
    "amend Samurai\n  may not take Spear",
    "amend Oni\n  in Regiments",
    "amend Champion\n  charged to Regiments",
    'replace rule "Allies": allies ≤ 40%',
    'drop rule "Unit size"',
    "set Special Characters Agreed: yes",
]
SERVES = ["", ' of "book"', ' of "book", "empire", "dwarfs"']

rosters = nippon_armies.armies().map(nippon_armies.roster_text)
illegal_rosters = (
    st.sampled_from(nippon_armies.FAULTS).flatmap(nippon_armies.armies).map(nippon_armies.roster_text)
)
variants = st.lists(st.sampled_from([*BANS, *CHANGES, RULES[0]]), unique=True, max_size=4).map(tuple)


@cache
def under(*bodies, base=BASE, heading='variant "Club"'):
    return checker(base, *(f"{heading}\n{body}" for body in bodies), **LIBRARIES)


def result(outcome):
    report = outcome.to_dict()
    findings = [(each.severity, each.rule, each.line, each.message) for each in outcome.findings]
    return report["verdict"], report["costs"], report["categories"], report["picks"], findings


def faults(outcome):
    return {(each.rule, each.line, each.message) for each in outcome.findings if each.severity == "error"}


@settings(max_examples=50)
@given(rosters, st.sampled_from(SERVES))
def test_an_empty_variant_changes_nothing(roster, serves):
    empty = under("", heading=f'variant "Empty"{serves}')
    assert result(empty.check(roster)) == result(under().check(roster))


@pytest.mark.parametrize("serves", SERVES)
def test_an_empty_variant_has_no_diff(serves):
    assert RulesetDiff(under().ruleset, under("", heading=f'variant "Empty"{serves}').ruleset).changes == []


@given(illegal_rosters, st.sampled_from([*BANS, *RULES]))
def test_a_ban_or_an_added_rule_never_makes_an_illegal_roster_legal(roster, stricter):
    before, after = under().check(roster), under(stricter).check(roster)
    assert (before.verdict, after.verdict) == ("illegal", "illegal")
    assert faults(before) <= faults(after)
    assert before.costs == after.costs


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled())
def test_a_bundled_book_has_no_diff_with_itself(name):
    books = [
        Reference(each, None)
        for each in (("nippon", name) if name in ("club-night", "spring-open") else (name,))
    ]
    assert RulesetDiff(RulebookReader().resolve(books).ruleset, load_ruleset(books)).changes == []


@settings(max_examples=12)
@given(variants)
def test_a_book_with_any_variants_has_no_diff_with_itself_and_one_with_its_base(bodies):
    ruleset = under(*bodies).ruleset
    assert RulesetDiff(ruleset, under.__wrapped__(*bodies).ruleset).changes == []
    assert bool(RulesetDiff(under().ruleset, ruleset).changes) == bool(bodies)


@settings(max_examples=12)
@given(variants, st.integers(1, 94), rosters)
def test_a_variant_keeps_working_when_its_base_corrects_an_unrelated_price(bodies, price, roster):
    corrected = BASE.replace("| Cannon         | 95 ", f"| Cannon         | {price} ")
    before, after = under(*bodies), under(*bodies, base=corrected)
    [line] = summarise(RulesetDiff(before.ruleset, after.ruleset))
    assert line.startswith("Cannon: 95 ")
    cannon = sum(pick["name"] == "Cannon" for pick in before.check(roster).to_dict()["picks"])
    assert before.check(roster).costs["points"] - after.check(roster).costs["points"] == cannon * (95 - price)
    assert cannon or result(before.check(roster)) == result(after.check(roster))
