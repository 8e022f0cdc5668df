"""`fix`: what it changes, what it leaves alone, and what it claims."""

import json
from textwrap import dedent
from threading import Event

import pytest

from orbat.check.checker import Checker
from orbat.tools.solve.fix import fix
from orbat.tools.solve.interface import SearchControl
from orbat.workspace.check_files import FileChecker
from support.books import checker
from support.paths import SHARED, needs_shared
from support.solver import AMPLE_TIME, as_modelled, lines_changed, ruleset

SMALL = """
rulebook "Small"
category Troops
unit Lord in Troops
  cost 50 points
unit Levy in Troops
  cost 5 points per model
"""


def fixed(text, points=1000, book="nippon"):
    answer = fix(ruleset(book), dedent(text).lstrip("\n"), points, AMPLE_TIME)
    assert Checker(ruleset(book)).check(answer.text, points).verdict == "legal"
    return answer


def test_the_change_is_told_with_what_it_does():
    answer = fixed("Daimyo\n30 Samurai\nEmpire Allies\n  Great Cannon\n  25 Halberdiers\n")
    assert answer.text == "Daimyo\n30 Samurai\nEmpire Allies\n  Great Cannon\n  22 Halberdiers\n"
    assert answer.changes == ("Halberdiers: 25 → 22 models, so Allies fall to 249 of 250.",)
    assert answer.proved


def test_a_legal_roster_comes_back_as_it_is():
    text = "\ufeffMy army\r\n\r\n* daimyo   # boss\r\n* 30 samurai - 1 pts"
    answer = fixed(text)
    assert (answer.text, answer.changes, answer.proved) == (text, (), True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("4 ashigaru, spears # farmers", "5 ashigaru, spears # farmers"),
        ("* **4 Ashigaru** (20 points)", "* **5 Ashigaru** (25 points)"),
        ("24 - 4 Ashigaru, Spear", "30 - 5 Ashigaru, Spear"),
        ("• 4 Samurai – 38 pts\n5 Shinobi", "• 5 Samurai – 47.5 pts\n5 Shinobi"),
        ("Ashigaru (x4) ..... 20 pts", "Ashigaru (x5) ..... 25 pts"),
        ("Ashigaru [24pts]\n. 4x Ashigaru: 4x Spear", "Ashigaru [24pts]\n. 5x Ashigaru: 5x Spear"),
        ("Shikenja with lance and warhorse and dragon", "Shikenja with lance and dragon"),
        ("SHIKENJA: LANCE", "SHIKENJA"),
        ("Shikenja (lance, kyu) - 60", "Shikenja (kyu) - 58"),
        ("Shikenja\n- Bow\n- Lance # a gift\n- Pistol", "Shikenja\n- Bow\n# a gift\n- Pistol"),
        ("[list]\n[*]Oni\n[*]Red Ronin[/list]", "[list]\n[*]Oni\n[/list]"),
        ("5 Samurai, spears, sun banner", "5 Samurai, spears, sun banner, Standard Bearer"),
        ("10 Ashigaru: 3 Spear, Bow", "10 Ashigaru: Bow"),
        ("2x 4 Ashigaru", "8 Ashigaru"),
        ("3 Rocket Batteries", "2 Rocket Batteries"),
    ],
)
def test_a_changed_line_keeps_the_way_that_it_was_typed(before, after):
    army = "Daimyo\n\n{}\n\n60 Samurai\n"
    assert fixed(army.format(before), 2000).text == army.format(after)


def test_a_new_unit_stands_with_its_like_and_dressed_like_them():
    answer = fixed("Points: 1000\r\n\r\nHeroes of mine\r\n- Shikenja\r\n\r\n- 30 Samurai", None)
    assert answer.text == "Points: 1000\r\n\r\nHeroes of mine\r\n- Shikenja\r\n- Daimyo\r\n\r\n- 30 Samurai"


def test_a_unit_may_take_the_line_of_another():
    answer = fixed("Samurai Hero # too weak\nShikenja\n12 Samurai\n", 340)
    assert answer.text == "Daimyo  # was: Samurai Hero # too weak\nShikenja\n12 Samurai\n"


def test_a_unit_may_become_another_and_keep_the_lines_under_it():
    text = "Daimyo\n30 Samurai\n5 Daimyo's Guard\n  Champion\n5 Daimyo's Guard\n  Champion\n"
    answer = fixed(text)
    assert lines_changed(text, answer.text) == 1
    assert answer.text.count("\n  Champion") == 2


def test_several_alike_are_one_new_line():
    book = checker(SMALL + 'rule "Many": Levy ≥ 4')
    answer = fix(book.ruleset, "Points: 100\nLord\n5 Levy\n", control=AMPLE_TIME)
    assert (answer.text, answer.proved) == ("Points: 100\nLord\n5 Levy\n3x 1 Levy\n", True)


def test_without_points_a_line_is_cut_no_more_than_it_must_be():
    answer = fixed("Knights: Commander\n4 Skirmishers\n", None, "impetus-french")
    assert answer.text == "Knights: Commander\n3 Skirmishers\n"


def test_a_count_that_falls_to_one_leaves_every_line_as_it_was_worded():
    answer = fixed("2 daimyo, warhorse\n4 ashigaru w/ spears\n30 samurai\n")
    assert answer.text == "daimyo, warhorse\n5 ashigaru w/ spears\n30 samurai\n"


