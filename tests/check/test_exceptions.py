"""A stricter house rule that an exception hides leaves a roster undecided, until the variant settles it."""

import pytest

from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from support.books import checker, resolved

BOOK = """rulebook "Home"
category Core, Rare
stat W
kind Slow
kind Heavy is Slow
item Drum
item Flag
  cost 5 points
item Shield
kind Troop in Core
  cost 5 points per model
  limit 2
  profile W 1
  may take Flag
  rule "Size": unit ≥ 5 models
kind Elite is Troop
  replace rule "Size": unit ≥ 2 models
unit Levy is Troop
unit Guard is Elite
  cost usual + 1 point per model
  may take Flag at 1 point
unit Scouts is Troop, Heavy in Core
  cost 5 points per model
  limit 4
  profile W 1
  is not Slow
  has no Shield
  may not take Drum
  replace rule "Size": unit ≥ 3 models
unit Mob is Troop
  drop rule "Size"
amend Scouts
  has Drum
amend Troop
  has Shield
  may take Drum
rule "Rare": Rare ≤ 10 points
rule "Wounds": sum of W in army ≤ 40
"""
TWO_SCOUTS = "5 Scouts\n5 Scouts"
# A house rule, a roster that only an exception keeps from it, and the result with no exceptions.
HIDDEN = [
    ("amend Troop\n  limit 1", TWO_SCOUTS, ("illegal", 50)),
    ("amend Troop\n  limit 2", "5 Scouts\n" * 3, ("illegal", 75)),
    ('replace rule "Size": unit ≥ 5 models', "3 Scouts", ("illegal", 15)),
    ("amend Troop\n  limit usual / 4", TWO_SCOUTS, ("illegal", 50)),
    ("amend Troop\n  limit 1 to 9", "5 Levy\n5 Guard\n5 Mob", ("illegal", 80)),
    ('replace rule "Size": unit ≥ 10 models', "3 Scouts", ("illegal", 15)),
    ('replace rule "Size": unit ≥ 10 models', "9 Guard", ("illegal", 54)),
    ('replace rule "Size": unit ≥ 10 models', "9 Mob", ("illegal", 45)),
    ('replace rule "Size": usual and unit ≤ 8 models', "9 Scouts", ("illegal", 45)),
    ('amend Troop\n  replace rule "Size": unit ≥ 6 models', "5 Scouts", ("illegal", 25)),
    ("amend Troop\n  cost usual + 1 point per model", "5 Scouts", ("legal", 30)),
    ("amend Troop\n  cost 7 points per model", "5 Scouts", ("legal", 35)),
    ("amend Flag\n  cost 9 points", "5 Guard: Flag", ("legal", 39)),
    ("amend Flag\n  cost 0 points", "5 Guard: Flag", ("legal", 30)),
    ("amend Flag\n  cost usual × 2", "5 Guard: Flag", ("legal", 32)),
    ("amend Troop\n  may take Flag at 9 points", "5 Guard: Flag", ("legal", 39)),
    ("amend Troop\n  in Rare", "5 Scouts", ("illegal", 25)),
    ("amend Troop\n  profile W 9", "5 Scouts", ("illegal", 25)),
    ("ban Slow\namend Troop\n  is Slow", "5 Scouts", ("illegal", 25)),
    ("amend Troop\n  must take Drum", "5 Scouts", ("illegal", 25)),
    ('rule "Few": Shield ≤ 4\namend Troop\n  has Shield', "5 Scouts", ("illegal", 25)),
    ("amend Scouts\n  is Dear\nkind Dear\n  limit 1", TWO_SCOUTS, ("illegal", 50)),
]


def under(*changes):
    return checker(BOOK, *(f'variant "V"\n{change}' for change in changes))


def result(book, roster):
    outcome = book.check(f"Points: 500\n{roster}")
    return outcome.verdict, outcome.costs["points"]


@pytest.mark.parametrize(("change", "roster", "overruled"), HIDDEN)
def test_the_variant_has_to_say(change, roster, overruled):
    outcome = under(change).check(f"Points: 500\n{roster}")
    (error,) = (each for each in outcome.findings if each.severity == "error")
    assert (outcome.verdict, error.code) == ("undecided", "exception")
    assert "`no exceptions` or `keep exceptions`" in error.message
    assert result(under(f"{change}\n  no exceptions"), roster) == overruled
    assert result(under(f"no exceptions\n{change}"), roster) == overruled
    assert result(under(f"{change}\n  keep exceptions"), roster) == result(under(), roster)
    assert result(under(f"no exceptions\n{change}\n  keep exceptions"), roster) == result(under(), roster)


