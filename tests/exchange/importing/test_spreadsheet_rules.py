"""A spreadsheet's bounds are checked, and where they or a price are in doubt the roster is undecided."""

import pytest

import orbat
from orbat.exchange.importing.spreadsheets import convert
from support.books import checker


def verdicts(tmp_path, sheet, *rosters):
    (path := tmp_path / "army.csv").write_text(sheet, "utf-8")
    book = checker(convert(path)["army.orbat"])
    return [book.check(f"Points: 9000\n{each}").verdict for each in rosters]


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit;Points per model;Min;Max\nLevy;5;10;20",
        "Unit;Points;Unit size\nLevy;5 each;10–20",
        "Unit;Pts/model;Min. size;Max. size\nLevy;5;10;20",
        "Unit;PPM;Models\nLevy;5;10 to 20",
        "Unit;PPM;Min;Max;Limit\nLevy;5;10;20;3",
        "Unit;PPM;Unit min;Unit max\nLevy;5;10;20",
        "Unit;PPM;Squad size\nLevy;5;10-20",
        "Unit;PPM;Unit size;Max per unit\nLevy;5;10+;20",
    ],
)
def test_a_units_size_is_a_rule(tmp_path, sheet):
    found = verdicts(tmp_path, sheet, "9 Levy", "10 Levy\n20 Levy", "21 Levy")
    assert found == ["illegal", "legal", "illegal"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit;Points;Min;Max\nLord;50;1;2\nOgre;9;0;",
        "Unit;Points;Min units;Max units\nLord;50;1;2\nOgre;9;;",
        "Unit;Points;Min per army;Max per army\nLord;50;1;2\nOgre;9;;",
        "Unit;Points;Min;Max per army\nLord;50;1;2\nOgre;9;0;",
        "Unit;Points;Min per list;Max copies\nLord;50;1;2\nOgre;9;;",
        "Unit;Points;Qty\nLord;50;1-2\nOgre;9;0-16",
        "Unit;Points;Unit size;Min;Max\nLord;50;1;1;2\nOgre;9;1;-;-",
    ],
)
def test_how_many_an_army_has_is_a_limit(tmp_path, sheet):
    assert verdicts(tmp_path, sheet, "Ogre", "Lord", "3 Lord") == ["illegal", "legal", "illegal"]


