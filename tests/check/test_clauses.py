"""What each clause does to a roster's price and verdict."""

import pytest

from support.books import broken, checker

START = """rulebook "T"
category Core, Rare
table of items
  | name   | points |
  | Sword  | 1      |
  | Axe    | 2      |
  | Bow    | 4      |
  | Horse  | 10     |
unit Hero in Rare
  cost 100 points
unit Levy in Core
  cost 5 points per model
"""

# What is added to START; then rosters, each with its points and what it breaks.
CASES = {
    "must take each": (
        "amend Hero\n  must take Sword, Axe",
        [
            ("Hero: Sword, Axe", 103, []),
            ("Hero: Axe", 102, ["offer"]),
            ("Hero: 2 Axe, Sword", 105, ["offer"]),
        ],
    ),
    "ranges": (
        "amend Hero\n  must take 2 to 3 of Sword, Axe\n  may take 2 to 2 of Bow",
        [
            ("Hero: 2 Axe", 104, []),
            ("Hero: Axe", 102, ["offer"]),
            ("Hero: 4 Sword", 104, ["offer"]),
            ("Hero: 2 Axe, Bow", 108, ["offer"]),
            ("Hero: 2 Axe, 2 Bow", 112, []),
        ],
    ),
    "a bound in points": (
        "amend Hero\n  may take up to 5 points of Sword, Bow",
        [("Hero: Sword, Bow", 105, []), ("Hero: 2 Bow", 108, ["offer"])],
    ),
    "every offer counts a pick": (
        "amend Hero\n  may take one of Sword, Axe\n  may take one of Axe, Bow",
        [("Hero: Sword, Bow", 105, []), ("Hero: Axe, Bow", 106, ["offer"])],
    ),
    "for each model": (
        "amend Levy\n  each model may take Axe",
        [
            ("5 Levy: Axe", 35, []),
            ("5 Levy: 5 Axe", 35, []),
            ("5 Levy: 2 Axe", 29, ["some-models"]),
            ("5 Levy: 10 Axe", 45, ["offer"]),
        ],
    ),
    "for each model pick": (
        "model Man\n  cost 3\namend Hero\n  must take 2 to 5 of Man\n  each model may take Axe",
        [("Hero: 4 Man, Axe", 120, [])],
    ),
    "repeating what it has": (
        "amend Hero\n  has Sword, 2 Axe\n  may take Axe",
        [
            ("Hero: Sword, Sword, Axe", 100, []),
            ("Hero: 3 Axe", 102, []),
            ("Hero: 4 Axe", 104, ["offer"]),
            ("Hero: 2 Sword", 101, ["not-offered"]),
        ],
    ),
    "options of what it has": (
        "amend Levy\n  has Horse\namend Horse\n  may take Bow",
        [("5 Levy\n  Horse: Bow", 45, []), ("5 Levy: Horse\n  Horse: Bow", 45, [])],
    ),
    "has under a condition": (
        'amend Hero\n  may take Horse\n  has Bow when this has Horse\nrule "Bows": Bow ≤ 1',
        [("Hero: Horse\nHero", 210, []), ("2 Hero: Horse", 220, ["Bows"])],
    ),
    "brings": (
        "item Kit\n  brings Sword, Axe\namend Hero\n"
        "  may take Kit, Sword, Axe\namend Levy\n  may take Kit, Sword",
        [("Hero: Kit", 103, []), ("Hero: Axe, Kit", 103, []), ("1 Levy: Kit", 8, ["not-offered"])],
    ),
    "swaps": (
        'amend Levy\n  has Sword\n  may swap up to 2 of Sword for Axe, Bow\nrule "Swords": Sword = 3',
        [("5 Levy: Axe, Bow", 31, []), ("6 Levy: 3 Axe", 36, ["offer"]), ("5 Levy", 25, ["Swords"])],
    ),
    "a swap for each model": (
        'amend Levy\n  has Sword\n  each model may swap Sword for Axe\nrule "Swords": Sword = 0',
        [("5 Levy: Axe", 35, [])],
    ),
    "a fixed list": (
        "unit Gun\nunit Mob\narmy\n  has 3 Hero\n  may swap 2 Hero for Gun\n  may swap Hero for 2 Mob",
        [
            ("3 Hero", 0, []),
            ("Hero\nGun", 0, []),
            ("2 Hero\nGun", 100, ["not-offered"]),
            ("Gun\n2 Mob", 0, []),
            ("2 Hero\nMob", 0, ["swap"]),
        ],
    ),
    "an offer under a condition": (
        "amend Hero\n  may take Horse\n"
        "  may take Bow\n  may take Bow at 1 when this has Horse\n  may take Axe unless this has Horse",
        [
            ("Hero: Bow, Axe", 106, []),
            ("Hero: Horse, Bow", 111, []),
            ("Hero: Horse, Axe", 112, ["not-offered"]),
        ],
    ),
    "an offer's block": (
        "amend Hero\n  may take Horse\n    may take Bow\n"
        '    rule "Armed": Bow = 1\namend Levy\n  may take Horse',
        [
            ("Hero\n  Horse: Bow", 114, []),
            ("Hero: Horse", 110, ["Armed"]),
            ("1 Levy\n  Horse: Bow", 19, ["not-offered"]),
        ],
    ),
    "costs under conditions": (
        "unit Mob in Core\n  cost 3 per model\n"
        "  cost 2 per model when unit ≥ 10 models\n  cost 1 per model when unit = 20 models",
        [("9 Mob", 27, []), ("10 Mob", 20, []), ("20 Mob", None, ["unworkable"])],
    ),
    "later copies cost more": (
        "item Rune\n  cost 10 + 5 × earlier Rune\namend Hero\n  may take any number of Rune",
        [("Hero: 3 Rune", 145, []), ("Hero: Rune\nHero: Rune", 225, [])],
    ),
    "a chosen category": (
        'army\n  may take one of Hero as Core when Levy ≥ 1\nrule "Rare": Rare ≤ 100 points',
        [
            ("Hero\nHero as Core\n1 Levy", 205, []),
            ("2 Hero\n1 Levy", 205, ["Rare"]),
            ("Hero as Core", 100, ["not-offered"]),
            ("2 Hero as Core\n1 Levy", 205, ["offer"]),
        ],
    ),
    "a category under a condition": (
        'amend Hero\n  in Core when army has Levy\nrule "Rare": Rare ≤ 0 points',
        [("Hero", 100, ["Rare"]), ("Hero\n1 Levy", 105, [])],
    ),
    "a second category": (
        'amend Levy\n  is Rare\nrule "Both": Rare = 150 points and Core = 50 points',
        [("Hero\n10 Levy", 150, [])],
    ),
    "limits": (
        "amend Hero\n  limit 1 to 2\namend Levy\n  limit 20 models",
        [
            ("2 Hero\n20 Levy", 300, []),
            ("5 Levy", 25, ["limit"]),
            ("3 Hero", 300, ["limit"]),
            ("Hero\n11 Levy\n10 Levy", 205, ["limit"]),
        ],
    ),
    "another currency": (
        "currency Gold\nset Gold limit: 1 per 500 points\nunit Gun in Core\n  cost 10 points + 1.5 Gold",
        [("Gun", 10, []), ("2 Gun", 20, ["over-limit"]), ("Gold: 9\n2 Gun", 20, ["over-limit"])],
    ),
    "entries inside entries": (
        "unit Mob in Core\n  item Club\n    cost 7\n  may take Club\n"
        "unit Gang in Core\n  item Club\n    cost 8\n  may take Club\nban Club in Gang",
        [("Mob: Club", 7, []), ("Gang: Club", 8, ["ban"])],
    ),
    "forces in forces": (
        "force Wing\n  must take 1 to 2 of Squad\n"
        'force Squad\n  may take any number of Core\n  rule "Size": Core ≤ 50 points',
        [
            ("Wing\n  2 Squad\n    10 Levy", 100, []),
            ("Wing\n  Squad\n    11 Levy", 55, ["Size"]),
            ("Squad\n  1 Levy", 5, ["not-offered"]),
            ("Wing\n  Squad\n    Hero", 100, ["not-offered"]),
        ],
    ),
    "a duty that nothing can meet": (
        "kind Relic\namend Hero\n  must take one of Relic",
        [("Hero", 100, ["offer"])],
    ),
    "a duty that is withdrawn": (
        "kind Armed\n  must take Axe\namend Hero\n  is Armed\n  may not take Axe",
        [("Hero", 100, [])],
    ),
    "what it has adds up": (
        'kind Armed\n  has Axe\namend Hero\n  is Armed\n  has Axe, Axe\nrule "Axes": Axe = 3',
        [("Hero", 100, []), ("Hero: Axe", 100, [])],
    ),
    "an exception to an amended kind": (
        "kind Armed\namend Armed\n  may take Axe, Bow\nunit Monk is Armed in Core\n  may not take Axe",
        [("Monk: Bow", 4, []), ("Monk: Axe", 2, ["not-offered"])],
    ),
    "one price for all models": (
        "unit Mob in Core\n  cost (if unit ≤ 10 models then 80 else 190) for all models\n"
        "  each model may take Sword\namend Mob\n  cost usual + 1 for all models",
        [("10 Mob", 81, []), ("11 Mob: Sword", 202, [])],
    ),
    "each model that it comes with": (
        "model Man\n  may take Bow\namend Hero\n  has 3 Man\n  each model may take Axe",
        [("Hero: Axe", 106, []), ("Hero: Axe\n  Man: Bow", 110, [])],
    ),
    "a ban on a category": ("ban Rare when Levy = 0", [("Hero", 100, ["ban"]), ("Hero\n1 Levy", 105, [])]),
}


