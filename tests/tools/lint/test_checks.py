"""Each check on what it is for, and on the nearest things that are fine."""

import pytest

from support.lint import codes, linted, marks

BOOK = """\
rulebook "Marches"
category Heroes, Troops
kind Weapon
item Bow is Weapon
  cost 2 points
item Spear is Weapon
unit Lord in Heroes
  cost 50 points
  limit 1
  may take any of Weapon
unit Levy in Troops
  cost 5 points per model
  may take one of Bow, Spear
"""
GUARD = BOOK + "unit Guard in Troops\n  "


def test_the_book_itself_is_clean():
    assert marks(BOOK) == []


@pytest.mark.parametrize(
    ("more", "names"),
    [
        ("item Relic", ["Relic"]),
        ("unit Stray\n  has Horn\nitem Horn", ["Stray"]),
        ("item Box\n  may take Box", ["Box"]),
        ("item Axe is Weapon", []),
        ("amend Lord\n  has Horn\nitem Horn", []),
        ("amend Lord\n  may take Horse\n    may take Barding\nitem Horse\nitem Barding", []),
        ("force Vanguard\n  may take Scout\nunit Scout", []),
    ],
)
def test_never_offered(more, names):
    assert marks(BOOK + more) == [("never-offered", name) for name in names]


def test_unused():
    declared = "kind K\ncategory C\nstat M\ncurrency Gold\nsetting Night: no\ndefine D: 2\n"
    assert marks(BOOK + declared) == [("unused", name) for name in ("K", "C", "M", "Gold", "Night", "D")]
    assert marks(BOOK + declared + "unit U is K in C\n  profile M 1\n  cost D × 1 Gold when Night") == []


def test_a_library_s_names_are_for_others():
    library = 'kind K\nitem Relic\ndefine D: 2\nunit U\n  must take one of K\nrule "r": K ≥ 1'
    assert marks(library) == []
    assert marks(BOOK + 'use "spare"', spare='kind K\nitem Relic\nrule "r": K ≤ 1') == []
    assert codes(library + "\nitem Pair\n  limit 3 to 2") == ["empty-range"]


@pytest.mark.parametrize(
    ("clauses", "why"),
    [
        ("must take one of Relic\nkind Relic", "no entry is of the kind"),
        ("must take Bow\nban Bow", "no Bow can be taken"),
        ("must take one of Weapon\nban Weapon", "no Bow or Spear can be taken"),
        ("must take 3 of Bow\namend Bow\n  limit 2", "it needs 3 of Bow, and at most 2"),
        ("must take Bow, Spear\n  may take one of Weapon", "it needs 2 of Bow or Spear, and at most 1"),
        ("must take at least 3 of Weapon\n  may take Bow, Spear", "at most 2 can be taken"),
        ("may take Spear\n    must take Bow\nban Bow", "no Bow can be taken"),
        ("must take one of Weapon\nban Bow", None),
        ("must take Bow\nban Bow, Guard", None),
        ("must take Bow\nban Bow when Lord = 1", None),
        ("must take 2 of Bow\n  may take Bow when army has Lord", None),
        ("must take at least 4 points of Bow\namend Bow\n  limit 2", None),
    ],
)
def test_cannot_be_met(clauses, why):
    found = linted(GUARD + clauses)
    assert [problem.code for problem in found] == ["cannot-be-met"] * bool(why)
    assert all(why in problem.message for problem in found)


@pytest.mark.parametrize(
    ("clause", "empty"),
    [
        ("limit 3 to 2", True),
        ("limit 30% to 20%", True),
        ("may take (2 × 3) to 5 of Bow", True),
        ("limit 2 to 2", False),
        ("limit 2 to 1 per 500 points", False),
        ('limit 9\nrule "a": Guard ≥ 3\nrule "b": Guard < 3', True),
        ('limit 9\nrule "a": Heroes ≥ 30%\nrule "b": Heroes ≤ 25% and Lord = 1', True),
        ('limit 9\nrule "a": Guard ≥ 3\nadvice "b": Guard < 3', False),
        ('limit 9\nrule "a": Guard ≥ 3\nrule "b": Guard < 3 when Lord = 1', False),
    ],
)
def test_empty_range(clause, empty):
    assert codes(GUARD + clause) == ["empty-range"] * empty


@pytest.mark.parametrize(
    ("rules", "too_much"),
    [
        ('rule "a": Heroes ≥ 60%\nrule "b": 50% ≤ Troops ≤ 70%', True),
        ('rule "a": Heroes > 50% and Troops ≥ 50%', True),
        ('rule "a": Heroes ≥ 60% of points spent\nrule "b": Troops ≥ 50% of points spent', True),
        ('rule "a": Heroes ≥ 50%\nrule "b": Troops ≥ 50%', False),
        ('rule "a": Heroes ≥ 60%\nrule "b": Heroes ≥ 50%', False),
        ('rule "a": Heroes ≥ 60%\nrule "b": (Heroes, Troops) ≥ 70%', False),
        ('rule "a": Heroes ≥ 60% or Troops ≥ 60%', False),
        ('rule "a": Heroes ≥ 60%\nrule "b": Troops ≥ 50%\namend Lord\n  is Troops', False),
    ],
)
def test_shares(rules, too_much):
    assert codes(BOOK + rules) == ["shares"] * too_much


