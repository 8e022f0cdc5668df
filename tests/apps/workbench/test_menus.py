"""A menu offers what may be taken, and says what it costs and what is given up for it."""

import pytest

from support.battlescribe_xml import catalogue, condition, hide, unit, write_data
from support.commands import run_in_process
from support.workbench import RouteCaller

BOOK = 'rulebook "B"\ncategory Troops\nitem Flag\n  cost 30 points\nunit Band in Troops\n  cost 9 points\n'


@pytest.fixture
def ask(tmp_path):
    return RouteCaller(tmp_path)


def menu(ask, text, focus=(0,)):
    """The open unit's options, or else the catalogue, by name."""
    army = ask("build", text=text, focus=focus)["army"]
    groups = army["open"]["options"] if army["open"] else army["catalogue"]["groups"]
    return {choice["name"]: choice for group in groups for choice in group["choices"]}


def test_a_scroll_is_offered_only_to_a_wizard(ask):
    assert "Dispel Scroll" in menu(ask, "Rulebook: nippon\nShikenja")
    daimyo = menu(ask, "Rulebook: nippon\nDaimyo")
    assert "Dispel Scroll" not in daimyo
    # A horse would make this one legal.
    assert "Lance" in daimyo


@pytest.mark.parametrize(
    ("rest", "is_offered"),
    [
        ("  may take up to 25 points of Flag", False),
        ("  may take up to 30 points of Flag", True),
        ("  may take up to (2 per Flag) of Flag", True),
        ("  may take up to (Flag - 1) of Flag", False),
        ("  may take Flag when points of this ≥ 20", True),
        ("  may take Flag when points of this ≤ 20", False),
        ("  may take Flag\nban Flag when points of army > 20", False),
        ("  may take Flag\nban Flag when points of army < 20", True),
        ('  may take Flag\namend Flag\n  rule "R": unit is Elite', False),
        ('  may take Flag\n  is Elite when this has Flag\namend Flag\n  rule "R": parent is Elite', True),
    ],
)
def test_an_option_is_offered_if_taking_it_is_legal(ask, tmp_path, rest, is_offered):
    elite = "kind Elite\nunit Guard is Elite in Troops\n  may take Flag\n"
    (tmp_path / "book.orbat").write_text(f"{BOOK}{rest}\n{elite}", "utf-8")
    verdict = ask("check", text="Rulebook: book\nPoints: 100\nBand: Flag")["verdict"]
    assert verdict == ("legal" if is_offered else "illegal")
    assert ("Flag" in menu(ask, "Rulebook: book\nPoints: 100\nBand")) == is_offered


def test_a_unit_that_an_imported_game_hides_is_offered_once_it_is_shown(ask, tmp_path):
    zealots = unit("Zealots", hide(condition("lessThan", 1, "roster", "Priest")), points=5)
    data = write_data(tmp_path / ".data", catalogue(unit("Priest", points=9), zealots))
    assert run_in_process(["import", data, "-o", tmp_path / "game"], tmp_path).returncode == 0
    assert "Zealots" not in menu(ask, "Rulebook: game/north\n", focus=None)
    reply = ask("build", text="Rulebook: game/north\nPriest\n", focus=None)
    assert "Zealots" in menu(ask, reply["text"], focus=None)


@pytest.mark.parametrize(
    ("book", "line", "option"),
    [("impetus-sky-dwarfs", "New FP", "Extra VBU"), ("impetus-sky-dwarfs", "Steam Chariot", "Ram")],
)
def test_an_option_that_changes_its_units_price_costs_the_difference(ask, book, line, option):
    before, after = (f"Rulebook: {book}\n{line}{taken}" for taken in ("", f": {option}"))
    more = ask("check", text=after)["costs"]["points"] - ask("check", text=before)["costs"]["points"]
    assert more > 0
    assert (
        menu(ask, before)[option]["price"]
        == menu(ask, after)[option]["price"]
        == f"{more} pt{'s' * (more > 1)}"
    )


def test_a_swap_says_what_is_given_up_and_is_made_whole(ask):
    text = "Rulebook: impetus-french\nKnights: Commander\n"
    swaps = {name: choice["swap"] for name, choice in menu(ask, text, focus=[]).items() if choice["swap"]}
    assert swaps == {"Crossbowmen": "in place of 2 Skirmishers", "Levies": "2 in place of Spearmen"}
    reply = ask("build", text=text, edits=[{"do": "take", "name": "Levies"}])
    assert (reply["text"].split("\n")[2], reply["report"]["verdict"]) == ("2 Levies", "legal")


def test_a_unit_stays_itself_when_what_it_needs_is_removed(ask, tmp_path):
    core = unit("Zealots", hide(condition("lessThan", 1, "roster", "Priest")), points=5)
    special = unit("Dear Zealots", slot="Rare", points=8, name="Zealots")
    data = write_data(tmp_path / ".data", catalogue(unit("Priest", points=9), core, special))
    assert run_in_process(["import", data, "-o", tmp_path / "game"], tmp_path).returncode == 0
    text, edit = "Rulebook: game/north\nPriest\nZealots\n", {"do": "remove", "at": [0, 0], "name": "Priest"}
    assert ask("check", text=text)["costs"]["points"] == 14
    report = ask("build", text=text, edits=[edit])["report"]
    assert (report["verdict"], report["costs"]["points"]) == ("illegal", 5)
