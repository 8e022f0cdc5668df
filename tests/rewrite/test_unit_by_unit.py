"""Fix, fill and the workbench's clicks, on short lists and on an app's export."""

import shutil

import pytest

from orbat.tools.solve.fill import fill
from orbat.tools.solve.fix import fix
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from support.nested_game import EXPORT, nested_game
from support.solver import AMPLE_TIME
from support.workbench import RouteCaller, sent


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return nested_game(tmp_path_factory.mktemp("game"), ("Patrol", "Siege"))


@pytest.fixture(scope="module")
def north(game):
    return load_ruleset([Reference(str(game.folder / "north"))])


@pytest.fixture(scope="module")
def ask(game):
    return RouteCaller(game.folder.parent)


def click(action, name, *at, **more):
    return {"do": action, "at": at, "name": name, **more}


def codes(report):
    return {each["code"] for each in report["findings"]} - {"assumed", "no-limit"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("3 pikemen: shields  # few\nCannon\n", "10 pikemen: shields  # few\nCannon\n"),
        ("Cannon\r\nScout\r\n", "Cannon\r\nScout: Hold\r\n"),
        ("Siege\n  Cannon\n  - 2 Pikemen [10 pts]\n", "Siege\n  Cannon\n  - 10 Pikemen [50 pts]\n"),
    ],
)
def test_fix_completes_a_unit_though_deleting_it_would_move_fewer_points(north, before, after):
    answer = fix(north, before, 500, AMPLE_TIME)
    assert (answer.text, answer.proved) == (after, True)


@pytest.mark.parametrize("word", ["pts", "Pkt", "Punkte"])
def test_a_new_unit_has_its_price_in_the_words_of_the_list(ask, word):
    text = f"Rulebook: out/north\nCannon (100 {word})\n"
    reply = ask("build", text=text, edits=[click("copy", "Cannon", 0, 0)])
    assert reply["text"] == f"{text}Cannon (100 {word})\n"


def test_fix_makes_room_for_a_unit_that_it_completes(north):
    assert fix(north, "2 Pikemen\n20 Pikemen\n", 110, AMPLE_TIME).text == "10 Pikemen\n12 Pikemen\n"


def test_fix_deletes_a_unit_that_cannot_be_completed(north):
    assert fix(north, "2 Pikemen\nCaptain\n", 45, AMPLE_TIME).text == "Captain\n"


def test_fix_edits_an_export_in_place_with_its_sums(north):
    answer = fix(north, EXPORT, 240, AMPLE_TIME)
    assert answer.text == (
        EXPORT.replace("20 Pikemen [100", "18 Pikemen [90").replace("[150", "[140").replace("[250", "[240")
    )


@pytest.mark.parametrize("text", ["", "Captain\n", EXPORT])
def test_fill_names_nothing_that_is_compulsory(game, north, text):
    answer = fill(north, text, 600, control=AMPLE_TIME)
    report = game.book.check(f"Rulebook: north\n{answer.text}" * (not text) or answer.text, 600).to_dict()
    assert (report["verdict"], report["costs"]["points"], codes(report)) == ("legal", 600, set())
    assert not any(word in answer.text for word in ("Crew", "Gun", "Relics", "Captain: Captain"))


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (click("take", "Cannon", 0), "captain: lance  # the boss\n20 Pikemen\nCannon\n"),
        (click("take", "Shield", 0, 1, 0), "captain: lance  # the boss\n20 Pikemen: Shield\n"),
        (click("count", "Pikeman", 0, 1, 0, count=25), "captain: lance  # the boss\n25 Pikemen\n"),
        (click("drop", "Lance", 0, 0, 0), "Captain  # the boss\n20 Pikemen\n"),
        (click("remove", "Captain", 0, 0), "# the boss\n20 Pikemen\n"),
        (click("copy", "Pikemen", 0, 1), "captain: lance  # the boss\n20 Pikemen\n20 Pikemen\n"),
    ],
)
def test_a_click_on_a_short_list_that_names_no_book(ask, edit, after):
    reply = ask("build", text="captain: lance  # the boss\n20 Pikemen\n", edits=[edit])
    assert (reply["text"], reply["header"]["rulebook"]) == (after, "out/north")


