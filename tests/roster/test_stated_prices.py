"""A price in a roster is never believed, only compared."""

import pytest

from support.typing_styles import nippon


def warnings(text):
    outcome = nippon().check(text, 2000)
    assert outcome.verdict != "undecided"
    return [(each.line, each.message) for each in outcome.findings if each.code == "stated-price"]


@pytest.mark.parametrize(
    "text",
    [
        "2 Cannon - 190\n2x 10 Samurai - 190\n380",
        "20 Samurai, Champion - 228\n20 Samurai, Champion - 190",
        "Daimyo: Lance (2 pts), Warhorse (3 pts) - 116",
        "Daimyo [111]\n- Warhorse [3]",
        "20 Samurai [250]: Spear [1 pt], Bow\n20 Samurai\n  Spear, Bow - 60",
        "20 Samurai: Full Command [80 pts], Spear [20 pts]",
        "Characters [149 pts]\nDaimyo\nRegiments [190 pts]\n20 Samurai: Champion",
        "Characters [111 pts]\nDaimyo\nRegiments [228 pts]\n20 Samurai: Champion",
        "Daimyo\nSubtotal: 111\nCannon\nSubtotal: 95\nTotal: 206/2000",
        "11 Cannon\nTotal: 1 045 pts",
        "Empire Allies - 70\n  10 Halberdiers - 70",
    ],
)
def test_a_right_price_gets_no_warning(text):
    assert warnings(text) == []


@pytest.mark.parametrize(
    ("text", "line", "figures"),
    [
        ("Daimyo, Warhorse - 111", 1, "Daimyo costs 114 points, not 111"),
        ("Oni\n2 Cannon - 95", 2, "Cannon costs 190 points, not 95"),
        ("253,5 - 5 Samurai", 1, "Samurai costs 47.5 points, not 253.5"),
        ("Daimyo\n  Warhorse [4 pts]", 2, "Warhorse costs 3 points, not 4"),
        ("Monsters (100 pts)\nOni", 1, "Monsters cost 60 points, not 100"),
        ("++ Mine [1,500pts] ++\nOni", 1, "The army costs 60 points, not 1500"),
        ("Oni\nCannon\n\n95", 4, "The army costs 155 points, not 95"),
        ("Oni\nWar Machines\nCannon\nTotal: 95", 4, "The army costs 155 points, not 95"),
    ],
)
def test_a_wrong_price_gets_a_warning_with_both(text, line, figures):
    assert warnings(text) == [(line, f"{figures} as the roster says.")]
