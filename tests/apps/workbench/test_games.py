"""The workbench's routes that fetch and import games. Only a local stand-in for GitHub is ever asked."""

import json
import threading

import pytest

from support.battlescribe_xml import pick
from support.marches import REPOSITORY, release, rosz, saved
from support.mock_github import zip_of
from support.workbench import RouteCaller, sent


@pytest.fixture
def ask(tmp_path):
    return RouteCaller(tmp_path)


def test_a_fetched_game_is_listed_used_read_and_updated(ask, github):
    github.publish(REPOSITORY, release(), "v1")
    assert ask("get", game=REPOSITORY)["summary"].startswith("Got marches: 2 rulebooks, from v1")
    (game,) = ask("games")["games"]
    assert (game["title"], game["installed"]) == ("Game", True)
    assert [book["name"] for book in game["books"]] == ["marches/north", "marches/south"]

    text = ask("read", **sent("a.rosz", rosz(saved(pick("Lord", pick("Sword", number=2))))))["text"]
    assert "Rulebook: marches/north" in text
    source = ask("check", text=text)["findings"][0]["source"]
    assert "Sword" in ask("read", path=source["file"])["text"].splitlines()[source["line"] - 1]
    ask("save", 403, path=source["file"], text="")

    assert "up to date" in ask("get", game="marches")["summary"]
    github.publish(REPOSITORY, release(lord=60), "v2")
    assert "Lord: cost 50 → 60" in ask("get", game="marches")["changes"]
    assert ask("check", text="Rulebook: marches/north\nLord")["costs"]["points"] == 60


def test_progress_is_told_while_a_game_is_fetched_and_a_cancelled_one_leaves_nothing(ask, github):
    github.publish(REPOSITORY, release())
    cancelled, seen, reply = threading.Event(), [], github.reply

    def watched(target, headers):
        seen.append(ask("progress", job="7")["step"])
        if "codeload" in target:
            cancelled.set()
        return reply(target, headers)

    github.reply = watched
    status, _ = ask.workbench.answer("get", json.dumps({"game": REPOSITORY, "job": "7"}).encode(), cancelled)
    assert (status, seen[0], ask("games")["games"]) == (400, "Looking for the latest data", [])


def test_dropped_data_is_imported_into_the_folder_and_replaced_only_if_asked(ask, tmp_path):
    def files(**more):
        return [sent("data.zip", zip_of(release(**more) | {"README.md": "Ours"}, "marches-main/"))]

    assert ask("import", files=files(), name="The Marches")["name"] == "the-marches"
    ask("import", 409, files=files(lord=60), name="The Marches")
    ask("import", files=files(lord=60), name="The Marches", replace=True)
    assert ask("check", text="Rulebook: the-marches/north\nLord")["costs"]["points"] == 60
    (tmp_path / "mine").mkdir()
    for name in ("mine", "nippon", "..", ""):
        ask("import", 422, files=files(), name=name, replace=True)
    assert "Windows does not allow" in ask("import", 403, files=files(), name="CON")["error"]
    assert [game["installed"] for game in ask("games")["games"]] == [False]


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"a.zip": zip_of(release())}, "game"),
        ({name: text.encode() for name, text in release().items()}, "game"),
        ({"a.zip": zip_of({"a.txt": "Oni", "b.json": "{}"})}, "event"),
        ({"a.zip": rosz(saved())}, "roster"),
        ({"a.json": b'{"roster": {}}'}, "roster"),
        ({"a.zip": b"PK\x03\x04 cut short"}, "roster"),
    ],
)
def test_dropped_files_are_told_apart(ask, files, kind):
    assert ask("identify", files=[sent(*each) for each in files.items()])["kind"] == kind


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("get", {"game": "no such game"}),
        ("get", {"game": "ftp://"}),
        ("check", {"text": "Rulebook: no-such-book\nOni"}),
        ("check", {"text": "Rulebook: ../outside\nOni"}),
        ("check", {"text": "Rulebook: club-night\nOni"}),
        ("check", {"text": "Rulebook: nippon\nHouse rules: nippon\nOni"}),
        ("check", {"text": saved(), "rulebook": "nippon"}),
        ("read", sent("a.cat", b"<?xml version='1.0'?><catalogue/>")),
        ("fill", {"text": "Rulebook: nippon\nOni"}),
    ],
)
def test_no_message_names_a_command_a_flag_or_a_bundled_path(ask, github, route, fields):
    _, reply = ask.workbench.answer(route, json.dumps(fields).encode())
    said = reply.get("error") or reply.get("summary") or reply["findings"][0]["message"]
    assert not any(sign in said for sign in ("`orbat ", " --", "-r ", "bundled:"))
