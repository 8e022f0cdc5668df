"""An exception may also hide what a house rule does through a `define`, a kind or an offer's price."""

import pytest

from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.tools.solve.fix import fix
from support.books import checker, resolved
from support.solver import AMPLE_TIME

BOOK = """rulebook "Home"
category Core, Rare
setting Grand: no
stat W
define Max: 2
define Cap: Max
define Extra: 3
define Least: 5 models
define Base: 5 points
define Fee: 5 points
define Allowance: 20 points
define Needed: 0
define Few(n): count of copies of this ≤ n
define Big: Grand
define Arms: Drum
kind Slow, Relic, Horde, Company
item Drum
item Shield
item Flag
  cost Fee
item Horn
  cost 4 points
item Barding
  cost 2 points
item Horse
item Crown is Relic
  cost 30 points
kind Troop is Slow in Core
  cost Base per model
  limit Cap
  may take Flag, Drum
  may take Horn at Fee
  rule "Size": unit ≥ Least
  rule "Few": Few(3)
  rule "Arms": Arms ≤ 1
unit Levy is Troop
unit Scouts is Troop
  cost 5 points per model
  limit 4
  has Shield
  is not Slow
  may take Flag at 1 point, Horn at 1 point
  replace rule "Size": unit ≥ 3 models
  drop rule "Few"
  drop rule "Arms"
  rule "Shielded": unit has Shield when unit has Drum
unit Guard is Troop
  cost Base - 1 point per model
  limit Max + 1
kind Elite is Troop
  limit usual + Extra
  has Shield
unit Veterans is Elite
  limit 3
kind Hero in Core
  may take up to (Allowance) of Relic
  must take at least (Needed) of Drum
unit Lord is Hero
  replace may take up to 50 points of Relic
  may not take Drum
  may take Whistle
  may take Horse
    may take Barding at 1 point
unit Duke is Hero
  limit 2
kind Beast in Core
  limit 1
  limit 3 when Big
unit Bear is Beast
unit Wolf is Beast
  limit 3
kind Swarm
  limit 5 when Grand
kind Vermin in Core
  limit 2
unit Rat is Vermin, Swarm
unit Bat is Vermin
kind Mob in Core
  cost Base per model
  cost 3 points per model when unit ≥ 10 models
unit Peasants is Mob
kind Sponsored
  each costs 1 point when Grand
unit Ogre is Sponsored in Core
  cost 30 points
kind Foot in Core
  limit Max
unit Pikes is Foot
  size Company (10): 50 points
  size Horde (20): 90 points
    limit 3
kind Detachment
  set points limit: 100
force Vanguard is Detachment
  set points limit: 200
  from "other" whole
kind Staff in Core
  limit Needed to 3
unit Clerk is Staff
  limit 2
kind Vital
  limit 1 to 2
kind Scarce
  limit 1
kind Costly
  cost 9 points per model
kind Dearer
  cost usual + 1 point per model
kind Gilded
  cost 9 points
kind Exotic in Rare
kind Large
  replace rule "Size": unit ≥ 10 models
kind Sluggish is Slow
kind Unarmed
  may not take Horn
kind Bare
  has no Shield
kind Fickle
  cost 4 points
item Whistle is Fickle
  cost if Grand then 1 point else usual
kind Plenty
  limit 9
unit Dragon is Scarce in Core
unit Goblin is Plenty in Core
unit Giant is Large, Unarmed, Bare, Elite
rule "Rare": Rare ≤ 10 points
"""
OTHER = 'rulebook "Other"\ncategory Monsters\nunit Troll in Monsters\n  cost 60 points'
TWO_SCOUTS = "5 Scouts\n5 Scouts"
# A house rule, a roster that only an exception keeps from it, and the result with no exceptions.
HIDDEN = [
    ("replace define Cap: 1", TWO_SCOUTS, ("illegal", 50)),
    ("replace define Max: 1", TWO_SCOUTS, ("illegal", 50)),
    ("replace define Max: usual - 1", TWO_SCOUTS, ("illegal", 50)),
    ("replace define Max: 1", "Pikes Horde\nPikes Horde", ("illegal", 180)),
    ("replace define Extra: 0", "5 Veterans\n" * 3, ("illegal", 75)),
    ("replace define Least: 10 models", "3 Scouts", ("illegal", 15)),
    ("replace define Few(n): usual and count of copies of this ≤ 1", TWO_SCOUTS, ("illegal", 50)),
    ("replace define Arms: (Drum, Flag)", "5 Scouts: Drum, Flag", ("illegal", 26)),
    ("replace define Base: 7 points", "5 Scouts", ("legal", 35)),
    ("replace define Base: 7 points", "10 Peasants", ("legal", 70)),
    ("replace define Fee: 9 points", "5 Scouts: Flag", ("legal", 34)),
    ("replace define Fee: 9 points", "5 Scouts: Horn", ("legal", 34)),
    ("replace define Allowance: 10 points", "Lord: Crown", ("illegal", 30)),
    ("replace define Needed: 1", "Lord\nClerk", ("illegal", 0)),
    ("replace define Needed: 1", "Ogre", ("illegal", 30)),
    ("amend Clerk\n  is Vital", "Ogre", ("illegal", 30)),
    ("replace define Big: no", "Grand: yes\n2 Wolf", ("illegal", 0)),
    ("amend Vermin\n  limit 1", "Grand: yes\n2 Rat", ("illegal", 0)),
    ("amend Ogre\n  cost 40 points", "Grand: yes\nOgre", ("legal", 40)),
    ("amend Sponsored\n  each costs 40 points", "Grand: yes\nOgre", ("legal", 40)),
    ("amend Horse\n  may take Barding at 9 points", "Lord\n  Horse: Barding", ("legal", 9)),
    ("amend Detachment\n  set points limit: 50", "Vanguard\n  Troll", ("illegal", 60)),
    ("amend Fickle\n  cost 9 points", "Grand: yes\nLord: Whistle", ("legal", 9)),
    ("amend Scouts\n  is Bare", "5 Scouts: Drum", ("illegal", 25)),
    ("amend Scouts\n  is Scarce", TWO_SCOUTS, ("illegal", 50)),
    ("amend Scouts\n  is Costly", "5 Scouts", ("legal", 45)),
    ("amend Scouts\n  is Dearer", "5 Scouts", ("legal", 30)),
    ("amend Horn\n  is Gilded", "5 Scouts: Horn", ("legal", 34)),
    ("amend Ogre\n  is Exotic", "Ogre", ("illegal", 30)),
    ("amend Scouts\n  is Large", "5 Scouts", ("illegal", 25)),
    ("amend Scouts\n  is Unarmed", "5 Scouts: Horn", ("illegal", 29)),
    ("ban Slow\namend Scouts\n  is Sluggish", "5 Scouts", ("illegal", 25)),
    ("amend Hero\n  is Scarce", "2 Duke", ("illegal", 0)),
    ("amend each Hero\n  is Scarce", "2 Duke", ("illegal", 0)),
    ("amend Pikes Horde\n  is Scarce", "Pikes Horde\nPikes Horde", ("illegal", 180)),
    ("kind Ration is Scarce\namend Scouts\n  is Ration", TWO_SCOUTS, ("illegal", 50)),
    ("kind Quiet\n  may not take Horn\namend Scouts\n  is Quiet", "5 Scouts: Horn", ("illegal", 29)),
]


