"""The short form of an imported unit, as `orbat print` writes it."""

import pytest

from orbat.exchange.print.forum import as_list, as_text
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.lookup import Reference
from support.battlescribe_xml import Imported, catalogue, entry, maximum, minimum, pick, roster, unit
from support.nested_game import nested_game


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return nested_game(tmp_path_factory.mktemp("game"))


def lines_for(game, text):
    outcome = GameChecker([Reference(str(game.folder))]).check(text)
    written = as_list(outcome, str(game.folder)).text
    assert game.book.check(written).to_dict()["costs"] == outcome.to_dict()["costs"]
    return written.partition("\n\n")[2].splitlines()


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("Captain: Captain (Lance)", "Captain: Lance"),
        ("Captain: Captain (Relics (Old Sword, Lucky Coin))", "Captain: Old Sword, Lucky Coin"),
        ("Cannon: Gun, 3 Crew", "Cannon"),
        ("Pikemen: 25 Pikeman (Shield), Musician", "25 Pikemen: Shield, Musician"),
        ("Pikemen: 10 Pikeman, Champion (Charm)", "10 Pikemen: Champion, Charm"),
        ("Pikemen: 3 Pikeman (Shield), 9 Pikeman", "12 Pikemen: 3 Shield"),
        ("Pikemen: 4 Pikeman", "4 Pikemen"),
        ("Pikemen: 4 Pikeman, 6 Pikeman", "10 Pikemen"),
        ("Pikemen: 10 Pikeman\n  Pikemen: 10 Pikeman", "10 Pikemen\n10 Pikemen"),
    ],
)
def test_a_unit_is_written_as_its_army_book_has_it(game, long, short):
    assert lines_for(game, f"Rulebook: north\nPatrol\n  {long}\n") == short.splitlines()


def test_like_units_share_a_line_in_a_printed_list(game):
    outcome = GameChecker([Reference(str(game.folder))]).check("10 Pikemen\n10 Pikemen\n")
    assert "\n2x 10 Pikemen [100 pts]\n" in as_text(outcome)


def test_the_force_keeps_its_line_where_there_are_several(tmp_path):
    assert lines_for(nested_game(tmp_path, ("Patrol", "Siege")), "Cannon\n") == ["Patrol", "  Cannon"]


def test_only_the_unit_that_would_be_misread_is_longer(tmp_path):
    def model(name):
        return entry(
            name,
            minimum(1),
            maximum(1),
            entry(f"{name} axe", maximum(1), name="Axe", points=len(name)),
            type="model",
        )

    game = Imported(
        tmp_path, catalogue(unit("Pair", model("Al"), model("Berta")), unit("Guard", model("Cy")))
    )
    assert lines_for(game, "Pair: Al, Berta (Axe)\nGuard: Cy (Axe)\n") == [
        "Pair",
        "  Berta: Axe",
        "Guard: Axe",
    ]


def test_a_saved_roster_is_printed_short_and_with_its_prices(game):
    saved = roster(
        pick("Cannon", pick("Gun"), pick("Crew", number=3)), pick("Pikemen", pick("Pikeman", number=12))
    )
    text = as_text(GameChecker([Reference(str(game.folder))]).check(saved), str(game.folder))
    assert "\nCannon [100 pts]\n12 Pikemen [60 pts]\n\nTotal: 160 pts\n" in text
