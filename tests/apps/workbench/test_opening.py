"""A list of any origin is opened in the workbench, and changed by clicks."""

import base64
import json

import pytest

from orbat.workspace.check_files import FileChecker
from support.battlescribe_xml import (
    Imported,
    catalogue,
    entry,
    force_entry,
    group,
    maximum,
    minimum,
    pick,
    system,
    unit,
)
from support.marches import import_release, rosz, saved
from support.workbench import RouteCaller, sent

HEAD = "Rulebook: nippon\n\n"
NORTH = "Rulebook: marches/north\nPoints: 500\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three games. The one that sorts first is another game, and the next is the older release."""
    folder = tmp_path_factory.mktemp("armies")
    import_release(folder / "another", game="other")
    import_release(folder / "early-marches", revision=1, lord=40)
    import_release(folder / "marches", revision=2)
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    return RouteCaller(folder)


def click(ask, text, action, name, *at, **more):
    return ask("build", text=text, edits=[{"do": action, "at": at, "name": name, **more}])


def opened(ask, roster):
    return ask("build", text=ask("read", **sent("army.rosz", rosz(roster)))["text"])


def messages(reply):
    return " ".join(each["message"] for each in reply["report"]["findings"])


@pytest.mark.parametrize(("revision", "game", "points"), [(1, "early-marches", 40), (2, "marches", 50)])
def test_a_saved_roster_is_checked_against_the_release_that_it_was_made_with(ask, revision, game, points):
    reply = opened(ask, saved(pick("Lord"), revision=revision, total=points))
    assert (reply["header"]["rulebook"], reply["report"]["findings"]) == (f"{game}/north", [])


def test_a_stale_total_and_revision_are_warned_of_also_after_a_click(ask):
    reply = opened(ask, saved(pick("Lord"), revision=7, total=45))
    for each in (reply, click(ask, reply["text"], "take", "Guard", 0)):
        assert each["report"]["verdict"] == "legal"
        assert "made with revision 7 of North, and is checked against revision 2" in messages(each)
        assert "records 45 points, but it costs 50" in messages(each)


def test_the_names_and_notes_that_a_saved_roster_loses_are_quoted(ask):
    lord = pick("Lord").replace(" name=", ' customName="Ulf #1" customNotes="Left&#10;Cannon" name=')
    reply = opened(ask, saved(lord, revision=2))
    assert (reply["report"]["verdict"], reply["report"]["costs"]["points"]) == ("legal", 50)
    assert "left out: “Ulf #1”, “Left Cannon”." in messages(reply)


def test_a_header_that_names_only_a_game_is_told_its_books(ask, folder):
    said = messages(ask("build", text="Rulebook: marches\nLord\n"))
    assert "with marches/north or marches/south" in said
    assert str(folder) not in said + messages({"report": ask("check", text="Zzyzx", rulebook="marches")})


def test_a_roster_for_a_missing_book_or_game_names_it_and_no_command(ask):
    for old, new in (('catalogueId="north"', 'catalogueId="West"'), ('Id="game"', 'Id="West"')):
        error = ask("read", 422, **sent("a.ros", saved(pick("Lord")).replace(old, new).encode()))["error"]
        assert "West" in error
        assert "`" not in error


def test_a_stale_pick_is_named_and_keeps_the_list_undecided_until_it_is_given_up(ask, folder):
    reply = opened(ask, saved(pick("Lord", pick("Sword"), pick("Old #1 Axe")), pick("Dragon"), revision=2))
    reply = click(ask, reply["text"], "take", "Guard", 0)
    assert (reply["report"]["verdict"], reply["report"]["costs"]["points"]) == ("undecided", 75)
    assert "Old #1 Axe no longer exists under Lord" in messages(reply)
    assert "Dragon" in messages(reply)
    checked = FileChecker(None, None, None).check_text(str(folder / "a.roster"), reply["text"])
    assert checked.outcome.verdict == "undecided"
    ask("rosz", 422, text=reply["text"])
    assert click(ask, reply["text"], "header", "Not converted", value="")["report"]["verdict"] == "legal"


@pytest.mark.parametrize("picks", [[pick("Guard")] * 4, [pick("Guard", number=4)]])
def test_like_units_of_a_saved_roster_change_one_by_one(ask, picks):
    reply = click(ask, opened(ask, saved(*picks, revision=2))["text"], "take", "Shield", 0, 1)
    assert reply["text"].endswith("Guard\nGuard: Shield\nGuard\nGuard\n")


