"""What an army book would print can be written as it is, and a slip gets the line that was meant."""

import pytest

from orbat.tools.format.formatter import formatted
from support.books import broken, checker, resolved

BOOK = """rulebook "T"
category Heroes, Core
stat Me, Ne, Att
unit Lord in Heroes
  cost 100 points
unit Levy in Core
  cost 5 points per model
"""


def errors(*texts):
    return [each for each in resolved(*texts).problems if each.severity == "error"]


@pytest.mark.parametrize(
    ("test", "roster", "is_kept"),
    [
        ("heroes at most 50%", "Lord", True),
        ("heroes at most 50%", "Lord\nLord", False),
        ("Levy at least 10 models", "10 Levy", True),
        ("Levy at least 10 models", "9 Levy", False),
        ("1 at most Lord at most 2", "9 Levy", False),
    ],
)
def test_at_most_and_at_least_compare(test, roster, is_kept):
    outcome = checker(f'{BOOK}rule "R": {test}\n').check(f"Points: 200\n{roster}")
    assert broken(outcome) == ([] if is_kept else ["R"])


@pytest.mark.parametrize(("units", "verdict"), [(0, "illegal"), (3, "illegal"), (4, "legal"), (30, "legal")])
def test_a_limit_may_be_only_a_minimum(units, verdict):
    book = checker(BOOK + "  limit at least 2 per 1000 points\n")
    assert book.check("Points: 2000\nLord\n" + "5 Levy\n" * units).verdict == verdict


def test_at_most_is_also_an_amount_in_a_limit_and_an_offer():
    book = checker(BOOK + "  limit at most 1\n  may take at most 2 of Flag\nitem Flag\n")
    assert broken(book.check("5 Levy: 2 Flag")) == []
    assert broken(book.check("5 Levy: 3 Flag\n5 Levy")) == ["limit", "offer"]


def test_most_is_still_a_name():
    book = checker(BOOK + "  may take Flag at most\nitem Flag\ndefine most: 7 points\n")
    assert book.check("2 Levy: Flag").costs["points"] == 17


def test_one_line_declares_several_entries_with_one_block():
    book = checker(BOOK + "  may take Kit\nkind Kit\nitem Flag, Drum is Kit\n  cost 10 points\n")
    outcome = book.check("2 Levy: Flag, Drum")
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", 30)


@pytest.mark.parametrize("value", ["4+", "9/11", "-/15", "-", "2D6", "4++", "+1", "3+/4+"])
def test_a_stat_needs_no_quotes(value):
    text = f'{BOOK}  profile Me {value}, Att -1\n  rule "R": Me = "{value}" and Att = -1\n'
    assert broken(checker(text).check("2 Levy")) == []
    assert formatted(text) == formatted(text.replace("Me ", "Me   "))
    assert f"profile Me {value}, Att -1\n" in formatted(text)


@pytest.mark.parametrize("values", ["Me 4 Ne 9", "Me 4 + 1"])
def test_a_space_in_a_stat_is_not_guessed_at(values):
    [error] = errors(f"{BOOK}  profile {values}\n")
    assert error.message == "A stat's value has a space in it."


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("min 5", ['rule "Unit size": unit at least 5 models', "limit at least 5"]),
        ("Max: 20 models", ['rule "Unit size": unit at most 20 models']),
        ("Size 5-20", ['rule "Unit size": 5 models ≤ unit ≤ 20 models']),
        ("0-1 per 1000 points", ["limit 1 per 1000 points"]),
        ("// the militia", ["# the militia"]),
        ('note "a // b" // why', ['note "a // b"  # why']),
        ("Cost: 8pts/model when Lord in army ≥ 1", ["cost 8 points per model when Lord in army ≥ 1"]),
        ("can take Lord (+3 pts)", ["may take Lord at 3 points"]),
        ("may take Lord for 3 points", ["may take Lord at 3 points"]),
        ('rule "R": unit must be at most 25%', ['rule "R": unit at most 25%']),
        ('rule "R": unit max 25%', ['rule "R": unit at most 25%']),
        ("may take Lord +35", ["may take Lord at 35 points"]),
        ("may take one Lord", ["may take one of Lord"]),
        ("profile Me 4+, Att D6", ['profile Me 4+, Att "D6"']),
    ],
)
def test_a_slip_gets_the_line_that_was_meant_and_no_other_error(slip, meant):
    [error] = errors(f"{BOOK}  {slip}\n")
    assert (error.span.text, list(error.meant)) == (slip, meant)
    for line in meant:
        assert f"`{line}`" in error.hint
        assert errors(f"{BOOK}  {line}\n") == []


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ('rule "R": no more than 3 of each unit', 'rule "R": each unit in army: copies of unit at most 3'),
        ('rule "R": each unit at most 25%', 'rule "R": each unit in army: unit at most 25%'),
        ('rule "R": at most 1 Lord', 'rule "R": Lord at most 1'),
        ('rule "R": min 25% Core', 'rule "R": Core at least 25%'),
        ('rule "R": at most 50 points of "Lord"', 'rule "R": "Lord" at most 50 points'),
        ('rule "R": max 3 units with Lord', 'rule "R": any unit with Lord at most 3'),
        ('rule "R": no Lord in Core', 'rule "R": count of Lord in Core = 0'),
        ('rule "R": each Levy at most 20 models', 'rule "R": each unit in Levy: unit at most 20 models'),
        ('rule "R": Lord at least 2+', 'rule "R": Lord at least 2'),
        ("no Lord", "ban Lord"),
        ("ban Lord and Levy", "ban Lord, Levy"),
        ("limit Lord 1", 'rule "Limit": Lord at most 1'),
        ("Levy unlocks 1 Lord or 1 Heroes or 1 Core", "Levy unlocks 1 Lord or Heroes or Core"),
        ("each Levy unlocks 2 Lord and 1 Heroes", "Levy unlocks 2 Lord, 1 Heroes"),
    ],
)
def test_a_rule_in_an_event_packs_own_words_gets_the_line_that_was_meant(slip, meant):
    [error] = errors(f"{BOOK}{slip}\n")
    assert error.meant == (meant,)
    assert errors(f"{BOOK}{meant}\n") == []


