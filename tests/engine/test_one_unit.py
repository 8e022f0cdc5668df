"""`is one unit` makes the entries of a kind copies of each other."""

import pytest

import orbat
from support.books import resolved
from support.solver import as_modelled

BOOK = """\
rulebook "Mobs"
category Core, Special
kind Any Mob
  is one unit
  cost 10 points
unit Mob is Any Mob in Special
unit Core Mob is Any Mob in Core
unit Archers in Core
rule "Two of a unit": each unit in army: copies of unit ≤ 2
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "mobs.orbat").write_text(text, "utf-8")
        return orbat.load(tmp_path / "mobs.orbat")

    return load


@pytest.mark.parametrize(
    ("roster", "verdict"),
    [("Mob\nCore Mob\nArchers\nArchers", "legal"), ("Mob\nMob\nCore Mob", "illegal")],
)
def test_copies_are_counted_across_the_entries(load, roster, verdict):
    assert load(BOOK).check(roster).verdict == verdict
    assert bool(as_modelled(resolved(BOOK).ruleset, roster)[0]) == (verdict == "legal")


def test_an_ordinary_kind_makes_no_copies(load):
    assert load(BOOK.replace("  is one unit\n", "")).check("Mob\nMob\nCore Mob").verdict == "legal"


@pytest.mark.parametrize("line", ["unit Ogre\n  is one unit\n", "kind Ogre\n  is one unit when Mob ≥ 1\n"])
def test_it_stands_only_in_a_kind_and_has_no_condition(load, line):
    with pytest.raises(orbat.RulebookError, match="`is one unit` cannot"):
        load(BOOK + line)
