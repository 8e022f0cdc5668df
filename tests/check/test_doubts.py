"""A clause that cannot do what it says is reported when the book loads, and lets no doubtful roster pass."""

import pytest

import orbat
from orbat.tools.solve.fill import fill
from support.books import checker, resolved
from support.sample_game import write

BOOK = """rulebook "Home"
category Core
currency Gold
setting Siege: no
kind Relic, Beast, Wizard
table of items is Relic
  | name  | points |
  | Crown | 40     |
  | Ring  | 30     |
model Sergeant
unit Hero in Core
  cost 50 points
  may take any of Relic
unit Levy in Core
  cost 5 points per model
unit Ogre is Beast in Core
  cost 40 points + 1 Gold
  limit 3
"""


def verdict(addition, roster):
    return checker(BOOK + addition).check(f"Points: 500\n{roster}").verdict


@pytest.mark.parametrize(
    ("addition", "hint", "doubtful", "clear"),
    [
        (
            "amend Beast\n  cost usual × 2 when Siege",
            "`each costs usual × 2 when Siege`",
            "Siege: yes\nOgre",
            "Ogre",
        ),
        (
            "unit Rat is Beast in Core\namend Beast\n  cost usual × 2 when Siege",
            "`each costs",
            "Siege: yes\nOgre",
            "Siege: yes\nRat",
        ),
        ("amend Beast\n  cost usual + 5 points", "`each costs usual + 5 points`", "Ogre", "Hero"),
        ("amend Beast\n  limit 1 when Siege", "`amend each Beast`", "Siege: yes\n2 Ogre", "2 Ogre"),
        ("amend Levy\n  has Sergeant", "`each model has Sergeant`", "5 Levy", "Hero"),
        ('rule "R": Relic ≤ 50', "`50 points`", "Hero: Crown, Ring", "Hero: Crown"),
        ('amend Hero\n  rule "R": 50 ≥ Relic', "`50 points`", "Hero: Crown, Ring", "Hero: Crown\nHero: Ring"),
        ("amend Ogre\n  may take up to 50 of Relic", "`50 points`", "Ogre: Crown, Ring", "Ogre: Ring"),
        ('rule "R": Levy ≤ 30', "`30 models`", "31 Levy", "30 Levy"),
        ('amend Hero\n  rule "R": Wizard in army ≤ 1', "`is Wizard`", "Hero", "Ogre"),
        ('rule "R": Wizard ≤ 1', "`is Wizard`", "Hero", None),
        ('amend Wizard\n  rule "R": this ≤ 9 points', "`is Wizard`", "Hero", None),
        ('rule "R": Gold of Ogre ≤ Gold limit / 2', "`set Gold limit", None, "Gold: 2\nOgre"),
        ('rule "R": Gold spent ≤ Gold limit', "`set Gold limit", "Ogre", "Hero"),
    ],
)
def test_it_is_reported_and_decides_nothing(addition, hint, doubtful, clear):
    (problem,) = resolved(BOOK + addition).problems
    assert problem.severity == "warning"
    assert hint in problem.hint
    assert not doubtful or verdict(addition, doubtful) == "undecided"
    assert not clear or verdict(addition, clear) == "legal"


@pytest.mark.parametrize(
    "addition",
    [
        "amend Beast\n  cost 10 points",
        "amend Beast\n  each costs usual × 2 when Siege",
        "amend Levy\n  each model has Sergeant",
        "amend Levy\n  must take Sergeant at 0 points\n  default Sergeant",
        "amend Hero\n  has Sergeant",
        'rule "R": count of Relic ≤ 50',
        'rule "R": Relic ≤ 3',
        'item Bow\n  cost 1 point\nrule "R": Bow ≤ 40',
        'amend Hero\n  is Wizard when Siege\nrule "R": Wizard ≤ 1',
        'set Gold limit: 3\nrule "R": Gold spent ≤ Gold limit',
    ],
)
def test_a_clause_that_works_is_not_reported(addition):
    assert resolved(BOOK + addition).problems == ()


def test_a_rule_of_a_library_or_of_a_variant_for_any_book_may_be_about_other_books():
    library = 'kind Ghost\nrule "G": Ghost ≤ 1'
    assert resolved(f'{BOOK}use "shared"', 'variant "V"\nrule "R": Wizard ≤ 1', shared=library).problems == ()
    assert resolved(BOOK, 'variant "V" of "book"\nrule "R": Wizard ≤ 1').problems != ()


def test_a_roster_that_gives_the_missing_limit_hears_nothing_of_it():
    book = checker(f'{BOOK}rule "R": Gold spent ≤ Gold limit')
    assert book.check("Points: 500\nGold: 1\nOgre").findings == ()


def test_a_rule_that_a_variant_has_mended_is_in_no_doubt():
    variant = 'variant "V"\nreplace rule "R": Relic ≤ 50 points'
    assert resolved(f'{BOOK}rule "R": Relic ≤ 50', variant).problems == ()


