"""Real rosters and lists, written for the apps and read back. Each game is imported once."""

import json
from collections import Counter
from functools import cache
from xml.etree import ElementTree

import pytest

from orbat.exchange.importing.battlescribe import conversion
from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.workspace import import_output
from orbat.workspace.check_files import FileChecker
from support.paths import SHARED, needs_shared
from support.saved_ids import entry_ids

pytestmark = [needs_shared, pytest.mark.slow]

ROSTERS = SHARED / "cases/real-rosters"
LISTS = SHARED / "cases/real-lists"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Gives a checker for some data."""

    @cache
    def folder_of(data):
        folder = tmp_path_factory.mktemp("game")
        import_output.write_files(folder, conversion.convert([data]).files, overwrite=False)
        return str(folder)

    return lambda data: FileChecker(folder_of(data), None, None)


def cases(folder):
    lines = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    return {case["roster"]: case for case in map(json.loads, lines)}


def picks(pick, above=()):
    """How many the army has of each entry in each place."""
    found = Counter()
    for each in pick.children:
        place = (*above, each.option.name)
        found += Counter({place: each.total * each.size}) + picks(each, place)
    return found


def round_trip(checker, checked):
    """The written roster's XML, once it has been read back from its zip as the same army."""
    saved = as_saved_roster(checked.outcome, checked.text)
    before, after = checked.outcome, checker.check("army.rosz", saved.zipped("army")).outcome
    assert (after.verdict, after.costs, after.limit) == (before.verdict, before.costs, before.limit), (
        checked.name
    )
    assert picks(after.army) == picks(before.army), checked.name
    assert [each for each in after.findings if each.code in ("stated-total", "revision")] == []
    return ElementTree.fromstring(saved.text)


@pytest.mark.parametrize("game", sorted(each.parent.name for each in ROSTERS.glob("*/data")))
def test_every_saved_roster_keeps_its_picks_costs_verdict_and_ids(game, imported):
    checker, expected = imported(ROSTERS / game / "data"), cases(ROSTERS)
    rosters = sorted((ROSTERS / game).glob("*.ros*"))
    assert rosters
    for path in rosters:
        checked = checker.check(str(path))
        recorded = expected.get(f"{game}/{path.name}", {}).get("costs", {})
        assert {name: float(checked.outcome.costs[name]) for name in recorded} == recorded, path.name
        original = ElementTree.fromstring(checked.text.lstrip("\ufeff"))
        assert entry_ids(round_trip(checker, checked)) == entry_ids(original), path.name


@pytest.mark.parametrize(
    ("game", "lists"),
    [
        ("old-world-1bd1c54", ["nr-json-01.json", "nr-line-01.txt", "owb-compact-01.txt"]),
        ("ninth-age-7cadae3", ["nr-line-01.txt", "nr-line-02.txt"]),
        ("wh40k-9fc03cb", ["battlescribe-01.txt", "gw-app-01.txt"]),
    ],
)
def test_the_lists_of_each_game_keep_their_picks_costs_and_verdict(game, lists, imported):
    checker = imported(LISTS / game / "data.zip")
    for name in lists:
        round_trip(checker, checker.check(str(LISTS / game / name)))


def test_an_age_of_sigmar_list_keeps_its_picks_costs_and_verdict(imported):
    """The saved rosters' data is part of the same release, and is imported already."""
    checker = imported(ROSTERS / "aos4-0d3eb56/data")
    round_trip(checker, checker.check(str(LISTS / "aos-0d3eb56/gw-app-04.txt")))