@pytest.mark.parametrize(
    ("before", "action", "name", "after"),
    [
        ("2x 10 Samurai", "take", "Spear", "10 Samurai: Spear\n10 Samurai"),
        ("3x 10 Samurai: Spear  # left", "drop", "Spear", "10 Samurai  # left\n2x 10 Samurai: Spear"),
        ("2x 10 Samurai [190 pts]", "count", "Samurai", "11 Samurai\n10 Samurai"),
    ],
)
def test_like_units_on_one_line_change_one_by_one(ask, before, action, name, after):
    reply = click(ask, f"{HEAD}{before}\nOni\n", action, name, 0, count=11)
    assert reply["text"] == f"{HEAD}{after}\nOni\n"


def test_a_list_is_saved_as_a_rosz_that_opens_as_the_same_army(ask):
    text = f"Army: Watch\n{NORTH}\nLord: Sword\nGuard\n"
    data = base64.b64decode(ask("rosz", text=text)["data"])
    assert ask("read", **sent("watch.rosz", data))["text"] == text
    assert "not imported" in ask("rosz", 422, text=f"{HEAD}Daimyo")["error"]


@pytest.mark.parametrize(
    "pasted",
    [
        "Lord: Sword\n",
        saved(pick("Lord", pick("Sword")), revision=2),
        "<html><body><p>Lord: Sword</p></body></html>",
        r"{\rtf1 Lord: Sword\par}",
        json.dumps(
            {
                "name": "Watch",
                "game": "the-old-world",
                "army": "north",
                "points": 500,
                "characters": [
                    {
                        "name_en": "Lord",
                        "points": 50,
                        "options": [{"name_en": "Sword", "points": 5, "active": True}],
                    }
                ],
            }
        ),
    ],
)
def test_a_pasted_list_in_any_format_goes_on_by_clicks(ask, pasted):
    text = ask("start", text=pasted, rulebook="marches", points="300")["text"]
    reply = click(ask, text, "take", "Guard", 0)
    assert reply["header"]["rulebook"] == "marches/north"
    assert (reply["report"]["costs"]["points"], reply["report"]["limit"]) == (75, 300)


def test_a_json_list_keeps_its_name(ask):
    lord = {"name_en": "Lord", "points": 50}
    pasted = {"name": "Watch", "game": "the-old-world", "army": "north", "points": 500, "characters": [lord]}
    assert ask("start", text=json.dumps(pasted), rulebook="marches")["text"].startswith("Army: Watch\n")


def test_an_export_keeps_its_name_unless_it_is_given_another(ask):
    pasted = "===\nNight raid [50 pts]\nFantasy: The Marches, North\n===\n\n"
    pasted += "++ Characters [50 pts] ++\n\nLord [50 pts]\n"
    for given, name in (("", "Night raid"), ("Watch", "Watch")):
        reply = ask("build", text=ask("start", text=pasted, rulebook="marches/north", army=given)["text"])
        assert (reply["header"]["army"], reply["report"]["costs"]["points"]) == (name, 50)
        assert ask("print", text=reply["text"], format="txt")["text"].count("Night raid") == 1


def test_a_list_for_another_game_overrules_the_rulebook_that_the_page_offered(ask):
    assert "/north" in ask("start", text="Lord\nGuard\n", rulebook="nippon")["text"]
    assert "Rulebook: nippon" in ask("start", text="Daimyo\n20 Samurai\n", rulebook="nippon")["text"]
    assert "Choose a faction" in ask("start", 422, rulebook="marches")["error"]


def test_an_imported_army_takes_units_with_no_force_added_first(ask):
    army = ask("build", text=NORTH)["army"]
    assert (army["rows"], army["takes"]) == ([], "unit")
    assert [group["title"] for group in army["catalogue"]["groups"]] == ["Core", "Rare"]
    reply = click(ask, NORTH, "take", "Lord", *army["catalogue"]["at"])
    assert (reply["text"], reply["army"]["focus"]) == (f"{NORTH}\nPatrol\n  Lord\n", [0, 0])
    assert ask("build", text=f"{NORTH}Lord\n")["army"]["catalogue"]["at"] == [0]
    forces = ask("build", text=NORTH, focus=[])["army"]["catalogue"]["groups"]
    assert [choice["name"] for choice in forces[0]["choices"]] == ["Patrol"]


def test_a_first_unit_goes_in_the_inner_force_that_takes_units_and_has_its_default_models(tmp_path):
    models = [entry(name, type="model", points=10) for name in ("Archer", "Slinger")]
    choice = group("Models", minimum(5), maximum(10), *models, defaultSelectionEntryId="Archer")
    forces = [
        force_entry(name, force_entry(f"{name} Regiment"), slots=["Rare"]) for name in ("Battle", "Raid")
    ]
    Imported(tmp_path, catalogue(unit("Levy", choice)), game=system(forces=forces))
    ask, text = RouteCaller(tmp_path), "Rulebook: out/north\n"
    at = ask("build", text=text)["army"]["catalogue"]["at"]
    assert click(ask, text, "take", "Levy", *at)["text"].endswith("Battle\n  Battle Regiment\n    5 Levy\n")
    reply = click(ask, text, "take", "Raid")
    assert reply["text"].endswith("Raid\n  Raid Regiment\n")
    assert reply["army"]["catalogue"]["at"] == [0, 0]