def test_the_header_is_never_the_way_out():
    answer = fixed("Special characters agreed: no\nPoints: 1000\nDaimyo\nRed Ronin\n30 Samurai\n", None)
    assert answer.text == "Special characters agreed: no\nPoints: 1000\nDaimyo\n30 Samurai\n"


def test_a_line_that_cannot_be_read_is_not_guessed_at():
    answer = fix(ruleset("nippon"), "Points: 1000\nDaimyo\n30 Samuray\n")
    assert (answer.status, answer.text) == ("refused", None)
    assert answer.reasons[0].startswith("Line 3:")


def test_a_number_beyond_the_first_bounds_is_found_and_not_denied():
    book = checker(SMALL + 'rule "Horde": models of Levy ≥ 5000')
    assert fix(book.ruleset, "1 Levy\n", control=AMPLE_TIME).text == "5000 Levy\n"


def test_a_number_beyond_all_bounds_is_not_proved_impossible():
    book = checker(SMALL + 'amend Levy\n  limit 1\nrule "Horde": models of Levy ≥ 50000000000')
    assert fix(book.ruleset, "1 Levy\n", control=AMPLE_TIME).status == "unknown"


def test_rules_that_clash_are_proved_to_without_any_limit():
    book = checker(SMALL + 'amend Lord\n  limit 1\nrule "Council": Lord ≥ 2\nrule "Idle": Levy ≤ 9')
    answer = fix(book.ruleset, "Lord\n", control=AMPLE_TIME)
    assert answer.status == "none"
    assert [each.partition(" (")[0] for each in answer.reasons[:2]] == [
        "The limit on Lord",
        'The rule "Council"',
    ]
    assert not any("Idle" in each for each in answer.reasons)


def test_a_rule_that_is_not_written_yet_proves_nothing():
    book = checker(SMALL + 'rule "Later": undecided')
    assert fix(book.ruleset, "Points: 100\nLord\n", control=AMPLE_TIME).status == "unknown"


def test_what_has_no_translation_is_left_to_the_interpreter():
    book = checker(SMALL + 'rule "Odd": 600 / (models of Levy - 100) + 1 ≤ -6')
    assert book.check("Points: 600\n13 Levy\n").verdict == "illegal"
    assert fix(book.ruleset, "Points: 600\n13 Levy\n", control=AMPLE_TIME).text == "Points: 600\n15 Levy\n"


@pytest.mark.parametrize("cost", ["10 points / Lord", "5 points + 10 points / Lord"])
def test_a_price_that_divides_by_zero_is_repaired(cost):
    book = checker(SMALL + f"unit Guard in Troops\n  cost {cost}")
    assert book.check("Points: 100\nGuard\n").verdict == "undecided"
    assert as_modelled(book.ruleset, "Points: 100\nGuard\n") == (False, None)
    answer = fix(book.ruleset, "Points: 100\nGuard\n", control=AMPLE_TIME)
    assert book.check(answer.text).verdict == "legal"
    assert answer.proved


def test_a_price_that_does_not_apply_may_divide_by_zero():
    book = checker(SMALL + "unit Guard in Troops\n  cost 10 points / Lord when Lord ≥ 1\n  cost 7 points")
    assert as_modelled(book.ruleset, "Guard\n") == (True, 7)


def test_a_search_that_is_stopped_claims_nothing():
    stop = Event()
    stop.set()
    answer = fix(ruleset("nippon"), "Points: 200\nDaimyo\n", control=SearchControl(stop=stop))
    assert answer.status == "unknown"
    assert "stopped" in answer.summary


def illegal_cases(folder):
    cases = map(json.loads, (SHARED / "cases" / folder / "expected.jsonl").read_text("utf-8").splitlines())
    return [case for case in cases if case.get("verdict") == "illegal"]


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("folder", ["core", "nippon", "typed"])
def test_every_illegal_case_is_repaired_in_one_line(folder, monkeypatch):
    monkeypatch.chdir(SHARED / "cases" / folder)
    longer = []
    for case in illegal_cases(folder):
        flags = list(zip(case.get("args", [])[::2], case.get("args", [])[1::2], strict=True))
        points = int(dict(flags)["--points"]) if "--points" in dict(flags) else None
        file_checker = FileChecker(
            dict(flags).get("-r"), [value for flag, value in flags if flag == "--with"], points
        )
        before = file_checker.check(case["roster"])
        book = before.outcome.engine.ruleset
        answer = fix(book, before.text, points, AMPLE_TIME)
        assert Checker(book).check(answer.text, points).verdict == "legal", case
        if before.outcome.layout:
            # An export's sums are put right too, and they do not count.
            assert "change of 1 line " in answer.summary, case
        elif lines_changed(before.text, answer.text) != 1:
            assert answer.proved, case
            longer.append(case["roster"])
    assert longer == {"core": ["rosters/all-faults-at-once.roster"]}.get(folder, [])


@pytest.mark.parametrize("before", ["2 Lord", "2 Lord\nRabble"])
def test_no_more_of_a_free_unit_is_added_than_is_needed(before):
    rules = checker(f"{SMALL}unit Rabble in Troops\nRabble unlocks 1 Lord").ruleset
    answer = fix(rules, f"Points: 500\n{before}\n", control=AMPLE_TIME)
    army = Checker(rules).check(answer.text).army
    assert [each.compiled.name for each in army.children].count("Rabble") == 2
