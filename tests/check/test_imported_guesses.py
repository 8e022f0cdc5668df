"""Imported data hides mounts in their riders, and does not say what a champion or an inner force is."""

import pytest

from orbat.tools.solve.fix import fix
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support import battlescribe_xml as xml
from support.solver import AMPLE_TIME


def profile(name, **stats):
    values = "".join(
        f'<characteristic name="{stat}">{value}</characteristic>' for stat, value in stats.items()
    )
    return (
        f'<profile id="{name} profile" name="{name}" typeName="{"".join(stats)}">'
        f"<characteristics>{values}</characteristics></profile>"
    )


def one(name, *children, type="model", **more):
    return xml.entry(name, xml.maximum(1, id=f"{name} max"), *children, type=type, **more)


def fixed(name, *children, **more):
    return one(name, xml.minimum(1, id=f"{name} min"), *children, **more)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    lord = fixed(
        "Rider",
        profile("Rider", S=4, T=3),
        one("Dragon", profile("Dragon", S=7, T="(+3)")),
        one("Bear", profile("Bear", S=5, T=6)),
        one("Boar", profile("Boar", S=5, T=6), type="upgrade"),
        one("Horse", profile("Horse", S=3, T="-")),
        one("Bomb", profile("Bomb", R=6, S=9), type="upgrade"),
    )
    gunner = xml.entry("Gunner", xml.minimum(5), fixed("Gun", type="upgrade"), type="model", points=10)
    north = xml.catalogue(
        xml.unit("Lord", lord, points=50),
        xml.unit("Gunners", gunner, one("Warden", fixed("Pistol", type="upgrade"), points=5), one("Piper")),
        xml.unit("Levy", points=10),
        xml.unit("Giant", points=50, slot="Rare"),
    )
    forces = [
        xml.force_entry("Patrol"),
        xml.force_entry(
            "Muster",
            xml.force_entry("Regiment", xml.maximum(5, "roster", id="five regiments")),
            xml.force_entry("Renowned", xml.cost(100)),
            xml.force_entry("Companions", xml.maximum(1, "roster", id="one band")),
            # A second maximum is imported as a rule.
            xml.force_entry("Guests", *(xml.maximum(most, "roster", id=f"{most} guests") for most in (3, 1))),
            slots=(),
        ),
        xml.force_entry("Host", xml.force_entry("Hirelings", slots=("Rare",)), slots=("Core",)),
        xml.force_entry("Levee", xml.force_entry("Wing"), slots=("Core",)),
    ]
    return xml.Imported(tmp_path_factory.mktemp("game"), north, game=xml.system(forces=forces)).folder


@pytest.fixture
def check(game, tmp_path):
    def run(lines, roster):
        pack = tmp_path / f"pack{len(list(tmp_path.iterdir()))}.orbat"
        pack.write_text(f'variant "Pack"\n{lines}\n', "utf-8")
        return GameChecker([Reference(str(game / "north.orbat")), Reference(str(pack))]).check(roster, 1000)

    return run


def each_unit(test):
    return f'rule "R": each unit in army: {test}'


TOUGH = each_unit("greatest T in unit at most 5")


@pytest.mark.parametrize(
    ("lines", "option", "verdict"),
    [
        (TOUGH, "Bear", "illegal"),
        (TOUGH, "Boar", "illegal"),
        (TOUGH, "Horse", "legal"),
        (TOUGH, "Dragon", "undecided"),
        (f"{TOUGH}\nban Lord", "Dragon", "illegal"),
        (f"{TOUGH}\namend Dragon in Rider\n  profile T 6", "Dragon", "illegal"),
        (f"{TOUGH}\namend Dragon in Rider\n  profile T 5", "Dragon", "legal"),
        (each_unit("greatest S in unit at most 5"), "Bomb", "legal"),
        (each_unit("least S in unit at least 4"), "Horse", "illegal"),
        (each_unit("sum of T in unit = 9"), "Bear", "legal"),
    ],
)
def test_the_stats_of_a_unit_include_its_mount(check, lines, option, verdict):
    assert check(lines, f"Patrol\n  Lord\n    Rider: {option}").verdict == verdict


