"""Findings, `--explain` and the category bars agree on which parts of a rule apply."""

import pytest

from orbat.check import trace
from orbat.check.category_bars import category_bars
from orbat.check.explain import explain
from support.books import checker

BOOK = """\
rulebook "Test"
category Troops
setting Siege: no
unit Band in Troops
  cost 30 points
unit Lord in Troops
"""


def checked(rule):
    return checker(f"{BOOK}{rule}\n").check("Band", 100)


@pytest.mark.parametrize(
    ("rule", "result", "minimum", "maximum"),
    [
        ('rule "R": troops ≤ 20%', "broken", None, 20),
        ('rule "R": 10% ≤ troops ≤ 50%', "kept", 10, 50),
        ('rule "R": troops ≤ 20% when Siege', "not applied", None, None),
        ('rule "R": troops ≤ 20% unless Siege', "broken", None, 20),
        ('rule "R": if Siege then troops ≤ 50% else troops ≤ 20%', "broken", None, 20),
        ('rule "R": if not Siege then troops ≤ 50% else troops ≤ 20%', "kept", None, 50),
        ('rule "R": troops ≤ 20% or Band = 1', "kept", None, None),
        ('define Few: troops ≤ 20% when Siege\nrule "R": Few', "not applied", None, None),
    ],
)
def test_the_bar_has_the_bounds_that_the_check_applies(rule, result, minimum, maximum):
    outcome = checked(rule)
    [bar], [explained] = category_bars(outcome), explain(outcome).rules
    assert (explained.result, bar.minimum, bar.maximum) == (result, minimum, maximum)
    assert bar.kept == (outcome.verdict == "legal") == (result != "broken")


def test_a_rule_in_the_block_of_a_closed_offer_is_not_applied():
    book = f'{BOOK}  may take Bow\n  may take Bow unless Lord in army = 1\n    rule "R": no\nitem Bow\n'
    outcome = checker(book).check("Lord: Bow", 100)
    [explained] = explain(outcome).rules
    assert (outcome.verdict, explained.result) == ("legal", "not applied")
    assert explained.figures == ("It does not apply, because the army has Lord.",)


def test_a_part_with_no_answer_does_not_hide_a_later_requirement():
    outcome = checked('rule "R": (Lord ≥ 1 and 1 / count of Lord ≤ 1) and troops ≤ 20%')
    reasons = [finding.message for finding in outcome.findings]
    assert reasons == list(explain(outcome).rules[0].figures)
    assert [reason.partition(";")[0] for reason in reasons] == [
        "The army has no Lord",
        "Troops cost 30 points",
    ]


def test_a_check_that_finds_nothing_builds_no_trace(monkeypatch):
    monkeypatch.setattr(trace, "Trace", lambda *_: pytest.fail("A trace was built."))
    assert checked('rule "R": troops ≤ 50% and Band = 1').verdict == "legal"


@pytest.mark.parametrize(("roster", "is_broken"), [("Points: 100\nBand", False), ("Points: 100\nLord", True)])
def test_the_wording_of_rules_is_imported_only_when_one_is_broken(orbat_command, tmp_path, roster, is_broken):
    (tmp_path / "book.orbat").write_text(f'{BOOK}rule "R": Band = 1\n', "utf-8")
    (tmp_path / "army.roster").write_text(roster, "utf-8")
    command = ["check", tmp_path / "army.roster", "-r", tmp_path / "book.orbat"]
    orbat_command(*command)
    imports = orbat_command(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("orbat.check.reasons" in imports) == is_broken
    assert ("orbat.analysis" in imports) == is_broken