def under(*changes):
    return checker(BOOK, *(f'variant "V"\n{change}' for change in changes), other=OTHER)


def result(book, roster):
    outcome = book.check(f"Points: 500\n{roster}")
    return outcome.verdict, outcome.costs["points"]


@pytest.mark.parametrize(("change", "roster", "overruled"), HIDDEN)
def test_the_variant_has_to_say(change, roster, overruled):
    outcome = under(change).check(f"Points: 500\n{roster}")
    assert {each.code for each in outcome.findings if each.severity == "error"} == {"exception"}
    assert outcome.verdict == "undecided"
    assert result(under(f"{change}\n  no exceptions"), roster) == overruled
    assert result(under(f"no exceptions\n{change}"), roster) == overruled
    assert result(under(f"{change}\n  keep exceptions"), roster) == result(under(), roster)
    assert result(under(f"keep exceptions\n{change}"), roster) == result(under(), roster)


@pytest.mark.parametrize(
    ("changes", "roster"),
    [
        (["replace define Max: 1"], "5 Scouts"),
        (["replace define Max: 3"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["replace define Max: usual + 1"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["replace define Max: 1", "replace define Max: 2"], f"{TWO_SCOUTS}\n5 Scouts"),
        (["replace define Max: 1\namend Scouts\n  limit 2"], TWO_SCOUTS),
        (["no exceptions\nreplace define Max: 1\namend Scouts\n  limit 2"], TWO_SCOUTS),
        (["no exceptions\nreplace define Max: 1"], "5 Guard\n5 Guard"),
        (["amend Troop\n  limit 2", "replace define Max: 1"], TWO_SCOUTS),
        (["replace define Least: 4 models"], "3 Scouts"),
        (["replace define Least: usual - 1 model"], "3 Scouts"),
        (["replace define Few(n): usual or Grand"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["replace define Base: 4 points"], "5 Scouts"),
        (["replace define Allowance: 25 points"], "Lord: Crown"),
        (["replace define Fee: 1 point"], "5 Scouts: Flag, Horn"),
        (["amend Scouts\n  is Plenty"], TWO_SCOUTS),
        (["amend Scouts\n  is Scarce"], "5 Scouts"),
        (["amend Scouts\n  is Scarce\n  limit 2"], TWO_SCOUTS),
        (["amend Veterans\n  is Troop"], "5 Veterans\n" * 3),
        (["amend Vermin\n  limit 3"], "Grand: yes\n5 Rat"),
    ],
)
def test_nothing_is_asked_unless_it_matters(changes, roster):
    assert result(under(*changes), roster) == result(under(), roster)
    assert result(under(), roster)[0] == "legal"


def test_a_clause_that_uses_the_define_is_no_exception_to_it():
    assert result(under("replace define Base: 7 points"), "5 Guard") == ("legal", 30)
    assert result(under("replace define Max: 1"), "5 Guard\n5 Guard\n5 Guard")[0] == "illegal"


def test_a_special_case_that_a_house_rule_overrides_is_no_mistake_of_the_book():
    assert result(under("amend Mob\n  cost 7 points per model"), "10 Peasants") == ("legal", 70)


def test_a_new_entry_is_no_exception_to_the_kinds_that_it_is_declared_with():
    book = under("no exceptions\nunit Militia is Troop\n  limit 3")
    assert result(book, "5 Militia\n" * 3)[0] == "legal"


@pytest.mark.parametrize(
    ("changes", "roster"),
    [
        (["replace define Max: 9", "replace define Max: 3"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["amend Troop\n  limit Extra", "replace define Extra: 1"], TWO_SCOUTS),
        (["replace define Max: 1\namend Troop\n  limit 1"], TWO_SCOUTS),
        (['replace define Least: 9 models\nreplace rule "Size": unit ≥ Least'], "3 Scouts"),
        (["keep exceptions\namend Scarce\n  limit 1", "amend Scouts\n  is Scarce"], TWO_SCOUTS),
        (["amend Scouts\n  is Plenty\n  keep exceptions", "amend Plenty\n  limit 1"], TWO_SCOUTS),
        (["replace define Fee: 1 point\namend Horn\n  cost 9 points"], "5 Levy: Horn"),
    ],
)
def test_house_rules_that_work_together_are_asked_about(changes, roster):
    assert result(under(*changes), roster)[0] == "undecided"


@pytest.mark.parametrize(
    ("change", "through"),
    [("replace define Max: 1", "`limit Cap`"), ("amend Scouts\n  is Scarce", "`limit 1`")],
)
def test_the_finding_names_the_house_rule_and_both_lines_of_the_book(change, through):
    (finding,) = under(change).check(f"Points: 500\n{TWO_SCOUTS}").findings
    assert finding.source.where == "variant1.orbat:2"
    for words in (f"`{change.splitlines()[0]}` works through {through}", "`limit 4`", "has 2 Scouts"):
        assert words in finding.message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("define Own: 1\n  no exceptions", "takes no block"),
        ("replace define Max: 1\n  limit 1", "takes no block"),
        ("replace define Max: 1\n  no exceptions\n  keep exceptions", "disagree"),
    ],
)
def test_a_misplaced_line_is_refused(lines, words):
    (problem,) = resolved(BOOK, f'variant "V"\n{lines}', other=OTHER).problems
    assert words in str(problem)


def test_a_diff_shows_the_exception_that_no_longer_stands():
    change = "replace define Least: 10 models"
    lines = summarise(RulesetDiff(under(change).ruleset, under(f"{change}\n  no exceptions").ruleset))
    assert list(lines) == ["Scouts: rule Size: 3 models → Least"]


@pytest.mark.parametrize(
    ("change", "roster"),
    [
        ("replace define Max: 1", TWO_SCOUTS),
        ("replace define Least: 10 models", "3 Scouts"),
        ("replace define Base: 7 points", "5 Scouts"),
        ("replace define Fee: 9 points", "5 Scouts: Horn"),
        ("replace define Allowance: 10 points", "Lord: Crown"),
        ("amend Clerk\n  is Vital", "Ogre"),
        ("amend Scouts\n  is Scarce", TWO_SCOUTS),
        ("amend Scouts\n  is Large", "5 Scouts"),
        ("amend Scouts\n  is Unarmed", "5 Scouts: Horn"),
        ("amend Horn\n  is Gilded", "5 Scouts: Horn"),
    ],
)
def test_fix_leaves_nothing_in_question(change, roster):
    book = under(change)
    answer = fix(book.ruleset, f"Points: 500\n{roster}\n1 Levy", control=AMPLE_TIME)
    assert book.check(answer.text).verdict == "legal"
