"""The review of house rules over an imported book looks only at what they reach, and must miss nothing."""

import pytest

from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.tools.lint.linter import lint
from orbat.workspace.author_files import FileLoader
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import catalogue, entry, group, maximum, minimum, unit, write_data
from support.commands import run_in_process
from support.workbench import RouteCaller


@pytest.fixture(scope="module")
def armies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("armies")
    weapons = group("Weapon", minimum(1), maximum(1), entry("Axe", points=3), entry("Club", points=1))
    levy = unit("Levy", entry("Levyman", minimum(10), type="model", points=5))
    book = catalogue(unit("Lord", weapons, points=50), levy, unit("Scout", points=7), unit("Spy", points=9))
    data = write_data(folder / ".data", book)
    assert run_in_process(["import", data, "-o", folder / "game"], folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    "lines",
    [
        'rule "Small": army ≤ 3 units',
        "ban Spy",
        "amend Scout, Spy\n  cost usual + 1 point",
        "amend Scout\n  cost 7 points",
        "amend Lord\n  may not take Axe",
        "category Hired\namend Spy\n  in Hired",
        "unit Bard in Core\n  cost 4 points",
        "item Harp\n  cost 2 points",
        "item Harp\n  cost 2 points\namend Scout\n  may take Harp",
        "kind Sneak\n  limit 1\namend Spy, Scout\n  is Sneak",
    ],
)
def test_it_finds_what_a_whole_load_finds(armies, lines):
    (armies / "ours.orbat").write_text(f'variant "Ours" of "game/north"\n{lines}\n', "utf-8")
    reply = RouteCaller(armies)("lint", file="ours.orbat")
    book, ours, loader = Reference(str(armies / "game/north")), Reference(str(armies / "ours")), FileLoader()
    assert [each["message"] for each in reply["problems"]] == [
        each.message for each in lint(loader.load(ours), loader)
    ]
    assert reply["changes"] == summarise(RulesetDiff(load_ruleset([book]), load_ruleset([book, ours])))


CHEAP = 'variant "Cheap" of "nippon"\namend Daimyo\n  cost 11 points\n'
SMALL = 'variant "Small" of "nippon"\nreplace rule "Unit size": unit ≥ 2 models\n'


@pytest.mark.parametrize(
    ("named", "summary"),
    [
        ("cheap, small", "legal, 396 → 296 points"),
        ("small", "If it used these house rules: legal, 396 → 296 points"),
    ],
)
def test_the_effect_is_that_on_all_the_rosters_house_rules(tmp_path, named, summary):
    text = f"Rulebook: nippon\nHouse rules: {named}\nPoints: 500\nDaimyo\n28 Samurai\n2 Samurai\n"
    drafts = {"cheap.orbat": CHEAP, "small.orbat": SMALL}
    assert (
        RouteCaller(tmp_path)("lint", file="cheap.orbat", text=text, drafts=drafts)["effect"]["summary"]
        == summary
    )


@pytest.mark.parametrize(
    ("text", "code"), [("", "unchecked"), ("Rulebook: nippon\nDaimyo\n", "unknown-name")]
)
def test_house_rules_for_any_book_are_checked_with_the_rosters(tmp_path, text, code):
    reply = RouteCaller(tmp_path)(
        "lint", file="any.orbat", text=text, drafts={"any.orbat": 'variant "Any"\nban Dargon\n'}
    )
    assert [each["code"] for each in reply["problems"]] == [code]