def test_a_stat_that_is_text_gets_the_line_to_write(check):
    (finding,) = check(TOUGH, "Patrol\n  Lord\n    Rider: Dragon").findings
    assert "`profile T 5` under `amend Dragon in Rider`" in finding.message


def test_fix_sees_the_mount(check):
    roster = "Patrol\n  Lord\n    Rider: Bear, Horse\n"
    answer = fix(check(TOUGH, roster).engine.ruleset, roster, 1000, AMPLE_TIME)
    assert ("Bear" in answer.text, "Horse" in answer.text) == (False, True)


@pytest.mark.parametrize(
    ("test", "extra", "verdict"),
    [
        ("unit at least 10 models", "Warden", "undecided"),
        ("unit at most 9 models", "Warden", "undecided"),
        ("unit at least 9 models", "Warden", "legal"),
        ("unit at most 10 models", "Warden", "legal"),
        ("unit at least 11 models", "Warden", "illegal"),
        ("unit at least 10 models", "Piper", "illegal"),
        ("unit at most 9 models and unit at most 1%", "Warden", "illegal"),
        ("count of Gunner at least 10", "Warden", "illegal"),
        ("count of (Gunner, Warden) at least 10", "Warden", "legal"),
        ("models of unit - models of Warden at least 10 models", "Warden", "illegal"),
        ("models of unit - models of Warden at most 9 models", "Warden", "legal"),
    ],
)
def test_a_champion_is_in_doubt_only_if_he_decides(check, test, extra, verdict):
    outcome = check(each_unit(test), f"Patrol\n  Gunners\n    9 Gunner\n    {extra}")
    assert outcome.verdict == verdict
    assert ("`count of (Gunner, Warden)`" in str(outcome.findings)) == (verdict == "undecided")


CORE = 'rule "R" in each force: Core at least 1 unit'
APART = 'rule "R" in each force: Core except (any unit in Renowned) at least 1 unit unless force is Renowned'
RENOWNED = "Muster\n  Regiment\n    {}\n  Renowned\n    {}"


@pytest.mark.parametrize(
    ("lines", "roster", "verdict"),
    [
        (CORE, RENOWNED.format("Giant", "Levy"), "undecided"),
        (CORE, RENOWNED.format("Levy", "Levy"), "legal"),
        (CORE, RENOWNED.format("Giant", "Giant"), "illegal"),
        (CORE, "Muster\n  Regiment\n    Giant\n  Companions\n    Levy", "undecided"),
        (CORE, "Muster\n  Regiment\n    Giant\n  Guests\n    Levy", "undecided"),
        (CORE, "Muster\n  Regiment\n    Giant\n  Regiment\n    Levy", "legal"),
        (APART, RENOWNED.format("Giant", "Levy"), "illegal"),
        (APART, RENOWNED.format("Levy", "Giant"), "legal"),
        ('rule "R": Core at least 1 unit', RENOWNED.format("Giant", "Levy"), "legal"),
        ("Core unlocks 1 Rare", RENOWNED.format("Giant", "Levy"), "undecided"),
        ("Core except (any unit in Renowned) unlocks 1 Rare", RENOWNED.format("Giant", "Levy"), "illegal"),
        ("Core unlocks 1 Rare", RENOWNED.format("Levy", "Giant"), "undecided"),
        ("Core unlocks 1 Rare except (any unit in Renowned)", RENOWNED.format("Levy", "Giant"), "legal"),
        ("Core unlocks 1 Rare", "Host\n  Levy\n  Hirelings\n    Giant", "undecided"),
        ('rule "R" in each force: Core at most 1 unit', "Levee\n  Levy\n  Wing\n    Levy", "undecided"),
    ],
)
def test_an_inner_force_is_in_doubt_only_if_it_decides(check, lines, roster, verdict):
    outcome = check(lines, roster)
    assert outcome.verdict == verdict
    assert ("is an ally, or a part of" in str(outcome.findings)) == (verdict == "undecided")