@pytest.mark.parametrize("slip", ["size Horde (20) 340 points", "Horde (20): 340 pts"])
def test_a_slip_in_a_size_gets_the_line_that_was_meant(slip):
    [error] = errors(f"{BOOK}kind Horde\nunit Riders in Core\n  {slip}\n")
    assert error.meant == ("size Horde (20): 340 points",)


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        ('force Friends\n  from "elves"', "Say what may be taken"),
        ("every 2 Levy unlocks 1 Lord", "For one in every two"),
        ("each 2 Levy unlocks 1 Lord", "For one in every two"),
    ],
)
def test_a_line_that_cannot_be_guessed_gets_the_form_to_use(lines, hint):
    [error] = errors(f"{BOOK}{lines}\n")
    assert error.hint.startswith(hint)


def test_a_rise_in_price_is_a_share_of_the_usual_one():
    [error] = errors(BOOK + "amend Lord\n  cost +10%\n")
    assert error.meant == ("cost usual + 10% of usual",)


def test_each_is_per_model_for_a_sized_unit_and_says_nothing_otherwise():
    [error] = errors(BOOK + "unit Mob in Core\n  cost 8 points each\n")
    assert error.hint == "Did you mean `cost 8 points per model` or `cost 8 points`?"


@pytest.mark.parametrize("line", [":", ";", ". ."])
def test_a_line_of_nothing_but_a_slip_is_an_error(line):
    [error] = errors(f"{BOOK}{line}\n")
    assert error.span.line == BOOK.count("\n") + 1


def test_the_names_on_a_line_with_a_slip_are_still_declared():
    [error] = errors(BOOK + "  may take Flag, Drum\nitem Flag, Drum;\n")
    assert error.meant == ("item Flag, Drum",)


def test_a_unit_that_is_indented_under_another_is_pointed_out_unless_it_is_offered():
    book = BOOK + "  unit Scouts in Core\n    cost 6 points per model\n"
    [warning] = resolved(book).problems
    assert warning.hint.startswith("Start `unit Scouts` at the left edge.")
    assert resolved(book + "  may take Scouts\n").problems == ()


def test_a_price_with_a_plus_is_added_to_the_kinds_price():
    rows = "  | name | is | points |\n  | Flag | | +20 |\n  | Drum | Kit | + 1.5 |\n"
    book = checker(f"{BOOK}  may take Flag, Drum\nkind Kit\n  cost 5 points\ntable of items\n{rows}")
    assert [book.check(f"2 Levy: {each}").costs["points"] for each in ("Flag", "Drum")] == [30, 16.5]


def test_one_amendment_changes_several_entries():
    book = checker(BOOK, 'variant "V"\namend Lord, Levy\n  limit 1\n')
    verdicts = [book.check(each).verdict for each in ("Lord\n5 Levy", "2 Lord", "5 Levy\n5 Levy")]
    assert verdicts == ["legal", "illegal", "illegal"]
    [error] = errors(BOOK, 'variant "V"\namend Lord, Levi\n  limit 1\n')
    assert error.span.text == "Levi"


def test_several_entries_cannot_share_an_id():
    [error] = errors(BOOK + 'item Flag, Drum\n  id "kit"\n')
    assert error.message == "An `id` names one entry."


@pytest.mark.parametrize(
    ("old", "new", "meant"), [("2", "at least 1", "1 to usual"), ("at least 1", "2", "usual to 2")]
)
def test_one_side_of_a_limit_does_not_remove_the_other_in_silence(old, new, meant):
    book, variant = f"{BOOK}  limit {old}\n", 'variant "V"\namend Levy\n  limit {}\n'
    [error] = errors(book, variant.format(new))
    assert f"`limit {meant}`" in error.hint
    mended = checker(book, variant.format(meant))
    verdicts = [mended.check("Lord\n" + "5 Levy\n" * units).verdict for units in range(4)]
    assert verdicts == ["illegal", "legal", "legal", "illegal"]


def test_an_entry_of_two_amended_kinds_is_changed_once():
    book = BOOK + "  is Foot, Few\nkind Foot, Few\n"
    variant = 'variant "V"\namend each Foot, Few\n  cost usual + 1 point per model\n'
    assert checker(book, variant).check("10 Levy").costs["points"] == 60
