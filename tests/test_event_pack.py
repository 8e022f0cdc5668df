"""Twelve event rules over a whole imported game, each kept by one real list and broken by another."""

import shutil

import pytest

import orbat
from support.commands import run_in_process
from support.paths import CHECKOUT, SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.slow]

LISTS = SHARED / "cases/real-lists/old-world-0708997"
CANNON = "Cathayan Grand Cannon, Grand cannon, Light armour, Ogre Loader - 165\n"


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("event")
    run_in_process(["import", SHARED / "battlescribe/old-world.zip", "-o", "old-world"], folder)
    return orbat.load(shutil.copy(CHECKOUT / "tests/benchmarks/winter-gt.orbat", folder))


@pytest.mark.parametrize(
    ("name", "edits", "points", "score", "broken"),
    [
        ("nr-line-01", {}, 2000, 14, {"Heroes", "Fliers", "Wizard Level 3", "Wizard Level 4"}),
        ("owb-01", {}, 2000, 18, {"Heroes", "Wizard Level 3"}),
        ("owb-04", {}, 2000, 16, {"Heroes", "Wizard Level 4", "Lore Familiar"}),
        ("owb-06", {}, 393, 18, {"Core"}),
        (
            "owb-02",
            {"21 Irondrakes [414": "30 Irondrakes [558", "[414": "[558", "[2000": "[2144"},
            2163,
            18,
            {"Biggest unit", "Shooting", "Burlok Damminson"},
        ),
        (
            "nr-line-02",
            {" Daemon-Blooded Steed,": "", "310 - ": "295 - "},
            2009,
            16,
            {"Wizard Level 3", "Lore Familiar", "Steam Tank"},
        ),
        (
            "owb-simple-01",
            {CANNON * 3: CANNON * 4, "[1999": "[2164"},
            2216,
            8,
            {"Rule of three", "Heroes", "Fliers", "Wizard Level 3"},
        ),
    ],
)
def test_real_lists(pack, name, edits, points, score, broken):
    text = (LISTS / f"{name}.txt").read_text("utf-8")
    for old, new in edits.items():
        text = text.replace(old, new)
    answer = pack.check(text).to_dict()
    found = {
        each["rule"] or each["message"].partition(" is banned")[0]
        for each in answer["findings"]
        if each["code"] in ("rule", "ban") and each["source"]["file"].endswith("winter-gt.orbat")
    }
    assert (answer["verdict"], answer["costs"]["points"]) == ("illegal", points)
    assert (found, answer["shown"]) == (broken, {"Comp score": str(score)})
