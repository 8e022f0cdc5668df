"""Which picks count for which force, and whether house rules reach allies and the armies of a team."""

import pytest

from orbat.check.checker import Checker
from orbat.tools.solve.fix import fix
from orbat.workspace.cached_load import load_lazily
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support import battlescribe_xml as xml
from support.books import broken, checker
from support.solver import AMPLE_TIME, as_modelled

NESTED = """rulebook "Nested"
category Troops
kind Hero
unit Levy in Troops
  cost 10 points
unit Thane is Hero in Troops
  cost 50 points
force Host
  may take any number of Troops, Allies
force Allies
  may take any number of Troops
force League
  may take any number of Host
army
  may take any number of Host
"""
ALLIED = "Host\n  Levy\n  Allies\n    Thane\n    Levy"


def assert_verdict(ruleset, outcome, roster, is_legal):
    assert outcome.verdict == ("legal" if is_legal else "illegal")
    assert as_modelled(ruleset, roster, 1000)[0] == is_legal


@pytest.mark.parametrize(
    ("test", "is_legal"),
    [
        ("Hero at least 1", False),
        ("this has Hero", False),
        ("force has Hero", False),
        ("Troops at least 20 points", False),
        ("points of this at least 20 points", False),
        ("units of this at least 2", False),
        ("models of force at least 2", False),
        ("each unit in this: Hero in force at least 1", False),
        ("each unit in this: 1 per 2 units at least 1", False),
        ("Allies at most 50 points", False),
        ("Levy at most 1", True),
        ("points of force at most 60 points", True),
        ("Hero in army at least 1", True),
    ],
)
def test_allies_inside_a_force_do_not_count_for_it(test, is_legal):
    book = checker(f'{NESTED}rule "R" in each force: {test}')
    assert_verdict(book.ruleset, book.check(ALLIED, 1000), ALLIED, is_legal)


@pytest.mark.parametrize(
    ("line", "roster", "is_legal"),
    [
        ('rule "R" in each force: Hero at least 1', "League\n  Host\n    Thane", True),
        ('rule "R" in each force: Hero at least 1', "Host\n  Allies\n    Thane", False),
        ("force unlocks 1 Levy when this has Hero", ALLIED, False),
        ("Levy unlocks 1 Host", "League\n  Host\n    Levy", False),
    ],
)
def test_only_a_force_that_cannot_have_units_is_passed_over(line, roster, is_legal):
    book = checker(NESTED + line)
    assert_verdict(book.ruleset, book.check(roster, 1000), roster, is_legal)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """A Host takes units and Allies. A Muster takes its units in Regiments, and wants two Core in all."""
    two_core = xml.minimum(2, "force", includeChildForces=True, includeChildSelections=True)
    regiment = xml.force_entry("Regiment")
    forces = [
        xml.force_entry("Host", xml.force_entry("Allies")),
        xml.force_entry("Muster", regiment, slots=()),
        xml.force_entry(
            "League", xml.category_link("Core", two_core), xml.force_entry("Friends"), slots=("Rare",)
        ),
    ]
    north = xml.catalogue(xml.unit("Levy", points=10), xml.unit("Giant", points=50, slot="Rare"))
    south = xml.catalogue(xml.unit("Rider", points=20), id="south")
    return xml.Imported(tmp_path_factory.mktemp("game"), north, south, game=xml.system(forces=forces)).folder


CORE = 'rule "R" in each force: Core at least 1 unit'
TWO_REGIMENTS = "Muster\n  Regiment\n    Levy\n  Regiment\n    Giant"


@pytest.mark.parametrize(
    ("line", "roster", "is_legal"),
    [
        (CORE, "Host\n  Giant\n  Allies\n    Levy", False),
        (CORE, "Host\n  Giant\n  Allies from South\n    Rider", False),
        (CORE, "Host\n  Levy\n  Allies\n    Giant", False),
        (CORE, "Host\n  Levy\n  Allies from South\n    Rider", True),
        ('rule "R" in each force: Core at most 1 unit', "Host\n  Levy\n  Allies\n    Levy", True),
        ("Core unlocks 1 Rare", "Host\n  Giant\n  Allies from South\n    Rider", False),
        ("Core unlocks 1 Rare", "Host\n  Levy\n  Allies\n    Giant", False),
        (CORE, TWO_REGIMENTS, True),
        ('rule "R" in each force: units of this at most 1', TWO_REGIMENTS, False),
        (CORE, "Muster\n  Regiment\n    Giant\n  Regiment from South\n    Rider", False),
        ("Core unlocks 1 Rare", TWO_REGIMENTS, True),
        ("force unlocks 1 Rare", "Muster\n  Regiment\n    Giant\n  Regiment\n    Giant", False),
        (CORE, "League\n  Levy\n  Friends\n    Levy", True),
        (CORE, "League\n  Levy\n  Giant", False),
    ],
)
def test_imported_allies_are_judged_apart_and_regiments_are_not(imported, tmp_path, line, roster, is_legal):
    (tmp_path / "pack.orbat").write_text(f'variant "Pack"\n{line}\n', "utf-8")
    references = [Reference(str(imported / "north.orbat")), Reference(str(tmp_path / "pack.orbat"))]
    outcome = GameChecker(references).check(roster, 1000)
    assert_verdict(outcome.engine.ruleset, outcome, roster, is_legal)


