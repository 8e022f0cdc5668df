"""House rules for an imported unit that is only a holder for its models, and may share their name."""

import pytest

import orbat
from orbat.base.problems import RulebookError
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import Imported, catalogue, entry, maximum, minimum, unit

ONE = (minimum(1), maximum(1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("namesakes")
    gun = entry("gun", *ONE, name="Cannon")
    machine = entry("machine", *ONE, gun, name="Cannon", type="model", points=100)
    crew = entry("Crew", *ONE, type="model")
    horse = entry("Horse", maximum(1), type="model", points=10)
    lord = entry("lord", *ONE, horse, name="Lord", type="model", points=50)
    riders = [entry("Rider", minimum(2), type="model", points=20), entry("Scout", type="model", points=9)]
    tokens = [entry("token", name="Tokens", type="model", points=5), entry("Purse", type="model", points=1)]
    eagles = [unit("Eagle", points=60), unit("Prince", entry("mount", name="Eagle", type="model", points=40))]
    units = [unit("Cannon", machine, crew), unit("Lord", lord, entry("Page", type="model", points=1))]
    Imported(folder, catalogue(*units, unit("Riders", *riders), unit("Tokens", *tokens), *eagles))
    return folder


@pytest.fixture
def pack(folder, tmp_path):
    def write(lines):
        (path := folder / f"{tmp_path.name}.orbat").write_text(f'variant "Pack" of "out/north"\n{lines}\n')
        return path

    return write


@pytest.fixture
def check(pack):
    return lambda lines, roster: orbat.load(pack(lines)).check(f"Points: 1000\n{roster}").to_dict()


@pytest.mark.parametrize(
    ("counted", "roster", "number"),
    [
        ("Cannon", "Cannon", 1),
        ("count of Cannon", "Cannon\nCannon", 2),
        ("(Cannon, Lord, Horse)", "Cannon\nLord: Horse", 3),
        ("Lord with Horse", "Lord: Horse\nLord", 1),
        ("Lord with Page", "Lord: Page\nLord", 1),
        ("Eagle", "Eagle\nPrince: Eagle", 2),
        ("Tokens", "Tokens: 3 Tokens", 3),
    ],
)
def test_a_unit_and_the_parts_that_have_its_name_count_once(check, counted, roster, number):
    assert check(f'rule "R": {counted} = {number}', roster)["verdict"] == "legal"


def test_the_finding_names_the_unit_plainly(check):
    findings = check('rule "R": Cannon at least 2', "Cannon")["findings"]
    assert "The army has 1 Cannon; at least 2 are needed. That is 1 short." in [
        each["message"] for each in findings
    ]


@pytest.mark.parametrize(
    ("lines", "roster", "points"),
    [
        ("amend Cannon\n  cost 140 points", "Cannon", 140),
        ("amend Cannon\n  cost 80 points", "Cannon", 80),
        ("amend Cannon\n  cost usual - 5 points", "Cannon", 95),
        ("amend Cannon\n  cost 140 points when army has Lord", "Cannon", 100),
        ("amend Lord\n  cost 70 points", "Lord: Horse", 80),
    ],
)
def test_a_new_price_takes_the_place_of_that_of_the_models(check, lines, roster, points):
    report = check(lines, roster)
    assert (report["verdict"], report["costs"]["points"]) == ("legal", points)


def test_a_comparison_does_not_give_a_discount_as_the_price(folder, pack, orbat_command):
    cheaper = pack("amend Cannon\n  cost usual - 5 points")
    said = orbat_command("diff", str(folder / "out/north.orbat"), str(cheaper)).stdout
    assert "usual - 5 points" in said
    assert "the price of its models" in said


def test_a_limit_is_for_the_unit(check):
    verdicts = [check("amend Cannon\n  limit 1", "Cannon\n" * number)["verdict"] for number in (1, 2)]
    assert verdicts == ["legal", "illegal"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("amend Riders\n  cost 22 points", "Amend Rider,"),
        ("amend Riders\n  cost 22 points per model", "Amend Rider,"),
        ("amend Eagle\n  cost 70 points", "could be 2 different things"),
        ("amend Lord\n  may take Page", "One of them is `Lord in Lord`."),
    ],
)
def test_a_change_that_could_mean_two_things_is_refused(pack, lines, said):
    with pytest.raises(RulebookError) as caught:
        load_ruleset([Reference(str(pack(lines)), "")])
    assert any(said in f"{each.message} {each.hint}" for each in caught.value.diagnostics)
