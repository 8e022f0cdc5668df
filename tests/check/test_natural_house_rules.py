"""A house rule that is written the way it is said either binds, or leaves the roster undecided."""

import pytest

from orbat.tools.solve.fix import fix
from support.books import checker, resolved
from support.solver import AMPLE_TIME

BOOK = """rulebook "Home"
category Core, Rare, Monsters, Allies
stat Ld
rule "Rare": Rare at most 100 points
rule "Steady": least Ld in army at least 6 when army has stat Ld
kind Monster in Monsters
unit Wyrm, Ogre is Monster
  cost 50 points
unit Lord in Core
  cost 50 points
  may take Wyrm
unit Guard in Core
  cost 10 points per model
unit Levy in Core
  cost 5 points per model
  profile Ld 7
  set Ld: 8
unit Mob in Core
  profile Ld 7
  may take Flag, Curse
item Flag
  set Ld of parent: 9
item Curse
  cost -5 points
force Friends in Allies
  may take any number of Ogre
army
  may take any number of Guard, Guard as Core, Scout as Core
kind Exotic in Rare
unit Scout
  cost 10 points per model
"""


def variant(lines):
    return f'variant "Club" of "book"\n{lines}\n'


def checked(lines, roster):
    return checker(BOOK, variant(lines)).check(f"Points: 1000\n{roster}")


@pytest.mark.parametrize(
    ("lines", "roster", "exception"),
    [
        ("amend Guard\n  in Rare", "11 Guard as Core", "`Guard as Core`"),
        ("amend Guard\n  in Rare when unit at least 11 models", "11 Guard as Core", "`Guard as Core`"),
        ("amend Scout\n  charged to Rare", "11 Scout as Core", "`Scout as Core`"),
        ("amend Scout\n  is Exotic", "11 Scout as Core", "`Scout as Core`"),
        ("amend Levy\n  profile Ld 5", "10 Levy", "`set Ld: 8`"),
    ],
)
def test_an_offers_category_and_an_entrys_own_stat_are_exceptions(lines, roster, exception):
    answers = ("", "\n  keep exceptions", "\n  no exceptions")
    assert [checked(lines + each, roster).verdict for each in answers] == ["undecided", "legal", "illegal"]
    assert exception in checked(lines, roster).findings[0].message


@pytest.mark.parametrize(
    ("lines", "roster"),
    [
        ("amend Guard\n  in Rare", "10 Guard as Core"),
        ("amend Guard\n  in Rare\narmy\n  may take Guard as Core", "11 Guard as Core"),
        ("amend Guard\n  in Rare when unit at least 12 models", "11 Guard as Core"),
        ("amend Scout\n  in Rare when unit at least 12 models\n  no exceptions", "11 Scout as Core"),
        ("Guard unlocks 1 Monsters", "Lord: Wyrm\n5 Guard"),
        ("Guard unlocks 1 Monsters\nLevy unlocks 1 Monsters", "Lord: Wyrm\nLord: Wyrm\n5 Guard\n5 Levy"),
        ("amend Levy\n  profile Ld 6", "10 Levy"),
        ("amend Mob\n  profile Ld 5", "Mob: Flag"),
        ("amend Curse\n  cost -10 points", "Lord\nMob: Curse"),
        ('rule "R": Monsters at most 50 points', "Lord: Wyrm\nOgre"),
        ('rule "R": Monsters at most 1 unit', "Lord: Wyrm"),
    ],
)
def test_nothing_is_asked_where_the_answer_is_clear(lines, roster):
    outcome = checked(lines, roster)
    assert (outcome.verdict, outcome.findings) == ("legal", ())


@pytest.mark.parametrize("line", ["in Rare", "in Rare when unit at least 11 models"])
def test_the_solver_follows_a_category_that_allows_no_exceptions(line):
    rules = checker(BOOK, variant(f"amend Guard\n  {line}\n  no exceptions")).ruleset
    assert "10 Guard" in fix(rules, "Points: 1000\n11 Guard as Core\n", control=AMPLE_TIME).text


@pytest.mark.parametrize(
    ("line", "written", "strict", "lenient", "roster"),
    [
        ('rule "R": {} at most 1 unit', "Monsters", "Monster", "own Monsters", "Lord: Wyrm\nOgre"),
        ('rule "R": {} at most 1 unit', "Monsters", "Monster", "own Monsters", "Ogre\nFriends: Ogre"),
        ('rule "R": army has no {}', "Monsters", "Monster", "own Monsters", "Lord: Wyrm"),
        (
            'rule "R": each unit in {}: unit at most 1%',
            "Monsters",
            "Monster",
            "own Monsters",
            "Friends: Ogre",
        ),
        ("Guard unlocks 1 {}", "Monsters", "Monster", "own Monsters", "Lord: Wyrm"),
        ("Guard unlocks 1 {}", "Monsters", "Monster", "own Monsters", "Lord: Wyrm\nOgre\n5 Guard"),
        ("amend Guard\n  limit {}", "20", "20 models", "20 units", "21 Guard"),
        (
            'rule "R": Lord at most 20 points\namend Lord\n  cost {}',
            "-20 points",
            "usual - 20 points",
            "0 points - 20 points",
            "Lord",
        ),
    ],
)
def test_a_line_with_two_meanings_gets_a_line_for_each(line, written, strict, lenient, roster):
    doubtful, *settled = (checked(line.format(each), roster) for each in (written, strict, lenient))
    assert [each.verdict for each in (doubtful, *settled)] == ["undecided", "illegal", "legal"]
    assert all(f"`{each}`" in doubtful.findings[0].message for each in (strict, lenient))


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        ("amend each Monsters\n  limit 1", "the kind Monster?"),
        ("amend Core\n  limit 1", "`each unit in Core:`"),
        ("kind Elite in Rare\namend Ogre\n  is Elite", "under `amend Ogre`"),
        ("ban Wyrm in Lord", "`may not take Wyrm` under `amend Lord`"),
    ],
)
def test_a_change_in_the_wrong_form_gets_the_right_one(lines, hint):
    [problem] = resolved(BOOK, variant(lines)).problems
    assert hint in problem.hint


def test_an_unlock_for_a_category_is_in_doubt_in_an_army_of_a_team():
    team = 'rulebook "Team"\nforce Member\n  from "home" whole'
    book = checker(team, 'variant "Club" of "book", "home"\nGuard unlocks 1 Monsters', home=BOOK)
    rosters = ("Member\n  Lord: Wyrm", "Member\n  Lord: Wyrm\n  5 Guard")
    assert [book.check(f"Points: 1000\n{each}").verdict for each in rosters] == ["undecided", "legal"]


def test_fix_gives_a_ridden_monster_its_slot():
    book = checker(BOOK, variant("Guard unlocks 1 Monsters"))
    answer = fix(book.ruleset, "Points: 1000\nLord: Wyrm\n", control=AMPLE_TIME)
    assert book.check(answer.text).verdict == "legal"
