"""An entry collects its `default` clauses in order, for the reader of text rosters."""

import pytest

from support.books import resolved

BOOK = """rulebook "Home"
category Core
item Spear
item Bow
item Sword
kind Regiment in Core
  must take 1 to 3 of Spear, Bow, Sword
  default Spear
unit Levy is Regiment
  default 2 Bow
  default Sword when points limit ≥ 1000 points
"""


def defaults(*texts):
    entry = next(
        each for each in resolved(*texts).ruleset.main.entries.values() if each.symbol.name == "Levy"
    )
    return [(each.entry.name, each.number, bool(each.when)) for each in entry.defaults]


def test_the_nearest_stands_first():
    assert defaults(BOOK) == [("Sword", None, True), ("Bow", 2, False), ("Spear", None, False)]


@pytest.mark.parametrize(
    ("change", "names"),
    [("default Spear", ["Spear", "Sword", "Bow", "Spear"]), ("drop default Bow, Spear", ["Sword"])],
)
def test_a_variant_changes_them(change, names):
    assert [name for name, _, _ in defaults(BOOK, f'variant "V"\namend Levy\n  {change}')] == names


def test_the_word_may_still_be_a_name():
    book = BOOK + '  may take default\n  default default\nitem default\nrule "Few": default ≤ 1\n'
    assert ("default", None, False) in defaults(book)


def test_it_names_an_entry_inside_the_kind_that_is_offered():
    kinds = "kind Marks\n  item Red is Marks\n  item Blue is Marks\nkind Flags\n  item Red is Flags\n"
    assert (
        defaults(BOOK + "  must take one of Marks\n  default Red\n" + kinds).count(("Red", None, False)) == 1
    )


def test_one_that_no_offer_lists_is_left_out():
    assert defaults(BOOK + "  default Horn\nitem Horn\n") == defaults(BOOK)
