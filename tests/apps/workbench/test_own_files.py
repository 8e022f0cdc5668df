"""Renaming, deleting and restoring a player's own files in a site."""

import io
import zipfile

import pytest

from orbat.apps.workbench.replies import ListedFile
from orbat.apps.workbench.routes import Workbench
from orbat.base import limits
from support.commands import run_in_process
from support.sample_game import BOOK, write
from support.workbench import RouteCaller, saved_roster, sent

LAX = 'variant "Lax" of "marches"\ndrop rule "Size"\n'
FEW = "Army: The Few\nRulebook: marches\nHouse rules: lax  # ours\nPoints: 40\n4 Levy\n"
STRICT = LAX.replace('drop rule "Size"', "ban Giant")


@pytest.fixture
def ask(tmp_path):
    """The club has published Marches, and the player has an army that is legal only by their own rules."""
    write(tmp_path, {"marches.orbat": BOOK, "lax.orbat": LAX, "few.roster": FEW})
    caller = RouteCaller(tmp_path)
    caller.workbench = Workbench(tmp_path, [ListedFile("marches.orbat", "rulebook", "Marches", [], True)])
    return caller


def verdict(ask, path):
    return ask("check", text=ask("read", path=path)["text"], path=path)["verdict"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return packed.getvalue()


def restore(ask, files, status=200, **fields):
    return ask("own_restore", status, file=sent("backup.zip", zipped(files)), **fields)


def start_event(ask, **terms):
    event = ask("event_terms", name="Spring", **terms)["event"]
    ask("event_enter", event=event, player="Ann", text=FEW)
    return event


def test_a_game_and_an_event_are_each_one_item_and_the_clubs_files_are_none(ask, tmp_path):
    saved_roster(tmp_path)
    start_event(ask)
    assert sorted(tuple(each.values()) for each in ask("own_items")["items"]) == [
        ("few.roster", "army", "The Few"),
        ("lax.orbat", "rules", "Lax"),
        ("skirmish", "game", "Skirmish"),
        ("spring-event", "event", "Spring"),
    ]


def test_what_names_renamed_rules_follows_them(ask, tmp_path):
    write(tmp_path, {"more.orbat": 'variant "lax" of "marches"\nuse "lax.orbat" # not "lax"\n'})
    event = start_event(ask, game="../marches", pack="../lax")
    users = ask("own_users", path="lax.orbat")["paths"]
    assert users == ["few.roster", "more.orbat", event]

    reply = ask("own_move", path="lax.orbat", name="Easy going", texts={"new:1": FEW})

    assert reply["moves"] == {"lax.orbat": "Easy going.orbat"}
    assert (
        reply["texts"]["new:1"] == FEW.replace("lax", "Easy going") == ask("read", path="few.roster")["text"]
    )
    assert verdict(ask, "few.roster") == "legal"
    more = ask("read", path="more.orbat")["text"]
    assert more == 'variant "lax" of "marches"\nuse "Easy going.orbat" # not "lax"\n'
    table = ask("event_table", event=event)
    assert (table["pack"], table["rows"][0]["checked"]["verdict"]) == ("../Easy going", "legal")
    assert (tmp_path / event / "lists/ann-1.txt").read_text() == FEW


def test_what_names_a_renamed_game_follows_it(ask, tmp_path):
    saved_roster(tmp_path)
    army = "Rulebook: skirmish/rangers\nHouse rules: pack\nScout\n"
    write(tmp_path, {"scouts.roster": army, "pack.orbat": 'variant "Pack" of "skirmish"\n'})
    ask("own_move", path="skirmish", name="Night Raids")
    assert ask("read", path="scouts.roster")["text"] == army.replace("skirmish", "night-raids")
    assert ask("read", path="pack.orbat")["text"] == 'variant "Pack" of "night-raids"\n'
    assert verdict(ask, "scouts.roster") == "legal"


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("marches", 403),
        ("nippon", 409),
        ("draft", 409),
        ("../up", 422),
        ("a, b", 422),
        (" ", 422),
        ("con", 403),
    ],
)
def test_a_name_that_is_taken_or_unusable_is_refused(ask, tmp_path, name, status):
    before = contents(tmp_path)
    ask("own_move", status, path="lax.orbat", name=name, texts={"draft.orbat": ""})
    assert contents(tmp_path) == before


