"""A ban on a category covers its entries wherever their points go, in checks, menus and the solver."""

import pytest

from orbat.analysis.availability import Availability
from orbat.tools.solve.fix import fix
from support.books import broken, checker

BOOK = """rulebook "Home"
category Heroes, Troops, Monsters, Allies
setting Tame: no
unit Marshal in Heroes
  cost 50 points
  may take Griffon, Wolf
unit Griffon in Monsters
  cost 50 points
unit Wolf in Monsters
  in Troops when Tame
unit Troll in Troops
  is Monsters
unit Levy in Troops
  may take Champion
model Champion
  charged to Heroes
force Band in Allies
  may take Griffon, Troll, Levy
force Hill Allies in Allies
  from "hills": Monsters
army
  may take Griffon as Troops
"""
HILLS = 'rulebook "Hills"\ncategory Monsters\nunit Giant in Monsters'
BANNED = [
    ("Monsters", "Marshal", ": ", "Griffon"),
    ("Monsters", "Band", "\n  ", "Griffon"),
    ("Monsters", "Band", "\n  ", "Troll"),
    ("Monsters", "Hill Allies", "\n  ", "Giant"),
    ("Monsters", "Levy", "\n", "Griffon as Troops"),
    ("Heroes", "Band\n  Levy", ": ", "Champion"),
]


def banning(category):
    return checker(BOOK, f'variant "V"\nban {category}', hills=HILLS)


@pytest.mark.parametrize(("category", "holder", "joint", "name"), BANNED)
def test_it_is_refused_everywhere(category, holder, joint, name):
    book, roster = banning(category), f"Points: 500\n{holder}{joint}{name}"
    outcome = book.check(roster)
    assert broken(outcome) == ["ban"]
    pick = outcome.army.inside[-1]
    assert Availability(pick.parent, book.engine).offers(pick.option) == []
    answer = fix(book.ruleset, roster)
    assert (book.check(answer.text).verdict, answer.proved) == ("legal", True)


def test_a_category_that_depends_on_the_roster_is_covered():
    assert broken(banning("Monsters").check("Points: 500\nMarshal: Wolf")) == ["ban"]


@pytest.mark.parametrize(
    ("ban", "roster"),
    [
        ("Monsters", "Tame: yes\nMarshal: Wolf"),
        ("Heroes", "Band\n  Griffon"),
        ('Monsters from "hills"', "Marshal: Griffon"),
    ],
)
def test_it_covers_nothing_else(ban, roster):
    assert banning(ban).check(f"Points: 500\n{roster}").verdict == "legal"