def test_a_limit_may_have_no_maximum(tmp_path):
    sheet = "Unit;Points;Limit\nLord;50;1+\nOgre;9;"
    assert verdicts(tmp_path, sheet, "Ogre", "9 Lord") == ["illegal", "legal"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit;Points;M\nLevy;;4\nLord;50;4",
        "Unit;Points;M\nLevy;-;4\nLord;50;4",
        "Unit;Points;Max\nLevy;5;2\nLord;50;",
        "Unit;Points;Unit size\nLevy;5;10+\nLord;50;1",
        "Unit;Points;Unit size\nLevy;50;10\nLord;50;1",
        "Unit;Points;Max units\nLevy;5;0\nLord;50;1",
        "Unit;Points;Unit size\nLevy;5 each;5 or 10\nLord;50;",
        "Unit;Points;Max\nLevy;5;Unique\nLord;50;",
        "Unit;Points;Min per 1000 points;Max per 1000 points\nLevy;5;0;1\nLord;50;;",
        "Unit;Points;Qty\nLevy;5;0-1 per 1000\nLord;50;",
        "Unit;Points;Min size\nLevy;5 each;five\nLord;50;",
        "Unit;Points;Max per 1000 points\nLevy;5;1\nLord;50;",
        "Unit;Points;Max models per army\nLevy;5 each;20\nLord;50;",
        pytest.param(f"Unit;Points;Max units\nLevy;5;{'9' * 10}\nLord;50;", id="long number"),
    ],
)
def test_only_a_roster_that_takes_an_unclear_entry_is_undecided(tmp_path, sheet):
    assert verdicts(tmp_path, sheet, "Lord\n2 Levy", "Lord") == ["undecided", "legal"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit;Points;Min\nLevy;5;1\nLord;50;",
        "Unit;Points;Min;Max\nLevy;5 each;2;4\nLord;50;;",
        "Unit;Points;Min\nLevy;;1\nLord;50;",
        "Unit;Points;Qty\nLevy;5;1+\nLord;50;",
        "Unit;Points;Qty\nLevy;5;one\nLord;50;0-2",
        "Unit;Points;Min;Max per army\nLevy;5 each;1;3\nLord;50;;",
        "Unit;Points;Max\nLevy;5;1-3\nLord;50;",
        "Unit;Points;Min per 1000 points\nLevy;5;1\nLord;50;",
        "Unit;Points;Min models per army\nLevy;5 each;20\nLord;50;",
        "Unit;Points;Min per army\nLevy;5;one\nLord;50;",
        "Unit;Points;Min per army;Max units\nLevy;5;1;lots\nLord;50;;",
        "Unit;Points;Min per army;Limit\nLevy;5;1;2-3\nLord;50;;",
        "Unit;Points;Min units;Max units\nLevy;5;3;2\nLord;50;;",
        "Unit;Points;Min\nLevy;5;1\nLord;50;\n\nUnit;Points;Min\nLevy;5;1\nOgre;5;1",
        "Unit;Points\nLevy;5\nLord;50\n\nItem;Points;Min\nBanner;5;1",
    ],
)
def test_an_unclear_minimum_may_require_an_entry_that_the_roster_leaves_out(tmp_path, sheet):
    assert verdicts(tmp_path, sheet, "Lord\n2 Levy", "Lord") == ["undecided", "undecided"]


def test_an_unclear_minimum_says_what_to_change_and_can_be_dropped(tmp_path):
    (path := tmp_path / "army.csv").write_text("Unit;Points;Min\nLevy;5;1\nLord;50;")
    text = convert(path, (remarks := []).append)["army.orbat"]
    (finding,) = checker(text).check("Points: 100\nLord").findings
    for said in (finding.say, remarks[-1]):
        assert "may have to take Levy" in said
        assert "`Min per army`" in said
    assert checker(text, f'variant "V"\ndrop rule "{finding.rule}"').check("Lord").verdict == "legal"


@pytest.mark.parametrize(
    "sheet",
    [
        "Unit;Points per unit;Unit size\nLevy;50;10",
        "Unit;Points;Base size;Size;Max range\nLevy;50;25;Large;12",
        "Unit;Points\nLevy;0",
    ],
)
def test_what_bounds_nothing_stays_a_stat(tmp_path, sheet):
    assert verdicts(tmp_path, sheet, "Levy") == ["legal"]


def test_a_stat_that_looks_like_a_bound_is_remarked_on(tmp_path):
    (path := tmp_path / "army.csv").write_text("Unit;Category;Points;Max strength\nLevy;Core;5;20")
    convert(path, (remarks := []).append)
    assert [each for each in remarks if "Max strength" in each and "not checked" in each]


def test_an_entry_without_a_price_is_still_required(tmp_path):
    sheet = "Unit;Points;Min per army\nLord;;1\nOgre;9;"
    assert verdicts(tmp_path, sheet, "Ogre", "Lord") == ["illegal", "undecided"]


def test_a_folder_stands_for_its_only_rulebook(tmp_path):
    (tmp_path / "army.orbat").write_text('rulebook "A"\ncategory Core\nunit Levy in Core\n')
    (tmp_path / "items.orbat").write_text("item Bow\n")
    assert orbat.load(tmp_path).check("Levy").verdict == "legal"
    (tmp_path / "allies.orbat").write_text('rulebook "B"\n')
    game = orbat.load(tmp_path)
    assert [game.check(each).verdict for each in ("Levy", "Rulebook: army\nLevy")] == ["undecided", "legal"]
