"""Real rosters and lists, written for the apps and read back. Each game is imported once."""

import json
from collections import Counter
from xml.etree import ElementTree

import pytest

from orbat.exchange.importing.battlescribe import conversion
from orbat.exchange.print.saved_roster import as_saved_roster
from orbat.workspace import import_output
from orbat.workspace.check_files import FileChecker
from support.paths import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.slow]

ROSTERS = SHARED / "cases/real-rosters"
LISTS = SHARED / "cases/real-lists"


def imported(data, folder):
    import_output.write_files(folder, conversion.convert([data]).files, overwrite=False)
    return FileChecker(str(folder), None, None)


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


def entry_ids(element, above=()):
    """How many the roster has of each `entryId`, under each chain of others."""
    found = Counter()
    for each in (*element.iterfind("{*}forces/*"), *element.iterfind("{*}selections/*")):
        place = (*above, each.get("entryId"))
        found += Counter({place: int(each.get("number", 1))}) + entry_ids(each, place)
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
def test_every_saved_roster_keeps_its_picks_costs_verdict_and_ids(game, tmp_path):
    checker, expected = imported(ROSTERS / game / "data", tmp_path), cases(ROSTERS)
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
        ("aos-77479e3", ["listbot-01.txt"]),
        ("wh40k-9fc03cb", ["battlescribe-01.txt", "gw-app-01.txt"]),
    ],
)
def test_text_lists_of_each_game_keep_their_picks_costs_and_verdict(game, lists, tmp_path):
    checker = imported(LISTS / game / "data.zip", tmp_path)
    for name in lists:
        round_trip(checker, checker.check(str(LISTS / game / name)))