def test_a_new_unit_is_the_one_that_opens(ask):
    reply = ask("build", text="Captain\nCannon\n", edits=[click("take", "Pikemen", 0)])
    assert (reply["text"], reply["army"]["focus"]) == ("Captain\n10 Pikemen\nCannon\n", [0, 1])


def test_a_click_on_an_export_follows_its_style_and_puts_its_sums_right(ask):
    edits = [click("take", "Champion", 0, 1), click("drop", "Lance", 0, 0, 0), click("copy", "Cannon", 0, 2)]
    reply = ask("build", text=EXPORT, edits=edits)
    expected = EXPORT.replace("[250", "[351").replace("[150", "[151").replace("Units [100", "Units [200")
    expected = expected.replace("[50 pts]\n- Lance", "[45 pts]").replace("Pikemen [100", "Pikemen [106")
    expected = expected.replace("Musician", "Musician\n- Champion")
    assert reply["text"] == expected.replace("Cannon [100 pts]\n", "Cannon [100 pts]\n" * 2)
    assert not codes(reply["report"])


def test_a_list_that_cannot_be_edited_in_place_keeps_its_title_limit_and_comments(ask):
    text = "Night Raid\nPoints: 500\n\n# mine\nCannon  # loud\n"
    reply = ask("build", text=text, edits=[click("take", "Siege"), click("remove", "Patrol", 0)])
    assert all(words in reply["text"] for words in ("Night Raid", "Points: 500", "# mine", "# loud"))
    assert [each["name"] for each in reply["report"]["picks"]] == ["Siege"]


def test_a_line_that_is_not_understood_is_never_written_again(ask):
    text = "Rulebook: out/north\nCaptain: Lance, Zweihander\nCannon\n"
    assert "Line 2" in ask("build", 422, text=text, edits=[click("drop", "Lance", 0, 0, 0)])["error"]
    assert ask("build", text=text, edits=[click("remove", "Cannon", 0, 1)])["text"] == text.replace(
        "Cannon\n", ""
    )


def test_the_book_is_named_once_the_units_no_longer_tell_it(ask):
    reply = ask("build", text="Cannon\nScout\n", edits=[click("remove", "Cannon", 0, 0)])
    assert (reply["text"], reply["report"]["rulebook"]) == ("Rulebook: north\n\nScout\n", "North")


@pytest.mark.parametrize("terms", [{}, {"rulebook": "out"}])
def test_the_organiser_finds_each_lists_book(ask, terms):
    lists = [
        sent("a.txt", EXPORT.encode()),
        sent("b.txt", b"6 Riders"),
        sent("c.txt", b"Rulebook: south\nScout"),
    ]
    rows = ask("event", rosters=lists, points=500, **terms)["results"]
    assert [(row["verdict"], row["spent"].split()[0]) for row in rows] == [
        ("legal", "250"),
        ("legal", "72"),
        ("legal", "9"),
    ]


def test_house_rules_that_a_list_names_are_not_left_out(ask):
    assert ask("check", text="House rules: missing\nCannon\n")["verdict"] == "undecided"


def test_a_list_for_no_imported_game_is_still_asked_for_its_book(ask):
    assert (
        "No rulebook is named" in ask("check", text="Daimyo\n20 Samurai\nCannon\n")["findings"][0]["message"]
    )


def test_each_command_finds_the_book_in_a_games_folder(game, orbat_command, tmp_path):
    (tmp_path / "army.txt").write_text("2 Riders\n")
    shutil.copytree(game.folder, tmp_path / "new")
    book = tmp_path / "new/south.orbat"
    book.write_text(book.read_text().replace("12 points", "13 points"))
    assert orbat_command("fix", "army.txt", "-r", game.folder, "--write").returncode == 0
    assert (tmp_path / "army.txt").read_text() == "5 Riders\n"
    assert orbat_command("print", "army.txt", "-r", game.folder, "-o", "forum.txt").returncode == 0
    assert "5 Riders [60 pts]" in (tmp_path / "forum.txt").read_text()
    assert "60 → 65 points" in orbat_command("diff", game.folder, "new", "army.txt").stdout
