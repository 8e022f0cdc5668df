"""Units that come in named sizes."""

import pytest

from orbat.engine.roster_items import RosterItem
from orbat.exchange.print.army_book import army_book
from orbat.roster.writer import RosterWriter
from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from support.books import checker, resolved
from support.solver import AMPLE_TIME, as_modelled

BOOK = """rulebook "Sizes"
category Troops
stat Attacks
kind Troop, Regiment, Horde
item Pike
  cost 1 point
table of units in Troops with sizes Troop (10), Regiment (20), Horde (40)
  | name        | aka     | Troop         | Regiment | Horde           |
  | Shield Wall | Shields | 65, Attacks 8 | 100      | 165, Attacks 25 |
  | Scouts      |         | 80            | -        |                 |
unit Ogres in Troops
  each model may take Pike
  item Drum
  size Regiment (3): 120 points
  size Horde (6): 200 points
    may take Drum
"""


def checked(roster, change=""):
    return checker(BOOK, *([f'variant "Club"\n{change}'] if change else [])).check(roster, 9000)


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ("Shield Wall Horde", 165),
        ("shield wall (horde)", 165),
        ("Shield Wall [Horde]", 165),
        ("Shield Wall: Horde", 165),
        ("Shield Wall - Horde - 165 pts", 165),
        ("Shield Wall, Horde", 165),
        ("Horde of Shield Wall", 165),
        ("A horde of 40 shields", 165),
        ("Horde Shield Wall", 165),
        ("Shields Horde", 165),
        ("40 Shield Wall", 165),
        ("40x Shield Wall", 165),
        ("Shield Wall (40)", 165),
        ("40 Shield Wall Horde", 165),
        ("Shield Wall Horde (40)", 165),
        ("Shield Wall Horde(40) [165]", 165),
        ("Shield Wall (Horde) (40)", 165),
        ("Shield Wall (Horde, 40)", 165),
        ("Shield Wall Horde (165)", 165),
        ("2 Shield Wall Hordes", 330),
        ("2 Hordes of Shield Wall", 330),
        ("2x Shield Wall Horde (40)", 330),
        ("2x 40 Shield Wall", 330),
        ("10 units of Shield Wall Troop", 650),
        ("Scouts", 80),
        ("3 Ogres", 120),
        ("3x Ogres Regiment", 360),
        ("Ogres Horde: Pike, Drum", 206),
        ("Ogres (Horde): Pike", 206),
        ("6 Ogres with Pikes", 206),
    ],
)
def test_the_ways_to_write_a_size(line, points):
    outcome = checked(line)
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", points), outcome.findings


@pytest.mark.parametrize(
    "line",
    [
        "Shield Wall",
        "30 Shield Wall",
        "2 Shield Wall",
        "20 Shield Wall Horde",
        "Shield Wall Horde (20)",
        "Scouts (Horde)",
        "Scouts Horde",
        "3 Ogres Regiment",
        "3x Ogres",
        "Ogres Horde (Troop)",
        "Shield Wall Troop (Horde)",
    ],
)
def test_a_size_that_is_not_clear_is_never_guessed(line):
    assert checked(line).verdict == "undecided"


@pytest.mark.parametrize(
    ("change", "legal", "illegal"),
    [
        ("ban Horde", "Ogres Regiment", "Ogres Horde"),
        ("ban Ogres", "Shield Wall Horde", "Ogres Regiment"),
        ("ban Ogres Horde", "Shield Wall Horde\nOgres Regiment", "Ogres Horde"),
        ("amend Ogres\n  limit 1", "Ogres Horde", "Ogres Horde\nOgres Regiment"),
        ("amend Ogres\n  limit at least 1", "Ogres Horde", "Scouts Troop"),
        ("amend Ogres Horde\n  limit 1", "Ogres Horde\nOgres Regiment", "2x Ogres Horde"),
        ("amend Horde\n  limit 1", "Ogres Horde\nOgres Regiment\nShields Horde", "2x Ogres Horde"),
        ('rule "Mixed": distinct Troops at least 2', "Ogres Horde\nScouts", "Ogres Horde\nOgres Regiment"),
        ('rule "Few": army at most 45 models', "Shields Horde\n3 Ogres", "Shields Horde\n6 Ogres"),
    ],
)
def test_house_rules_name_a_unit_a_size_or_both(change, legal, illegal):
    assert [checked(each, change).verdict for each in (legal, illegal)] == ["legal", "illegal"]


def test_a_new_price_for_the_unit_reaches_each_size():
    outcome = checked("Ogres Horde\nOgres Regiment", "amend Ogres\n  cost usual + 10 points")
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", 340)


