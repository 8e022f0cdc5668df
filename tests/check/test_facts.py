"""A broken rule is told in a player's words, once, and with no source in them."""

import pytest

from orbat.check.category_bars import category_bars
from orbat.exchange.event.results import result_of
from orbat.workspace.check_files import FileChecker
from support import battlescribe_xml as xml
from support.books import checker

BOOK = """rulebook "T"
category Heroes, Troops
kind Mount, Cavalry, Relic, Wizard
item Horse is Mount
item Lance
item Orb is Relic
unit Lord in Heroes
  cost 100 points
  may take Horse, Lance, Orb
unit Knights is Cavalry in Troops
  cost 50 points
  may take Lance
force Wing
  may take any number of Heroes, Troops
"""


def messages(added, roster, points=1000):
    findings = checker(BOOK + added).check(roster, points).findings
    return [each.message for each in findings if each.severity == "error"]


@pytest.mark.parametrize(
    ("holder", "test", "message"),
    [
        ("Lance", "parent has Mount", "Lance needs Lord to have a Mount."),
        ("Lance", "Cavalry has this", "Lance needs to be taken by Cavalry."),
        (
            "Lance",
            "parent is Cavalry or army has Knights",
            "Lance needs to be taken by Cavalry, or Knights in the army.",
        ),
        ("Lance", "parent is not Lord", "Lance is not allowed, because it is taken by Lord."),
        ("Lance", "no", "Lance is not allowed here."),
        ("Lord", "this has Mount when this has Lance", "Lord needs a Mount, because it has Lance."),
        (
            "Lord",
            "this has no Relic or this is Wizard",
            "Lord needs to count as Wizard, because it has Orb (Relic).",
        ),
        ("Lord", "force is not Wing or Horse > 0", "Lord needs a Horse, because it is in Wing."),
        ("Lord", "this has no Relic", "Lord has Orb (Relic), which is not allowed."),
    ],
)
def test_what_is_needed_and_why(holder, test, message):
    assert messages(f'amend {holder}\n  rule "R": {test}', "Wing\n  Lord: Lance, Orb") == [message]


def test_a_formula_is_told_by_what_went_into_it():
    added = (
        'define beyond(a, b): greatest of (a - b, 0)\nrule "R": beyond(count of Lord, count of Knights) ≤ 1'
    )
    assert messages(added, "3 Lord\nKnights") == [
        "The army has 3 Lord and 1 Knights, which this rule counts as 2; "
        "at most 1 is allowed. That is 1 over."
    ]


def test_a_longer_selection_is_told_by_what_it_found():
    added = 'rule "R": points of any unit with (Lance, Horse) ≤ 10%'
    assert messages(added, "Lord: Horse\nKnights: Lance\nKnights") == [
        "Lord and Knights cost 150 points; at most 100 are allowed (10% of 1000). That is 50 over."
    ]


def test_a_fault_that_each_pick_finds_is_told_once():
    added = 'amend Lord\n  rule "R": Lord in army ≤ 1\n  rule "S": this has Mount'
    assert messages(added, "Lord\nLord") == [
        "The army has 2 Lord; at most 1 is allowed. That is 1 over.",
        "Lord needs a Mount.",
        "Lord needs a Mount.",
    ]


def test_an_allowance_says_so_if_the_points_spent_stand_for_the_limit():
    assert messages('rule "R": Lord ≤ 1 per 1000 points', "Lord", None) == [
        "The army has 1 Lord; none is allowed (1 per 1000 points of the 100 spent, as the roster gives no "
        "points limit). That is 1 over."
    ]


def test_an_events_table_opens_with_the_rules_own_words_and_quotes_no_rule():
    outcome = checker(BOOK + 'rule "R": Lord = 0\n  say "No lords."').check("Lord", 500)
    result = result_of("a.txt", "Lord", outcome)
    assert result.first_reason == "No lords. The army has 1 Lord; none is allowed. That is 1 over."
    assert [line for _, line in result.remarks[0].quotes] == ["Lord", ""]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    share = xml.maximum(25, field="limit::pts", percentValue=True)
    slots = xml.category_link("Rare", share), xml.category_link("Core", xml.minimum(2))
    game = xml.system(forces=[xml.force_entry("Patrol", *slots, slots=())])
    limits = xml.maximum(1, "roster", id="a1"), xml.maximum(2, "force", id="b1")
    book = xml.catalogue(xml.unit("Giant", *limits, slot="Rare", points=200), xml.unit("Levy", points=50))
    folder = xml.Imported(tmp_path_factory.mktemp("game"), book, game=game).folder
    (folder.parent / "army.txt").write_text(
        "Points: 1000\nPatrol\n  Giant\n  Giant\n  Giant\n  Levy\n", "utf-8"
    )
    return FileChecker(str(folder), (), None).check(str(folder.parent / "army.txt")).outcome


def test_an_import_tells_only_the_tightest_bound_and_no_name_that_it_made_up(imported):
    remarks = result_of("army.txt", "", imported).remarks
    assert [each.rule for each in remarks] == [None] * 3
    assert sorted(each.message for each in remarks) == [
        "Rare cost 600 points; at most 250 are allowed (25% of 1000). That is 350 over.",
        "The army has 1 Core; at least 2 are needed. That is 1 short.",
        "The army has 3 Giant; at most 1 is allowed. That is 2 over.",
    ]


def test_bars_have_the_bounds_of_the_armys_force(imported):
    bars = {
        bar.label: (bar.points, bar.maximum, bar.count_words, bar.kept) for bar in category_bars(imported)
    }
    assert bars == {"Core": (50, None, ["1 taken of at least 2"], False), "Rare": (600, 250, [], False)}


def test_a_count_of_all_units_says_units_once():
    (message,) = messages('rule "R": any unit at least 4 units', "Lord\nKnights")
    assert message == "The army has 2 units; at least 4 are needed. That is 2 short."