@pytest.mark.parametrize(
    ("changes", "roster"),
    [
        (["amend Troop\n  limit 1"], "5 Scouts"),
        (["amend Troop\n  limit 3"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["amend Troop\n  limit usual + 1"], f"{TWO_SCOUTS}\n{TWO_SCOUTS}"),
        (["amend Troop\n  limit 1\namend Scouts\n  limit 2"], TWO_SCOUTS),
        (["no exceptions\namend Troop\n  limit 1\namend Scouts\n  limit 2"], TWO_SCOUTS),
        (["amend Troop\n  limit 1", "amend Troop\n  limit 2"], f"{TWO_SCOUTS}\n5 Scouts"),
        (['replace rule "Size": unit ≥ 4 models'], "3 Scouts"),
        (['replace rule "Size": 4 models ≤ unit'], "3 Scouts"),
        (['replace rule "Size": 5 ≤ unit ≤ 20 models'], "3 Scouts"),
        (['replace rule "Size": usual unless unit has Flag'], "3 Scouts"),
        (['replace rule "Size": unit ≥ 10 models'], "10 Scouts"),
        (['replace rule "Size": unit ≥ 5 models\n  say "Five or more."'], "3 Scouts"),
        (['drop rule "Size"'], "3 Scouts"),
        (["amend Troop\n  cost 4 points per model"], "5 Scouts"),
        (["amend Troop\n  cost usual - 10% of usual"], "5 Scouts"),
        (["amend Troop\n  profile W 2"], "5 Scouts"),
        (["amend Flag\n  cost 9 points\namend Guard\n  may take Flag at 1 point"], "5 Guard: Flag"),
        (["amend Flag\n  cost 1 point"], "5 Guard: Flag"),
    ],
)
def test_nothing_is_asked_unless_it_matters(changes, roster):
    assert result(under(*changes), roster) == result(under(), roster)
    assert result(under(), roster)[0] == "legal"


def test_an_exception_that_builds_on_the_new_price_does_not_hide_it():
    assert result(under("amend Troop\n  cost 7 points per model"), "5 Guard") == ("legal", 40)


@pytest.mark.parametrize(
    ("line", "first", "second", "roster"),
    [
        ("amend Troop\n  limit {}", 9, 3, "5 Scouts\n" * 4),
        ('replace rule "Size": unit ≥ {} models', 2, 4, "3 Scouts"),
        ("amend Troop\n  cost {} points per model", 2, 4, "5 Rabble"),
    ],
)
def test_a_variant_may_be_stricter_only_than_an_earlier_one(line, first, second, roster):
    earlier = f"{line.format(first)}\nunit Rabble is Troop\n  cost 1 point per model"
    assert under(earlier).check(roster).verdict == "legal"
    assert under(earlier, line.format(second)).check(roster).verdict == "undecided"


def test_an_earlier_variant_is_an_exception_to_a_later_one():
    book = under("amend Levy\n  limit 3", "amend Troop\n  limit 1")
    assert result(book, "5 Levy\n5 Levy")[0] == "undecided"


@pytest.mark.parametrize("change", ["amend Troop\n  limit 1", "amend Troop\n  cost 7 points per model"])
def test_a_roster_that_is_illegal_either_way_is_illegal(change):
    assert result(under(change), f"{TWO_SCOUTS}\n1 Levy")[0] == "illegal"


def test_a_diff_shows_the_price_that_no_longer_stands():
    change = "amend Flag\n  cost 9 points"
    lines = summarise(RulesetDiff(under(change).ruleset, under(f"{change}\n  no exceptions").ruleset))
    assert list(lines) == ["Guard: price of Flag: 1 point → 9 points"]


def test_the_finding_names_both_lines_and_the_fault():
    (finding,) = under("amend Troop\n  limit 1").check(f"Points: 500\n{TWO_SCOUTS}").findings
    assert (finding.line, finding.source.where) == (3, "variant1.orbat:3")
    for words in ("`limit 1`", "`limit 4` (book.orbat:24)", "has 2 Scouts", "under `amend Troop`"):
        assert words in finding.message


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ([f"{BOOK}no exceptions"], "belongs in a variant"),
        ([BOOK, 'variant "V"\nno exceptions\nkeep exceptions'], "disagree"),
        ([BOOK, 'variant "V"\nunit Ogre in Core\n  no exceptions'], "under an `amend`"),
        ([BOOK, 'variant "V"\namend Troop\n  no exceptions'], "amends nothing"),
    ],
)
def test_a_misplaced_line_is_refused(texts, words):
    (problem,) = resolved(*texts).problems
    assert words in str(problem)


@pytest.mark.parametrize(("change", "roster"), [HIDDEN[place][:2] for place in (0, 5, 10, 12, 16)])
def test_fill_adds_nothing_that_is_in_question(change, roster):
    book = under(change)
    answer = fill(book.ruleset, "Points: 100\n")
    assert book.check(answer.text).verdict == "legal"


@pytest.mark.parametrize(("change", "roster"), [HIDDEN[place][:2] for place in (0, 5, 10, 12, 16)])
def test_fix_leaves_nothing_in_question(change, roster):
    book = under(change)
    answer = fix(book.ruleset, f"Points: 500\n{roster}\n1 Levy")
    assert book.check(answer.text).verdict == "legal"