@pytest.mark.parametrize(
    ("added", "roster", "points", "breaks"),
    [
        pytest.param(added, *case, id=f"{name}: {case[0]}")
        for name, (added, cases) in CASES.items()
        for case in cases
    ],
)
def test_price_and_verdict(added, roster, points, breaks):
    outcome = checker(START + added).check(f"Points: 1000\n{roster}")
    assert (outcome.costs.get("points"), broken(outcome)) == (points, breaks), outcome.findings
    assert sum(outcome.categories.values()) == (points or 0)


def test_each_army_of_a_team_is_judged_by_its_own_book():
    team = checker(
        'rulebook "Pairs"\nuse "lib"\nforce Side\n'
        '  from "men" whole\n  set points limit: 50%\nrule "Once": Crown ≤ 1',
        men='rulebook "Men"\nuse "lib"\nrule "Heroes": Rare ≤ 50%\n'
        "unit King in Rare\n  cost 100\n  limit 1 to 1\n  may take Crown",
        lib="category Rare\nitem Crown",
    )
    assert broken(team.check("Points: 400\nSide\n  King: Crown\nSide\n  King")) == []
    assert broken(team.check("Points: 400\n2 Side\n  King: Crown")) == ["Once"]
    assert broken(team.check("Points: 398\n2 Side\n  King")) == ["Heroes"]
    assert broken(team.check("Points: 400\nSide\n  King\nSide")) == ["limit"]
    assert broken(team.check("Points: 900\nSide\n  5 King")) == ["Heroes", "limit", "over-limit"]
