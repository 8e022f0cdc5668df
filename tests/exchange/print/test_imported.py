"""The army book and the roster sheet of a game that came from BattleScribe."""

import json

import pytest

from orbat.exchange.importing.battlescribe import conversion
from orbat.exchange.print.army_book import army_book
from orbat.exchange.print.forum import as_text
from orbat.exchange.print.profiles import NamedText
from orbat.exchange.print.roster_sheet import roster_sheet
from orbat.workspace import import_output
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.check_files import FileChecker
from orbat.workspace.lookup import Reference
from support.paths import SHARED, needs_shared
from support.printed_pages import says, words_of

FEAR = "An enemy that it charges must test its nerve, and if it fails it strikes last in that round."
# In the shapes that the importer writes.
BOOK = f"""
rulebook "Hills"
category "Core (category)"
stat M, S, T, Range, Type
kind Fear
  note "Fear: {FEAR}"
kind "Allowed Clubs (group)"
  may take one of Left, Right
kind Left
  item Club is Left
    cost 1 point
kind Right
  item Club is Right
    cost 2 points
army
  may not take "Core (category)"
force Standard
  may take any number of "Core (category)"
unit Ogres is Fear, "Allowed Clubs (group)" in "Core (category)"
  rule "Ogres maximum": Ogres in parent ≤ 1
  must take at least 3 of Ogre
  note "Ward: 5+"
model Ogre
  cost 30 points
  note "Ogre: M 6; S 4; T 5; Eats anything; even rocks."
unit Trolls is Fear in "Core (category)"
  cost 50 points
  note "Ward: 4+"
  note "Rock: Range 8; S 5; T 1; Type Thrown, Heavy, Slow, One use only, Very blunt"
  note "Fist: Range 1; S 4; T 1; Type Melee"
"""
ROSTER = "Points: 200\nStandard\n  Ogres: 3 Ogre, Club in Right\n  Trolls\n"


@pytest.fixture
def game(tmp_path):
    folder = tmp_path / "game"
    (folder / "battlescribe").mkdir(parents=True)
    (folder / "hills.orbat").write_text(BOOK, "utf-8")
    volume = {"id": "1", "title": "Hills", "revision": "1", "game": "0", "file": "hills", "uses": []}
    index = {"volumes": [volume | {"playable": True}], "currencies": {}}
    (folder / "battlescribe/index.json").write_text(json.dumps(index))
    return folder


def checked(folder, text):
    (folder.parent / "army.txt").write_text(text, "utf-8")
    return FileChecker(str(folder), (), None).check(str(folder.parent / "army.txt")).outcome


def test_the_book_has_profiles_a_glossary_and_no_bookkeeping(game):
    book = army_book(load_ruleset([Reference(str(game / "hills"))]))
    chapters = {chapter.title: chapter.sections for chapter in book.chapters}
    assert list(chapters) == ["Forces", "Equipment", "Core", "Special rules"]
    assert chapters["Special rules"][0].texts == (NamedText("Fear", FEAR),)
    ogres, trolls = chapters["Core"][0].entries
    assert (ogres.price, ogres.kinds) == ("30 pts per model", "")
    assert [table.rows for table in ogres.profile.tables] == [(("Ogre", "6", "4", "5"),)]
    assert [(line.name, line.text) for line in ogres.lines[-2:]] == [
        ("", "There must be at most 1 Ogres in its force."),
        ("Special rules", "Fear."),
    ]
    assert trolls.profile.tables[0].rows == (
        ("Rock", "8", "5", "1", "Thrown, Heavy, Slow, One use only, Very blunt"),
        ("Fist", "1", "4", "1", "Melee"),
    )
    for kind in ("html", "pdf"):
        words = words_of("book", book, kind)
        assert all(
            says(words, each) for each in (FEAR, "Eats anything; even rocks.", "Very blunt", "Ward: 4+")
        )


def test_an_authors_notes_and_kinds_are_printed_as_written(game):
    (game / "battlescribe/index.json").unlink()
    words = words_of("book", army_book(load_ruleset([Reference(str(game / "hills"))])), "html")
    assert all(says(words, each) for each in ("Ogre: M 6; S 4", "Allowed Clubs (group)", "Ogres maximum"))


def test_the_sheet_lists_a_lone_forces_units_by_category(game):
    sheet = roster_sheet(checked(game, ROSTER))
    assert [(group.title, [card.name for card in group.cards]) for group in sheet.groups] == [
        ("", ["Standard"]),
        ("Core", ["Ogres", "Trolls"]),
    ]
    ogres, trolls = sheet.groups[1].cards
    assert NamedText("Fear", FEAR) in sheet.notes
    assert NamedText("Rules", "Fear") in trolls.figures
    assert NamedText("Ward", "5+") in ogres.profile.remarks
    assert NamedText("Ward", "4+") in trolls.profile.remarks


def test_text_tells_namesakes_apart_and_prices_each_unit(game):
    text = as_text(checked(game, ROSTER))
    assert "\n  Ogres: 3 Ogre, Club in Right [92 pts]\n" in text
    again = checked(game, text)
    assert (again.verdict, again.costs["points"], again.findings) == ("legal", 142, ())


def test_a_folder_stands_for_its_only_book(orbat_command, game):
    assert orbat_command("print", "-r", game, "-o", "book.html").returncode == 0
    index = json.loads((game / "battlescribe/index.json").read_text())
    index["volumes"].append(index["volumes"][0] | {"file": "dales"})
    (game / "battlescribe/index.json").write_text(json.dumps(index))
    done = orbat_command("print", "-r", game, "-o", "book.html")
    assert (done.returncode, "dales" in done.stderr) == (2, True)


def imported(data, folder):
    import_output.write_files(folder, conversion.convert([data]).files, False)
    return folder


@pytest.mark.slow
@needs_shared
def test_a_real_book_has_its_profiles_and_each_rule_once(tmp_path):
    folder = imported(SHARED / "battlescribe/armies-project-nippon.zip", tmp_path / "game")
    book = army_book(load_ruleset([Reference(str(folder / "nippon"))]))
    chapters = {chapter.title: chapter.sections[0] for chapter in book.chapters}
    assert all(entry.profile.tables for entry in chapters["Core"].entries)
    longest = max((text.text for text in chapters["Special rules"].texts), key=len)
    assert words_of("book", book, "html").count(longest) == 1


@pytest.mark.slow
@needs_shared
def test_real_rosters_read_back_as_text(tmp_path):
    cases = SHARED / "cases/real-rosters/whfb6-93bb153"
    folder = imported(cases / "data", tmp_path / "game")
    rosters = sorted(cases.glob("*.ros"))
    assert rosters
    for roster in rosters:
        saved = FileChecker(str(folder), (), None).check(str(roster))
        again = checked(folder, as_text(saved.outcome, str(tmp_path)))
        assert (again.verdict, again.costs) == (saved.outcome.verdict, saved.outcome.costs)
        assert not any(each.quote for each in roster_sheet(saved.outcome, saved.text).findings)