def test_an_option_that_is_not_offered_can_be_taken_off(ask):
    text = f"{HEAD}40 Ashigaru, spears, yori\n"
    assert click(ask, text, "drop", "Yori", 0)["text"] == f"{HEAD}40 Ashigaru: Spear\n"


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        ("Characters\nDaimyo\n\nMonsters\nOni\n", "Samurai Hero", "Daimyo\nSamurai Hero\n\nMonsters"),
        ("## Characters\n- Daimyo\n## Monsters\n- Oni\n", "Samurai Hero", "- Daimyo\n- Samurai Hero\n##"),
        ("Characters\n\nMonsters\nOni\n", "Daimyo", "Characters\nDaimyo\n\nMonsters"),
        ("CHARACTERS\nDaimyo\n", "Oni", "Daimyo\n\nMONSTERS\nOni\n"),
        ("# my boss\nDaimyo\nOni\n", "Samurai Hero", "Oni\nSamurai Hero\n"),
    ],
)
def test_a_new_unit_goes_under_its_own_heading(ask, before, name, after):
    reply = click(ask, HEAD + before, "take", name)
    assert after in reply["text"]
    assert reply["army"]["rows"][reply["army"]["focus"][0]]["name"] == name


def test_a_new_unit_gets_a_heading_in_the_style_of_an_export(ask):
    export = "===\nWatch [50 pts]\nGame, North\n===\n\n++ Core Units [50 pts] ++\n\nLord [50 pts]\n\n"
    text = ask("start", text=f'{export}---\nCreated with "Old World Builder"\n', rulebook="marches")["text"]
    reply = click(ask, text, "take", "Cannon", 0)
    assert "Core Units [50 pts] ++\n\nLord [50 pts]\n\n++ Rare Units [80 pts] ++\n" in reply["text"]
    assert "Watch [130 pts]" in reply["text"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("20 Samurai\nTotal: 190 pts\n", "21 Samurai\nTotal: 199.5 pts\n"),
        ("20 Samurai\nPoints: 190\n", "21 Samurai\nTotal: 199.5\n"),
        ("20 Samurai\nPoints: 500\n", "21 Samurai\nPoints: 500\n"),
        ("20 Samurai\nTotal: 400\n", "21 Samurai\nTotal: 400\n"),
        ("Regiments [190 pts]\n20 Samurai\n", "Regiments [199.5 pts]\n21 Samurai\n"),
        ("20 Samurai\n\n# Illegal, by rules 0a1b.\n# error: No General.\n# mine\n", "21 Samurai\n\n# mine\n"),
    ],
)
def test_what_a_list_says_of_itself_is_kept_or_brought_up_to_date(ask, before, after):
    assert click(ask, HEAD + before, "count", "Samurai", 0, count=21)["text"] == HEAD + after


def test_a_fixed_list_loses_its_old_verdict(ask):
    printed = ask("print", text=f"{HEAD}20 Samurai\n", points=500, format="txt")["text"]
    assert "# Illegal" in printed
    assert "#" not in ask("fix", text=printed)["text"]


def test_a_limit_does_not_overwrite_the_points_at_the_end_of_a_list(ask):
    text = ask("start", text="20 Samurai\nPoints: 396\n", rulebook="nippon", points="500")["text"]
    assert text == "Rulebook: nippon\nPoints: 500\n20 Samurai\nPoints: 396\n"
    assert ask("build", text=f"{HEAD}20 Samurai\nPoints: 396\n")["header"]["points"] == ""


@pytest.mark.parametrize("format", ["txt", "md"])
def test_a_printed_list_keeps_its_name_and_leaves_nothing_stale_after_a_click(ask, format):
    text = ask("start", text="Daimyo\n20 Samurai\n", rulebook="nippon", army="List #2", points="500")["text"]
    printed = ask("print", text=text, format=format)["text"]
    assert "190 pts" in printed
    assert "Legal" in printed
    assert printed.startswith("**Army:**" if format == "md" else "Army:")
    reply = click(ask, printed, "count", "Samurai", 1, count=21)
    assert (reply["header"]["army"], reply["report"]["findings"]) == ("List #2", [])
    assert "Legal" not in reply["text"]
