"""House rules for an imported unit whose models have the options, the mounts and the command."""

import pytest

import orbat
from orbat.tools.solve.fix import fix
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    category_link,
    entry,
    group,
    link,
    maximum,
    minimum,
    shared,
    unit,
)
from support.solver import AMPLE_TIME

ONE = (minimum(1), maximum(1))


def model(id, *children, **more):
    return entry(id, *children, type="model", **more)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    kit = [entry("Spear", *ONE), entry("Shield", maximum(1), points=1), model("Steed", *ONE)]
    # A unit may have several, so it cannot be one of the riders promoted.
    hound = model("Hound", maximum(2), entry("Teeth", *ONE), points=5)
    riders = unit("Riders", model("Rider", minimum(2), *kit, points=20), model("Piper", maximum(1)), hound)
    level = entry("Adept", maximum(1), category_link("Wizard"), points=30)
    mounts = group("Mounts", maximum(1), model("Drake", points=90), model("Pony", points=5))
    mage = unit("Mage", model("mage", *ONE, category_link("Wizard"), level, mounts, name="Mage", points=50))
    scouts = unit("Scouts", model("Scout", minimum(1), entry("Bow", maximum(1)), points=10))
    links = [link(slot, "Scouts", category_link(slot, primary=True)) for slot in ("Rare", "Core")]
    north = catalogue(riders, mage, category("Wizard"), *links, shared(scouts))
    Imported(folder, north, catalogue(unit("Riders", points=70), id="south"))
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
    ("test", "roster"),
    [
        ("Riders = 3 models", "Riders: 3 Rider"),
        ("Riders = 3 models", "Riders: 3 Rider, Piper"),
        ("Riders = 4 models", "Riders: 3 Rider, Hound"),
        ("Mage = 1 model", "Mage: Drake"),
        ("Wizard = 2", "Mage: Adept\nMage"),
    ],
)
def test_what_is_only_part_of_a_model_is_not_counted_again(check, test, roster):
    assert check(f'rule "R": {test}', roster)["verdict"] == "legal"


def test_the_solver_counts_models_in_the_same_way(pack):
    rules = load_ruleset([Reference(str(pack('rule "R": Riders = 6 models')), "")])
    answer = fix(rules, "Points: 1000\nRiders: 3 Rider, Piper, Hound\n", control=AMPLE_TIME)
    assert answer.changes == ("Riders: Rider 3 → 4, Hound 1 → 2.",)


@pytest.mark.parametrize(
    ("unit", "line", "path", "roster", "result"),
    [
        ("Riders", "may not take Shield", "Rider in Riders", "Riders\n  2 Rider: Shield", "illegal"),
        ("Mage", "may not take Drake", "Mage in Mage", "Mage: Drake", "illegal"),
    ],
)
def test_a_change_to_a_models_option_names_the_model(check, unit, line, path, roster, result):
    missed = check(f"amend {unit}\n  {line}", roster)
    assert missed["verdict"] == "undecided"
    assert f"`amend {path}`" in missed["findings"][0]["message"]
    assert check(f"amend {path}\n  {line}", roster)["verdict"] == result
    assert check(f"amend {unit}\n  {line}", "Mage\nRiders: 2 Rider")["verdict"] == "legal"


def test_an_export_with_a_withdrawn_option_is_illegal_whatever_price_it_states(pack):
    rules = orbat.load(pack("amend Rider in Riders\n  may not take Shield"))
    exported = "42 - 2 Riders, Shield\nCreated with newrecruit.eu v35.80\n"
    assert rules.check(exported, 1000).verdict == "illegal"


@pytest.mark.parametrize(
    ("lines", "roster"),
    [
        ("ban Scouts", "Scouts (Core): 3 Scout"),
        ('rule "R": Scouts at most 1', "Scouts: 3 Scout\nScouts (Core): 3 Scout"),
        ("amend Scouts\n  limit 1", "Scouts: 3 Scout\nScouts (Core): 3 Scout"),
        ('amend Scouts\n  rule "R": unit at most 2 models', "Scouts (Core): 3 Scout"),
        ("amend Scouts\n  replace must take 1 to 2 of Scout", "Scouts (Core): 3 Scout"),
    ],
)
def test_the_name_of_a_unit_means_it_in_every_category(check, lines, roster):
    assert [check(each, roster)["verdict"] for each in ("", lines)] == ["legal", "illegal"]


def test_one_category_of_a_unit_can_be_changed_alone(check):
    both = "Scouts: 3 Scout\nScouts (Core): 3 Scout"
    assert check('amend "Scouts (Core)"\n  limit 1', both)["verdict"] == "legal"


def test_a_wizard_and_his_level_need_one_slot(check):
    verdicts = [check("Riders unlocks 1 Wizard", "Riders: 2 Rider" + "\nMage: Adept" * n) for n in (1, 2)]
    assert [each["verdict"] for each in verdicts] == ["legal", "illegal"]


@pytest.mark.parametrize(
    ("line", "said"), [("limit usual - 1", "no usual limit"), ("may not take Adept", "No offer of Riders")]
)
def test_a_namesake_in_another_book_does_not_excuse_a_line_that_changes_nothing(folder, line, said):
    (path := folder / "game-pack.orbat").write_text(f'variant "Pack" of "out"\namend Riders\n  {line}\n')
    report = orbat.load(path).check("Rulebook: north\nPoints: 1000\nRiders: 2 Rider").to_dict()
    assert report["verdict"] == "undecided"
    assert said in report["findings"][0]["message"]


def test_an_option_of_another_entry_is_required_with_a_rule(pack, check):
    with pytest.raises(orbat.RulebookError) as caught:
        orbat.load(pack("army\n  must take Adept"))
    line = 'rule "Required": army has Adept'
    assert f"`{line}`" in caught.value.diagnostics[0].hint
    assert [check(line, each)["verdict"] for each in ("Mage", "Mage: Adept")] == ["illegal", "legal"]
