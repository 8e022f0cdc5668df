"""The Impetus lists against their published figures. Their rules have `test` blocks of their own."""

import pytest

import orbat
from support.books import checker
from support.paths import CHECKOUT

ROSTERS = CHECKOUT / "rulebooks/impetus/rosters"

# Least, most, M, VBU, I, discipline and points as published, and the price by our formula.
SUMERIANS = {
    "Battle Cars": (0, 6, 6, 5, 3, "C", 13, 19),
    "Straddle Cars": (0, 2, 10, 4, 2, "B", 18, 19),
    "Scouts": (0, 1, 12, 3, 0, "C", 13, 13),
    "Bowmen": (0, 4, 6, 3, 0, "C", 11, 11),
    "Spearmen": (8, 24, 5, 4, 1, "B", 17, 17),
    "Guards": (0, 3, 5, 5, 3, "B", 20, 21),
    "Slingers": (0, 4, 8, 2, 0, "B", 12, 12),
    "Javelinmen": (0, 6, 8, 2, 0, "B", 12, 12),
}


@pytest.mark.parametrize("halved", [False, True])
@pytest.mark.parametrize("name", SUMERIANS)
def test_a_sumerian_row_has_its_price_and_its_bounds(name, halved):
    minimum, maximum, *_, points, _ = SUMERIANS[name]
    minimum, maximum = (-(-bound // 2) if halved else bound for bound in (minimum, maximum))
    book = orbat.load("impetus-halved" if halved else "impetus-sumerians")

    def report(number):
        general = "Battle Cars" if name == "Guards" else "Guards"
        others = f"Command Structure\n{general}: Poor General\n" + "8 Spearmen\n" * (name != "Spearmen")
        return book.check(others + f"{name}\n" * number, points=1000).to_dict()

    assert report(maximum)["picks"][-1]["costs"]["points"] == points
    assert [report(number)["verdict"] for number in (minimum, maximum, maximum + 1)] == [
        "legal",
        "legal",
        "illegal",
    ]
    assert not minimum or report(minimum - 1)["verdict"] == "illegal"


@pytest.mark.parametrize("name", SUMERIANS)
def test_the_formula_prices_the_sumerians_as_the_manual_says(name):
    _, _, move, value, impetus, discipline, _, by_formula = SUMERIANS[name]
    unit = f"unit Trial is Fantasy Troop\n  profile M {move}, VBU {value}, I {impetus}, VD 1"
    outcome = checker(f'variant "Trial" of "impetus-fantasy"\n{unit}').check("Trial")
    assert outcome.costs["points"] + 3 * (discipline == "B") == by_formula


@pytest.mark.parametrize(
    ("name", "whole", "half"),
    [
        ("bouvines", 16, 8),
        ("lagash", 33, 17),
        ("umma", 15, 8),
        ("high-forge", 22, 11),
        ("long-barrow", 18, 9),
    ],
)
def test_an_example_roster_is_legal_and_shows_its_vdt(orbat_command, name, whole, half):
    done = orbat_command("check", ROSTERS / f"{name}.roster")
    assert done.returncode == 0
    assert f"  VDT: {whole}\n  Half VDT: {half}\n" in done.stdout


@pytest.mark.parametrize(("name", "floats"), [("high-forge", True), ("lagash", False)])
def test_a_printed_roster_reminds_the_player_of_what_floats(orbat_command, tmp_path, name, floats):
    assert orbat_command("print", ROSTERS / f"{name}.roster", "-o", "army.html").returncode == 0
    assert ("never lands" in (tmp_path / "army.html").read_text("utf-8")) == floats
