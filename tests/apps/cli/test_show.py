"""`orbat show`, for a game, a rulebook and a unit."""

import re

import pytest

from orbat.check.checker import Checker
from orbat.exchange.importing.battlescribe.conversion import convert
from orbat.menus.samples import Samples
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.import_output import write_files
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import (
    catalogue,
    condition,
    entry,
    group,
    hide,
    maximum,
    minimum,
    modifier,
    unit,
    write_data,
)
from support.paths import SHARED


@pytest.fixture
def show(orbat_command):
    def run(*arguments, status=0):
        done = orbat_command("show", *arguments, env={"COLUMNS": "200"})
        assert done.returncode == status, done.stdout + done.stderr
        return re.sub(" +", " ", done.stdout + done.stderr)

    return run


@pytest.fixture
def game(tmp_path):
    lance = entry("Lance", maximum(1), hide(condition("lessThan", 1, "parent", "Horse")), points=4)
    weapons = group("Weapon", minimum(1), maximum(1), entry("Axe", points=3), entry("Club", points=1))
    lord = unit("Lord", weapons, lance, entry("Horse", maximum(1), points=12), points=50)
    larger = modifier("set", "pts", 150, condition("atLeast", 6, "Guard", "Guardsman"))
    guard = unit("Guard", entry("Guardsman", minimum(5), maximum(10), type="model"), larger, points=80)
    levy = unit("Levy", entry("Levyman", minimum(10), type="model", points=5))
    books = (
        catalogue(lord, guard, levy, unit("Levy Archers", points=7)),
        catalogue(unit("Raider"), id="south"),
    )
    write_files(tmp_path / "game", convert([write_data(tmp_path / "data", *books)]).files, False)


def test_a_game_has_its_rulebooks(game, show):
    assert "game has 2 rulebooks.\n game/north North\n game/south South\n" in show("game")


def test_a_rulebook_has_its_units_at_their_smallest(game, show):
    assert (
        "Core\n Guard 5 models 80 pts\n Levy 10 models 50 pts\n Levy Archers 7 pts\n Lord 51 pts\n"
        in show("game/north")
    )


def test_a_space_may_stand_for_the_slash(game, show):
    assert show("game", "North") == show("game/north")
    assert show("game", "north", "levy", "archers") == show("game/north", "Levy Archers")


def test_a_unit_has_its_options_and_a_line(game, show):
    said = show("game", "lord")
    assert "Lord (Core): 51 pts" in said
    assert re.search(r"ust take one\)?\n \* Club: 1 pt\n Axe: 3 pts\n", said)
    assert "in other armies\n Lance: 4 pts\n" in said
    assert said.endswith("To paste into a roster\nLord: Club\n")


def test_a_line_of_a_roster_shows_what_that_unit_may_take(game, show):
    said = show("game", "Lord: Axe, Horse")
    assert "Lord (Core): 65 pts" in said
    assert "Lance: 4 pts" in said
    assert "other armies" not in said


def test_a_price_that_rises_in_steps_is_given(game, show):
    assert "80 pts for 5 models\nFrom 6 models: 150 pts.\n" in show("game/north", "guard")


def test_a_bundled_unit_has_its_profile(show):
    said = show("nippon", "samurai")
    assert "Price: 9.5 points per model" in said
    assert " M WS BS S T W I A Ld\nSamurai 4 4 4 4 3 1 4 1 9\n" in said
    assert "Spear: 1 pt a model" in said
    assert said.endswith("\n5 Samurai\n")


def test_an_ally_is_listed_and_written_under_its_force(show):
    assert "Regiments, in Dwarf Allies\n Dwarf Warriors 5 models 50 pts" in show("nippon")
    assert show("nippon", "ironbreakers").endswith("\nDwarf Allies\n 5 Ironbreakers\n")


def test_house_rules_are_laid_over_it(show, tmp_path):
    (tmp_path / "club.orbat").write_text(
        'variant "Club" of "nippon"\namend Cannon\n  cost 7 points\nban Oni\n'
    )
    said = show("nippon", "--with", "club", "--all")
    assert " Cannon 7 pts" in said
    assert "Oni" not in said


def test_part_of_a_name_finds_what_has_it(game, show):
    assert "Levy Archers (Core)" in show("game/north", "arch")
    assert "2 names in North fit lev." in show("game/north", "lev")


def test_an_unknown_name_is_explained(game, show):
    assert "Did you mean Samurai?" in show("nippon", "Samuria", status=2)
    assert "No rulebook of game has a unit called Ogre" in show("game", "Ogre", status=2)
    assert "orbat get" in show("nowhere", status=2)


def assert_each_line_reads_back(book):
    checker = Checker(load_ruleset([Reference(book)]))
    samples = Samples(checker)
    assert len(samples.listings) > 10
    for listing in (each for each in samples.listings if each.usual):
        sample = samples.smallest(listing)
        outcome = checker.check("\n".join(samples.lines(sample)))
        assert outcome.verdict != "undecided", listing.option.name
        [pick] = [each for each in outcome.army.inside if each.option.entry is listing.option.entry][:1]
        assert sample.tree.costs([pick]) == sample.tree.costs(sample.node.picks[:1]), listing.option.name


def test_each_line_of_a_bundled_book_reads_back_as_its_unit():
    assert_each_line_reads_back("nippon")


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
def test_each_line_of_a_real_game_reads_back_as_its_unit(tmp_path):
    done = convert([SHARED / "battlescribe/old-world.zip"])
    write_files(tmp_path, done.files, False)
    for book in ("the-empire-of-man", "skaven", "orc-and-goblin-tribes"):
        assert_each_line_reads_back(str(tmp_path / book))