def test_fix_gives_an_imported_host_what_only_its_allies_have(imported, tmp_path):
    (tmp_path / "pack.orbat").write_text(f'variant "Pack"\n{CORE}\n', "utf-8")
    ruleset = load_lazily([Reference(str(imported / "north.orbat")), Reference(str(tmp_path / "pack.orbat"))])
    roster = "Host\n  Giant\n  Allies\n    Levy\n"
    assert Checker(ruleset).check(roster, 1000).findings[0].message.startswith("The main force has no Core")
    answer = fix(ruleset, roster, 1000, AMPLE_TIME)
    assert answer.changes[0].startswith("Added Levy to Host")
    assert answer.proved


SHARED = """category Troops
kind Hero
unit Horde, Legion in Troops
unit Thane is Hero in Troops
rule "Few": Legion at most 2
"""
MEMBER = 'rulebook "Member"\nuse "shared"\nHorde unlocks 1 Hero'
TEAM = 'rulebook "Team"\nuse "shared"\nforce Partner\n  from "member" whole'


@pytest.mark.parametrize(
    ("change", "legal", "illegal"),
    [
        ("Horde unlocks 1 Legion", "Horde, Legion", "Legion"),
        ("Legion unlocks 1 Hero", "Legion, Thane", "Legion, 2 Thane"),
        ("replace Horde unlocks 1 Legion\nLegion unlocks 1 Hero", "Horde, Legion, Thane", "Horde, Thane"),
        ("drop Horde unlocks\nLegion unlocks 1 Hero", "Legion, Thane", "Horde, Thane"),
        ("army\n  may not take Legion", "Horde", "Legion"),
        ("army\n  may take up to 1 of Legion", "Legion", "2 Legion"),
        (
            'army\n  replace rule "Few": Legion in army at most 1 unless army has Partner',
            "Legion",
            "2 Legion",
        ),
    ],
)
def test_house_rules_reach_each_army_of_a_team(change, legal, illegal):
    book = checker(TEAM, f'variant "Club"\n{change}', member=MEMBER, shared=SHARED)
    for units in (legal, illegal):
        roster = "Partner\n  Horde\nPartner\n  " + units.replace(", ", "\n  ")
        assert_verdict(book.ruleset, book.check(roster, 1000), roster, units is legal)


def test_the_allies_of_a_team_s_army_do_not_count_for_it():
    member = 'rulebook "Member"\nuse "shared"\nforce Allies\n  may take any number of Troops\n'
    team = 'rulebook "Team"\nforce Partner\n  from "member" whole'
    book = checker(team, member=f'{member}rule "Led" in each force: Hero at least 1', shared=SHARED)
    assert broken(book.check("Partner\n  Horde\n  Allies\n    Thane", 1000)) == ["Led"]


HOST = """rulebook "Host"
category Troops
kind Hero
unit Levy in Troops
unit Thane is Hero in Troops
force Guests
"""
OTHERS = {
    "elves": 'rulebook "Elves"\ncategory Kin\nkind Hero\nunit Spears in Kin\nunit Mage is Hero in Kin',
    "league": 'rulebook "League"\nforce Envoys\n  from "elves": Kin',
}
GUESTS = [
    ('  from "elves": Kin', "Guests\n  "),
    ('  from "elves" whole', "Guests\n  "),
    ('  from "league" whole', "Guests\n  Envoys\n    "),
]


@pytest.mark.parametrize(("source", "start"), GUESTS)
@pytest.mark.parametrize(
    "change",
    [
        "Levy unlocks 1 Hero",
        'rule "R": Hero at most 0',
        'rule "R" in each force: Hero at most 0',
        "amend Hero\n  limit 0",
        "amend each Hero\n  cost 5000 points",
    ],
)
def test_a_house_rule_that_misses_another_book_s_kind_leaves_the_roster_undecided(change, source, start):
    book = checker(HOST + source, f'variant "Club"\n{change}', **OTHERS)
    assert [book.check(start + unit, 1000).verdict for unit in ("Spears", "Mage")] == ["legal", "undecided"]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ('amend Hero from "book"\n  limit 0', "legal"),
        ('amend Hero\n  note "Paint them well."', "legal"),
        ('amend Hero\n  limit 0\namend Hero from "elves"\n  limit 0', "illegal"),
        ("army\n  may not take Hero", "undecided"),
    ],
)
def test_a_variant_can_say_which_book_s_kind_it_means(change, verdict):
    book = checker(HOST + '  from "elves" whole', f'variant "Club"\n{change}', **OTHERS)
    assert book.check("Guests\n  Mage", 1000).verdict == verdict
