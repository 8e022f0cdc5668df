"""Looking outwards from a pick, the top level, and forces with a price."""

import pytest

from support.books import broken, checker

BOOK = """
rulebook "Book"
category Core, Fees
kind Chief
item Lance
unit Knights in Core
  cost 10 points
  may take Lance
unit Levy in Core
  cost 1 point
  may take Lance
"""


@pytest.mark.parametrize("test", ["Knights has this", "count of Knights with this = 1", "Levy has no this"])
def test_a_pick_asks_what_holds_it(test):
    book = checker(f'{BOOK}amend Lance\n  rule "Mounted": {test}\n')
    assert broken(book.check("Knights: Lance\nLevy")) == []
    assert broken(book.check("Knights\nLevy: Lance")) == ["Mounted"]


def test_a_kind_may_depend_on_earlier_picks_of_that_kind():
    book = checker(
        f"{BOOK}amend Levy\n  is Chief when army has no earlier Chief\n  cost 5 when this is Chief\n"
    )
    assert book.check("Levy\nLevy\nLevy").costs["points"] == 7


@pytest.mark.parametrize(("refused", "alone"), [("Core", ["not-offered"]), ("Levy", [])])
def test_the_army_keeps_units_off_the_top_level(refused, alone):
    book = checker(f"{BOOK}force Host\n  may take any number of Core\narmy\n  may not take {refused}\n")
    assert broken(book.check("Host\n  Levy")) == []
    assert broken(book.check("Levy")) == ["not-offered"]
    assert broken(book.check("Knights")) == alone


def test_a_force_is_charged_for_itself_and_leaves_its_units_their_category():
    book = checker(f"{BOOK}force Band\n  cost 50 points\n  charged to Fees\n  may take Levy\n")
    assert book.check("Band\n  Levy").categories == {"Core": 1, "Fees": 50}
