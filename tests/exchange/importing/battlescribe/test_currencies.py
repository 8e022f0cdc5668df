"""Which cost type of the data is the game's points."""

import json

import pytest

import orbat
from support.battlescribe_xml import (
    Imported,
    catalogue,
    category,
    cost,
    element,
    entry,
    force_entry,
    pick,
    unit,
)


@pytest.fixture
def warband(tmp_path):
    types = [
        element("costType", id="slots", name="Slots", hidden=True),
        element("costType", id="rating", name="Rating"),
        element("costType", id="gold", name=" gc"),
    ]
    game = element("gameSystem", *types, category("Core"), force_entry("Patrol", slots=["Core"]), id="game")
    axe = entry("Axe", cost(5, "gold"), cost(1, "slots"), cost(0, "rating"))
    lord = unit("Lord", cost(60, "gold"), cost(20, "rating"), cost(1, "slots"), axe)
    return Imported(tmp_path, catalogue(lord, unit("Dog", cost(1, "slots"))), game=game)


def test_the_visible_cost_type_that_prices_most_is_the_points(warband):
    declared = 'currency "gc" as points\ncurrency Rating\ncurrency Slots as hidden\n'
    assert declared in warband.texts["game.orbat"]
    assert warband.report(pick("Lord", pick("Axe")))["costs"] == {
        "points": 65,
        "gc": 65,
        "Rating": 20,
        "Slots": 2,
    }
    assert [warband.book.check(f"Points: {each}\nPatrol\n  Lord").verdict for each in (59, 60)] == [
        "illegal",
        "legal",
    ]


@pytest.mark.parametrize(("limit", "verdict"), [(59, "illegal"), (60, "legal")])
def test_a_saved_rosters_limit_applies(warband, limit, verdict):
    assert warband.verdict(pick("Lord"), element("costLimit", typeId="gold", value=limit)) == verdict


def test_house_rules_can_still_name_the_currency(warband, tmp_path):
    (tmp_path / "club.orbat").write_text(
        'variant "Club" of "out/north"\nset gc limit: 100 gc\namend Lord\n  cost usual + 10 gc\n'
        'rule "Thrift": gc of Core ≤ 70 gc and gc spent ≤ gc limit\n',
        "utf-8",
    )
    book = orbat.load(warband.folder / "north.orbat", tmp_path / "club.orbat")
    report = book.check("Patrol\n  Lord").to_dict()
    assert (report["verdict"], report["costs"]["gc"], report["limit"]) == ("legal", 70, 100)
    assert book.check("Patrol\n  Lord: Axe").verdict == "illegal"


def test_an_older_import_is_never_legal_over_a_limit_that_it_cannot_apply(tmp_path):
    (tmp_path / "battlescribe").mkdir()
    book = {
        "id": "n",
        "title": "North",
        "revision": "1",
        "game": "g",
        "file": "north",
        "uses": [],
        "playable": True,
    }
    index = {"volumes": [book], "currencies": {"g": {"gold": "TV"}}}
    (tmp_path / "battlescribe" / "index.json").write_text(json.dumps(index), "utf-8")
    (tmp_path / "battlescribe" / "north.ids.json").write_text("{}", "utf-8")
    text = 'rulebook "North"\ncurrency TV\ncategory Core\nunit Lord in Core\n  cost 60 TV\n'
    (tmp_path / "north.orbat").write_text(text, "utf-8")
    verdicts = [orbat.load(tmp_path).check(f"Points: {each}\nLord").verdict for each in (59, 60)]
    assert verdicts == ["undecided", "legal"]