def test_a_variant_adds_a_size():
    change = "kind Legion\nunit Ogres Legion is Ogres, Legion\n  cost 300 points\namend Ogres\n  limit 1"
    assert checked("Ogres Legion", change).costs["points"] == 300
    assert checked("Ogres Legion\nOgres Horde", change).verdict == "illegal"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("unit Mob in Troops\n  size Throng: 5 points", "Nothing is called Throng"),
        ("unit Mob in Troops\n  size Horde (2.5): 5 points", "whole number"),
        ("unit Mob in Troops\n  cost 1 point per model\n  size Horde", "one price for all its models"),
        ("amend Ogres, Scouts\n  size Troop: 5 points", "with only that unit's name"),
        ("amend Ogres\n  size Horde: 5 points", "Ogres Horde is declared twice"),
        ("amend Ogres\n  size Horde: 5 points", "under `amend Ogres Horde`"),
        ("unit Mob in Troops\namend Mob\n  size Troop: 5 points", "Mob has no named sizes"),
        ("amend Horde\n  size Troop: 5 points", "Horde has no named sizes"),
        ("unit Lord in Troops\n  may take Ogres", "may take one of Ogres"),
        ("table of units with sizes Horde\n  | name | Horde |\n  | Mob | |", "Mob has no size"),
    ],
)
def test_a_mistake_is_explained(lines, words):
    [problem] = resolved(BOOK + lines).problems
    assert words in f"{problem.message} {problem.hint}"


@pytest.mark.parametrize("number", [1, 2, 3, 6, 10, 12])
@pytest.mark.parametrize("name", ["ogres regiment", "shield wall troop"])
def test_several_units_are_written_so_that_they_are_not_taken_for_models(name, number):
    book = checker(BOOK)
    army = book.engine.army.compiled
    item = RosterItem(army.names[name][0], None, number)
    text = RosterWriter(book.reader.matcher, book.reader.stages.needs).counted(item, army)
    assert len(book.check(text, 9000).army.children) == number


@pytest.mark.parametrize(
    "roster", ["Ogres Horde: Pike\nScouts", "Ogres Horde\n3 Ogres", "Shields Horde\n6 Ogres"]
)
def test_the_solver_agrees_about_models_and_limits(roster):
    book = checker(BOOK + 'amend Ogres\n  limit 1\nrule "Few": army at most 45 models')
    outcome = book.check(roster, 1000)
    expected = (True, outcome.costs["points"]) if outcome.verdict == "legal" else (False, None)
    assert as_modelled(book.ruleset, roster, 1000) == expected


def test_fill_and_fix_write_as_many_units_as_a_size_has_models():
    book = checker(BOOK + "ban Shield Wall, Scouts, Horde, Pike")
    filled = fill(book.ruleset, "", 360, control=AMPLE_TIME).text
    assert book.check(filled, 360).costs["points"] == 360
    fixed = fix(book.ruleset, "4 Ogres Regiment", 360, AMPLE_TIME).text
    assert book.check(fixed, 360).costs["points"] == 360


def test_the_army_book_has_one_entry_for_all_sizes():
    [troops] = [each for each in army_book(checker(BOOK).ruleset).chapters if each.title == "Troops"]
    shield_wall, _, ogres = troops.sections[0].entries
    assert shield_wall.name == "Shield Wall"
    assert [(line.name, line.text) for line in ogres.lines[:2]] == [
        ("Regiment (3 models)", "120 pts."),
        ("Horde (6 models)", "200 pts. May take Drum."),
    ]


def test_sizes_are_the_same_when_the_rulebook_comes_from_the_cache(orbat_command, tmp_path):
    (tmp_path / "sizes.orbat").write_text(BOOK + 'rule "Few": army at most 45 models', "utf-8")
    (tmp_path / "a.roster").write_text("Points: 900\n40 Shield Wall\nOgres (Horde)", "utf-8")
    arguments = ("check", tmp_path / "a.roster", "-r", tmp_path / "sizes.orbat")
    first, again = orbat_command(*arguments), orbat_command(*arguments)
    assert "46 models" in first.stdout
    assert again.stdout == first.stdout


def test_a_size_that_the_unit_lacks_is_told_with_those_that_it_has():
    messages = [each.message for each in checked("Ogres (Troop)").findings]
    assert any(each.startswith("Ogres comes as Regiment or Horde.") for each in messages), messages


LEGION = """kind Legion
amend Ogres
  limit 1
  size Legion (12): 380 points, Attacks 36
    may take Gong
    item Gong
      cost 5 points
"""


@pytest.mark.parametrize(
    ("line", "points"), [("Ogres Legion: Pike, Gong", 397), ("12 Ogres", 380), ("Legion of Ogres", 380)]
)
def test_amend_adds_a_size(line, points):
    outcome = checked(line, LEGION)
    assert (outcome.verdict, outcome.costs["points"]) == ("legal", points)


def test_an_added_size_is_one_of_its_unit():
    book = checker(BOOK, f'variant "Club"\n{LEGION}')
    assert book.check("Ogres Legion\nOgres Horde", 9000).verdict == "illegal"
    assert not as_modelled(book.ruleset, "Ogres Legion\nOgres Horde", 9000)[0]
    sections = (each for chapter in army_book(book.ruleset).chapters for each in chapter.sections)
    [ogres] = [entry for section in sections for entry in section.entries if entry.name == "Ogres"]
    assert "Legion (12 models)" in [line.name for line in ogres.lines]


def test_an_added_size_joins_only_the_books_that_have_the_unit():
    host = 'rulebook "Host"\nforce Allies\n  from "sizes": Troops'
    book = checker(host, f'variant "Club" of "book", "sizes"\n{LEGION}', sizes=BOOK)
    assert book.check("Allies\n  Ogres Legion", 9000).verdict == "legal"
    assert "Ogres Legion" not in [each.name for each in book.ruleset.main.entries]