@pytest.mark.parametrize(
    ("test", "answer"),
    [
        *((each, "always-true") for each in ("yes", "1 ≤ 2", "Levy ≥ 0", "Levy ≤ Levy + 1", "Heroes ≤ 100%")),
        *((each, "always-true") for each in ("Levy ≤ 2 or Levy ≥ 3", "Levy ≥ 1 when Levy ≥ 2")),
        ("each unit in army: unit ≥ 0 models", "always-true"),
        *((each, "always-false") for each in ("Levy < 0", "5 ≤ Levy ≤ 3", "Levy = 1.5", "Heroes ≥ 120%")),
        *((each, "always-false") for each in ("army has Lord and army has no Lord", "50% ≤ Heroes ≤ 25%")),
        *((each, None) for each in ("Levy ≤ 0", "Levy > 0", "Levy ≤ Lord", "Levy ≤ 1 per 500 points")),
        ("army has Lord when army has Levy", None),
        ("Heroes ≤ 2 points or Heroes ≥ 3 points", None),
        ("Heroes ≥ 0 points\namend Spear\n  cost -100 points", None),
    ],
)
def test_foregone_rules(test, answer):
    assert codes(f'{BOOK}rule "r": {test}') == [answer] * bool(answer)


def test_a_rule_about_a_kind_that_nothing_is():
    (problem,) = linted(BOOK + 'use "rules"', rules='kind General\nrule "r": General = 1')
    assert (problem.code, problem.hint) == ("always-false", "No entry is of the kind General.")


def test_a_default_needs_a_must_take_that_lists_it():
    archer = BOOK + "unit Archer in Troops\n  may take Spear\n  must take 1 to 2 of Bow\n"
    assert marks(archer + "  default 2 Bow") == []
    assert marks(archer + "  default Spear") == [("unused", "Spear")]


def test_an_alias_is_fine_if_it_is_clear_anywhere():
    shared = BOOK + "amend Bow\n  aka Stick\namend Spear\n  aka Stick\n"
    assert marks(shared) == [("ambiguous-alias", "Stick")] * 2
    (problem,) = linted(shared + "unit Archer in Troops\n  may take Bow")
    assert "call Spear" in problem.message
    assert marks(BOOK + "amend Bow\n  aka Spear") == [("ambiguous-alias", "Spear")]


RULES = (
    BOOK
    + 'stat M\namend Lord\n  profile M 4\nrule "Few": Levy ≤ 3\nsetting Night: no\nban Spear when Night\n'
)


@pytest.mark.parametrize(
    ("change", "idle"),
    [
        ("amend Lord\n  cost 50 points", True),
        ("amend Lord\n  cost 25 × 2", True),
        ("amend Levy\n  cost usual per model", True),
        ("amend Lord\n  limit 1", True),
        ("amend Lord\n  in Heroes", True),
        ("amend Lord\n  profile M 4", True),
        ("amend Bow\n  is Weapon", True),
        ("amend Levy\n  may take one of Bow, Spear", True),
        ('replace rule "Few": levy <= 3', True),
        ('replace rule "Few": usual', True),
        ("ban Spear when Night", True),
        ("amend Lord\n  cost 51 points", False),
        ("amend Lord\n  cost usual × 2", False),
        ("amend Lord\n  profile M 5", False),
        ("amend each Weapon\n  cost 2 points", False),
        ("amend each Weapon\n  cost 3 points\namend Levy\n  may take one of Bow at 1 point, Spear", False),
        ('replace rule "Few": Levy ≤ 4', False),
        ('replace rule "Few": Levy ≤ 3\n  say "Three at most."', False),
        ("set Night: no", False),
        ("ban Spear", False),
    ],
)
def test_no_change(change, idle):
    assert codes(f'variant "Club" of "book"\n{change}', book=RULES) == ["no-change"] * idle


def test_a_variant_s_line_need_matter_in_only_one_of_its_books():
    books = {"troops": BOOK.replace('rulebook "Marches"\n', ""), "a": 'rulebook "A"\nuse "troops"'}
    variant = 'variant "Club" of "a", "b"\namend Lord\n  cost 50 points'
    assert codes(variant, **books, b='rulebook "B"\nuse "troops"\namend Lord\n  cost 60 points') == []
    assert codes(variant, **books, b='rulebook "B"\nuse "troops"') == ["no-change"]