def test_only_the_players_own_can_be_deleted(ask, tmp_path):
    event = start_event(ask)
    for path in ("marches.orbat", "", "..", f"{event}/lists"):
        ask("own_delete", 404, path=path)
    for path in (event, "few.roster"):
        ask("own_delete", path=path)
    assert sorted(contents(tmp_path)) == ["lax.orbat", "marches.orbat"]


def test_orbat_serve_deletes_and_moves_nothing(ask, tmp_path):
    served, before = RouteCaller(tmp_path), contents(tmp_path)
    served("own_delete", 403, path="few.roster")
    served("own_move", 403, path="few.roster", name="other")
    served("own_follow", 403, moves={"lax.orbat": "other.orbat"})
    restore(served, {"other.roster": FEW}, 403)
    assert contents(tmp_path) == before


def test_a_backup_brings_back_games_and_events_whole(ask, tmp_path):
    saved_roster(tmp_path)
    event = start_event(ask, pack="../lax")
    before = contents(tmp_path)
    for path in (event, "skirmish", "lax.orbat"):
        ask("own_delete", path=path)
    reply = restore(ask, {f"orbat-backup-2026-01-01/{path}": data for path, data in before.items()})
    assert (reply["added"], reply["known"]) == (
        ["lax.orbat", "skirmish", event],
        ["few.roster", "marches.orbat"],
    )
    assert contents(tmp_path) == before


def test_restoring_replaces_nothing_and_each_army_keeps_its_own_rules(ask, tmp_path):
    backup = {"few.roster": FEW, "lax.orbat": STRICT}
    before = contents(tmp_path)
    assert restore(ask, backup)["renamed"] == {"few.roster": "few-2.roster", "lax.orbat": "lax-2.orbat"}
    assert contents(tmp_path).items() > before.items()
    assert (verdict(ask, "few.roster"), verdict(ask, "few-2.roster")) == ("legal", "illegal")
    assert run_in_process(["check", "few-2.roster"], tmp_path).returncode == 1
    after = contents(tmp_path)
    assert restore(ask, backup)["known"] == list(backup)
    assert contents(tmp_path) == after


def test_a_backup_takes_the_place_of_no_published_or_bundled_file_and_of_no_draft(ask, tmp_path):
    backup = {"draft.orbat": LAX, "marches.orbat": "# mine", "nippon.orbat": BOOK}
    reply = restore(ask, backup, texts={"draft.orbat": STRICT})
    assert reply["renamed"] == {path: path.replace(".", "-2.") for path in backup}
    assert (tmp_path / "marches.orbat").read_text() == BOOK


def test_what_is_left_out_of_a_backup_is_named(ask):
    unusable = ["a:b.roster", "few.roster/inner.roster", "notes.txt"]
    reply = restore(ask, dict.fromkeys(["league\\new.roster", "__MACOSX/._new.roster", *unusable], FEW))
    assert (reply["added"], reply["left_out"]) == (["league/new.roster"], unusable)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (zipped({"new.roster": FEW, "../out.roster": FEW}), "leads outside"),
        (zipped({"/out.roster": FEW}), "leads outside"),
        (zipped({"new.roster": FEW})[:-30], "cut short or damaged"),
        (zipped({"game.gst": "<gameSystem/>"}), "is not a backup"),
        (FEW.encode(), "is not a backup"),
        (zipped({"new.roster": bytes(1_000_001)}), "more than the limit of 1 MB"),
        (zipped({f"{number}.roster": "" for number in range(4)}), "more than the limit of 3 files"),
    ],
    ids=["upwards", "absolute", "cut", "game", "text", "large", "many"],
)
def test_a_bad_backup_changes_nothing(ask, tmp_path, monkeypatch, data, said):
    monkeypatch.setattr(limits, "BACKUP_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "BACKUP_FILES", 3)
    before = contents(tmp_path)
    assert said in ask("own_restore", 413 if "files" in said else 422, file=sent("b.zip", data))["error"]
    assert contents(tmp_path) == before