def test_a_roster_that_is_illegal_anyway_is_illegal():
    assert verdict('rule "R": Wizard ≤ 1', "4 Ogre") == "illegal"


def test_amend_each_does_not_miss_a_conditional_kind_in_silence():
    book, change = f"{BOOK}amend Hero\n  is Beast when Siege", 'variant "V"\namend each Beast\n  limit 1'
    check = checker(book, change).check
    assert check("Points: 500\nSiege: yes\n2 Hero").verdict == "undecided"
    assert check("Points: 500\nSiege: yes\nHero").findings == check("Points: 500\n2 Hero").findings == ()
    settled = checker(book, f"{change}\n  keep exceptions")
    assert settled.check("Points: 500\nSiege: yes\n2 Hero").verdict == "legal"


def test_fill_keeps_clear_of_a_doubt():
    book = checker(f"{BOOK}amend Levy\n  has Sergeant\namend Beast\n  cost usual + 5 points")
    assert book.check(fill(book.ruleset, "Points: 200\n").text).verdict == "legal"


FLIERS = """kind Fly
item Wings is Fly
unit Bat is Fly in Core
amend Hero
  may take Wings, Bat
"""


@pytest.mark.parametrize(
    ("line", "doubtful", "clear"),
    [
        ('rule "R": any unit with Fly at most 1', "Hero: Wings\nBat", "Hero: Bat"),
        ('rule "R": Core with Fly at most 1 units', "2 Bat", "Bat"),
        ('rule "R": any unit without Fly at least 1', "Bat", "Bat\nHero"),
        ('rule "R": each unit in army: unit has no Fly', "Bat", "Hero"),
        ("amend Ogre\n  cost 5 × count of (any unit in army with Fly)", "Ogre\nBat", "Ogre"),
        ('show "Fliers": count of (any unit with Fly)', None, "Bat"),
    ],
)
def test_with_does_not_miss_a_unit_of_that_kind_in_silence(line, doubtful, clear):
    (problem,) = resolved(BOOK + FLIERS + line).problems
    assert "misses Bat, which is Fly itself" in problem.message
    assert not doubtful or verdict(FLIERS + line, doubtful) == "undecided"
    assert verdict(FLIERS + line, clear) == "legal"


@pytest.mark.parametrize(
    ("test", "with_a_bat"),
    [
        ("any unit that is or has Fly at most 1", "illegal"),
        ("any unit except (any unit that is or has Fly) at least 1", "illegal"),
        ("units of (Fly, any unit with Fly) at most 1", "illegal"),
        ("any unit where (this has Fly) at most 1", "legal"),
        ("Hero with Fly at most 1", "legal"),
    ],
)
def test_a_rule_may_say_whether_it_means_the_unit_too(test, with_a_bat):
    addition = f'{FLIERS}rule "R": {test}'
    assert resolved(BOOK + addition).problems == ()
    assert verdict(addition, "Hero: Wings\nBat") == with_a_bat


@pytest.mark.parametrize(("values", "count"), [('"Melee"', 3), ('("Melee", "Spray")', 2), ("(24)", 3)])
def test_a_stat_with_another_value(values, count):
    book = """stat Range
table of items
  | name  | Range |
  | Sword | Melee |
  | Bow   | 24    |
  | Fire  | Spray |
unit Gun in Core
  profile Range 48
amend Hero
  may take Sword, Bow, Fire
"""
    rule = f'rule "R": any unit with stat Range other than {values} = {count}'
    assert verdict(book + rule, "Hero\nHero: Sword\nHero: Bow\nHero: Fire\nGun") == "legal"


ENGINES = """kind Engine
unit Altar in Core
  cost 200 points
  must take Priest
  model Priest
    must take Stone
    model Stone is Engine
unit Battery in Core
  cost 5 points
  must take Gun, Crew
  model Gun is Engine
    cost 100 points
  model Crew is Engine
"""


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", ("undecided", 200)),
        ("  keep exceptions", ("legal", 200)),
        ("amend Altar\n  cost usual + 10% of usual", ("legal", 220)),
    ],
)
def test_a_surcharge_does_not_miss_a_unit_whose_model_is_free(tmp_path, more, expected):
    pack = f'variant "Cup" of "home"\namend each Engine\n  cost usual + 10% of usual\n{more}'
    write(tmp_path, {"home.orbat": BOOK + ENGINES, "cup.orbat": pack})
    book = orbat.load(tmp_path / "cup.orbat")
    altar, battery = (
        book.check(each, 500).to_dict() for each in ("Altar: Priest (Stone)", "Battery: Gun, Crew")
    )
    assert (altar["verdict"], altar["costs"]["points"]) == expected
    assert (battery["verdict"], battery["costs"]["points"], battery["findings"]) == ("legal", 115, [])