def test_a_variant_answers_for_what_it_breaks_and_for_nothing_else():
    book = GUARD + 'must take Bow\nitem Relic\nrule "Never": Levy < 0'
    assert marks('variant "Club" of "book"\nban Bow', book=book) == [("cannot-be-met", "Bow")]


def test_a_variant_of_a_variant_is_compared_with_that():
    club = 'variant "Club" of "book"\namend Lord\n  cost 60 points'
    for cost, expected in ((50, []), (60, ["no-change"])):
        assert codes(f'variant "V" of "club"\namend Lord\n  cost {cost}', club=club, book=BOOK) == expected


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("item A  # lint: allow never-offered\nitem B", ["B"]),
        ("# lint: allow unused, never-offered as the prize\n# More.\nitem A\nitem B", ["B"]),
        ("# lint: allow never-offered\n\nitem A", ["A"]),
        ("item A  # lint: allow unused", ["A"]),
        ('item A\n  note "# lint: allow never-offered"', ["A"]),
        ("table of items # lint: allow never-offered\n  | name |\n  | A |\nitem B", ["B"]),
        ("table of items\n  | name |\n  | A | # lint: allow never-offered\n  | B |", ["B"]),
    ],
)
def test_silencing(text, left):
    assert [name for _, name in marks(BOOK + text)] == left


def test_an_error_cannot_be_silenced():
    assert codes(BOOK + "ban Nothing  # lint: allow unknown-name") == ["unknown-name"]


def test_variants_in_a_circle():
    assert "cycle" in codes('variant "A" of "b"', b='variant "B" of "subject"')


@pytest.mark.parametrize(
    ("offers", "is_shut_out"),
    [
        ("may take up to 0 of Crown", True),
        ("may take Crown when Levy < 0", True),
        ("may take up to 25 points of Crown", True),
        ("may take up to 30 points of Crown", False),
        ("may take up to 25 points of Crown at 20 points", False),
        ("may take up to 25 points of Crown, Curse\nitem Curse\n  cost -10 points", False),
        ("may take up to 0 of Crown\namend Lord\n  may take Crown", False),
    ],
)
def test_an_offer_with_no_room_does_not_offer(offers, is_shut_out):
    found = marks(f"{GUARD}{offers}\nitem Crown\n  cost 30 points")
    assert (("never-offered", "Crown") in found) == is_shut_out


@pytest.mark.parametrize(("budget", "found"), [(3, ["cannot-be-met"]), (4, [])])
def test_a_must_take_that_a_budget_has_no_room_for(budget, found):
    assert codes(f"{GUARD}must take 2 of Bow\n  may take up to {budget} points of Weapon") == found


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('rule "a": Lord ≥ 2', 'No army can keep "a": at most 1 Lord can be taken.'),
        ('rule "a": Lord > 1', 'No army can keep "a": at most 1 Lord can be taken.'),
        ('rule "a": Levy ≥ 1\nban Levy', 'No army can keep "a": no Levy can be taken.'),
        ('rule "a": Lord ≥ 1', None),
        ('rule "a": (Lord, Levy) ≥ 2', None),
        ('rule "a": Lord + Levy ≥ 2', None),
        ('rule "a": Lord ≥ 2 when Levy ≥ 9', None),
        ('rule "a": Lord ≥ 2\namend Lord\n  limit 2 when Levy ≥ 9', None),
        (
            'amend Levy\n  rule "a": unit ≥ 10 models\n  rule "b": unit ≤ 5 models',
            'No Levy can keep both "b" and "a".',
        ),
        ('amend Levy\n  rule "a": unit ≥ 5 models\n  rule "b": unit ≤ 5 models', None),
        ('amend Levy\n  rule "a": unit ≥ 10 models\namend Lord\n  rule "b": unit ≤ 5 models', None),
    ],
)
def test_a_least_above_a_most_that_stands_elsewhere(more, message):
    found = [(each.code, each.message) for each in linted(BOOK + more)]
    assert found == [("empty-range", message)] * bool(message)


@pytest.mark.parametrize(
    ("change", "is_idle"),
    [
        ('replace rule "Half": 50% ≥ Heroes', True),
        ('replace rule "Half": 50% > Heroes', False),
        ('rule "Again": Heroes ≤ 50%', True),
        ('rule "Again": Heroes ≤ 50%\ndrop rule "Half"', False),
        ("amend Levy\n  limit none", True),
        ("amend Lord\n  limit none", False),
    ],
)
def test_a_house_rule_that_says_the_same_in_other_words(change, is_idle):
    found = codes(f'variant "V" of "book"\n{change}', book=BOOK + 'rule "Half": Heroes ≤ 50%')
    assert found == ["no-change"] * is_idle


def test_a_code_with_a_digit_can_be_silenced():
    shown = BOOK + 'rule "r": models of Bow ≤ 3'
    assert (codes(shown), codes(shown + "  # lint: allow always-0")) == (["always-0"], [])
