"""Saved and typed rosters against an imported folder, in the API and in each command."""

import zipfile

import pytest

import orbat
from support.battlescribe_xml import (
    Imported,
    catalogue,
    cost,
    entry,
    force,
    link,
    maximum,
    minimum,
    pick,
    roster,
    shared,
    unit,
)

RIDER = entry("Rider", entry("Lance", maximum(1), points=2), entry("Bow", points=1), type="model", points=10)
LORD = pick("Lord", pick("a::Sword"))


def north(sword=5, **more):
    entries = (
        unit("Lord", link("a", "Sword"), points=100),
        unit("Horse", RIDER),
        shared(entry("Sword", points=sword)),
    )
    return catalogue(*entries, **more)


@pytest.fixture
def done(tmp_path):
    return Imported(tmp_path, north(), catalogue(unit("Nomad", points=7), id="south"))


def messages(report, severity):
    return [each["message"] for each in report["findings"] if each["severity"] == severity]


def test_recorded_costs_are_only_compared(done):
    report = done.report(LORD, cost(90), limit=200)
    assert (report["verdict"], report["costs"]["points"]) == ("legal", 105)
    assert messages(report, "warning") == ["The roster records 90 points, but it costs 105."]


@pytest.mark.parametrize(
    ("limit", "verdict"), [(105, "legal"), (104.5, "illegal"), (0, "illegal"), (-1, "legal")]
)
def test_the_rosters_own_limit(done, limit, verdict):
    assert done.verdict(LORD, limit=limit) == verdict


def test_another_revision_is_said_and_lost_picks_are_named(done):
    report = done.report(force(LORD, pick("Wyvern"), catalogueRevision=7), limit=200)
    assert report["verdict"] == "undecided"
    assert "Wyvern no longer exists" in messages(report, "error")[0]
    assert "revision 7 of North" in messages(report, "warning")[0]


def test_an_entry_is_found_through_a_link_that_has_changed(done):
    assert done.points(pick("Lord", pick("old::Sword"))) == 105


@pytest.mark.parametrize(("lances", "verdict"), [(3, "legal"), (2, "legal"), (4, "illegal")])
def test_saved_numbers_are_for_all_the_holders_together(done, lances, verdict):
    report = done.report(pick("Horse", pick("Rider", pick("Lance", number=lances), pick("Bow"), number=3)))
    assert (report["verdict"], report["costs"]["points"]) == (verdict, 30 + 2 * lances + 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (roster(LORD)[:-20], "cut short"),
        ('<!DOCTYPE r [<!ENTITY a "b">]>' + roster(LORD), "entities"),
        (roster(force(book="east")), "not imported"),
        (roster(pick("Lord", number="many")), "no count"),
        (roster(pick("Horse", pick("Rider", pick("Bow"), number=10**9))), "limit"),
        (roster(pick("Lord", number=10**9)), "picks"),
        ('<roster gameSystemId="game"/>', "empty"),
        ('<?xml version="1.0"?><catalogue/>', "not a BattleScribe roster"),
    ],
)
def test_a_bad_roster_is_undecided_and_says_why(done, text, words):
    report = done.book.check(text).to_dict()
    assert (report["verdict"], words in messages(report, "error")[0]) == ("undecided", True)


def test_two_armies_with_one_id_are_told_apart_by_name(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/copy.cat").write_text(catalogue(unit("Lord", points=1), name="Copy"))
    done = Imported(tmp_path, north())
    assert [done.points(force(pick("Lord"), catalogueName=name)) for name in ("North", "Copy")] == [100, 1]


def test_a_roster_loads_only_its_own_catalogues(done):
    (done.folder / "south.orbat").write_text("not Orbat at all")
    assert done.verdict(LORD) == "legal"


def test_a_typed_roster_need_not_name_its_only_force(done):
    assert done.book.check("Rulebook: north\nPatrol\n  Lord: Sword").verdict == "legal"
    report = orbat.load(done.folder / "north").check("Lord: Sword").to_dict()
    assert (report["verdict"], report["picks"][0]["name"]) == ("legal", "Patrol")


def test_house_rules_hold_for_a_saved_roster(done, tmp_path):
    (tmp_path / "club.orbat").write_text(
        'variant "Club"\namend Sword\n  cost 50 points\namend Lord\n  has Sword\n'
    )
    assert orbat.load(done.folder, tmp_path / "club.orbat").check(roster(pick("Lord"))).verdict == "legal"
    (tmp_path / "club.orbat").write_text('variant "Club"\nban Sword\n')
    assert orbat.load(done.folder, tmp_path / "club.orbat").check(roster(LORD)).verdict == "illegal"


def test_print_turns_a_zipped_roster_of_two_catalogues_into_a_typed_one(done, tmp_path, orbat_command):
    with zipfile.ZipFile(tmp_path / "army.rosz", "w") as archive:
        archive.writestr("army.ros", roster(force(LORD), force(pick("Nomad"), book="south"), limit=200))
    orbat_command("print", "army.rosz", "-r", "out", "-o", "army.txt")
    checked = orbat_command("check", "army.txt", "--json")
    assert (checked.returncode, '"points": 112' in checked.stdout) == (0, True), checked.stdout


def test_diff_compares_two_releases_book_by_book(done, tmp_path, orbat_command):
    Imported(tmp_path / "new", north(sword=8))
    (tmp_path / "army.ros").write_text(roster(LORD, limit=105))
    whole, mine = (orbat_command("diff", "out", "new/out", *rosters) for rosters in ([], ["army.ros"]))
    assert (whole.returncode, "South is not in new/out." in whole.stdout) == (1, True)
    assert (mine.returncode, "South" in mine.stdout) == (1, False)
    assert all(words in mine.stdout for words in ("Sword", "108", "illegal"))


@pytest.mark.parametrize("number", [1, 3])
def test_gear_for_each_model_of_a_unit_with_no_models_is_undecided(tmp_path, number):
    man = entry(
        "Man", minimum(10), entry("Bow", maximum(1), points=1, collective=True), type="model", points=5
    )
    done = Imported(tmp_path, catalogue(unit("Levy", man)))
    report = done.report(pick("Levy", pick("Bow", number=number)), limit=200)
    assert report["verdict"] == "undecided"
    assert "Levy has no models to carry Bow." in messages(report, "error")
