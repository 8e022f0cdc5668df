"""`orbat get` against a local stand-in for GitHub, and the games that it leaves for other commands."""

import json
import os
import time
from pathlib import Path

import pytest

from orbat.base import limits
from orbat.exchange.importing.published.get_game import get_game
from orbat.exchange.importing.published.sources import Address, Repository, known_games, source_of, usual_name
from orbat.workspace.installed_games import plain_name
from orbat.workspace.lookup import bundled
from support.battlescribe_xml import catalogue, entry, maximum, pick, roster, system, unit
from support.mock_github import MockGitHub, serving, zip_of
from support.workbench import RouteCaller

REPOSITORY = "club/marches"
ARMY = "Points: 100\n\nLord: Sword\n"


def release(lord=50, sword=5, most=1, others=("Guard",), south=True):
    gear = entry("Sword", maximum(1), points=sword)
    units = [unit("Lord", gear, maximum(most, "roster", id="few"), points=lord)]
    units += [unit(name, points=20) for name in others]
    files = {"game.gst": system(), "north.cat": catalogue(*units), "README.md": "Our data"}
    return files | ({"south.cat": catalogue(unit("Raider", points=9), id="south")} if south else {})


def folder(name="marches"):
    return Path(os.environ["ORBAT_GAMES"], name)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in folder().parent.rglob("*")}


def record(name="marches"):
    return json.loads((folder(name) / "battlescribe/source.json").read_text())


@pytest.fixture
def run(orbat_command):
    def command(*arguments, status=0, **others):
        done = orbat_command(*arguments, **others)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return command


@pytest.fixture
def marches(github, run, tmp_path):
    (tmp_path / "army.txt").write_text(ARMY)
    commit = github.publish(REPOSITORY, release(), "v1")
    run("get", REPOSITORY)
    return commit


def test_it_takes_the_latest_release_and_records_it(github, run):
    commit = github.publish(REPOSITORY, release(), "v1")
    github.publish(REPOSITORY, release(lord=99))
    assert f"Got marches: 2 rulebooks, from v1 (commit {commit[:7]}) of club/marches." in run(
        "get", REPOSITORY
    )
    assert record().items() >= {"source": REPOSITORY, "release": "v1", "commit": commit}.items()
    assert f"marches  Game (2 rulebooks, from v1 (commit {commit[:7]}) of club/marches)" in run("list")


def test_it_removes_no_book_of_a_game_that_it_did_not_fetch(marches, github, run):
    (folder() / "battlescribe/source.json").unlink()
    github.publish(REPOSITORY, release(south=False), "v2")
    assert "would lose" in run("get", REPOSITORY, status=2)
    assert (folder() / "south.orbat").exists()


def test_with_no_release_it_takes_the_latest_commit(github, run):
    game = known_games()[0]
    commit = github.publish(game.repository, release())
    run("get", game.name)
    assert record(game.name)["commit"] == commit


def test_with_nothing_new_it_downloads_and_writes_nothing(github, marches, run):
    times = {path: path.stat().st_mtime_ns for path in contents()}
    github.requests.clear()
    assert "marches is up to date, at v1" in run("get", "marches")
    assert len(github.requests) == 2
    assert {path: path.stat().st_mtime_ns for path in contents()} == times


def test_an_update_says_what_changed(github, marches, run):
    (folder() / "mine.txt").write_text("mine")
    github.publish(REPOSITORY, release(60, 7, most=2, others=["Scout"], south=False), "v2")
    said = run("get")
    report = (folder() / "last-update.txt").read_text("utf-8")
    for words in (
        "50 → 60 points",
        "5 → 7 points",
        "1 → 2",
        "Scout: new unit",
        "Guard: removed",
        "South (south) was removed",
    ):
        assert words in said
        assert words in report
    assert "Prices: 2 changes" in said
    assert "LEGAL: 67 of 100" in run("check", "army.txt", "-r", "marches")
    assert (folder() / "mine.txt").read_text() == "mine"
    assert not (folder() / "south.orbat").exists()


def test_a_commit_that_changes_no_rule_says_so(github, marches, run):
    github.publish(REPOSITORY, release() | {"README.md": "Reworded"}, "v2")
    assert "No price or rule changed." in run("get", "marches")


def test_a_game_stays_at_the_version_asked_for(github, marches, run):
    github.publish(REPOSITORY, release(lord=60), "v2")
    run("get", "marches", "--at", "v1")
    assert "is still at" in run("get")
    assert record()["commit"] == marches
    assert "no version v9" in run("get", "marches", "--at", "v9", status=2)
    assert "50 → 60" in run("get", "marches", "--at", "latest")
    assert "pinned" not in record()


def test_a_deleted_file_comes_back_and_an_edited_one_is_kept(github, marches, run):
    (folder() / "north.orbat").unlink()
    run("get", "marches")
    (folder() / "north.orbat").write_text((folder() / "north.orbat").read_text("utf-8") + "# mine\n", "utf-8")
    github.publish(REPOSITORY, release(lord=60), "v2")
    before = contents()
    assert "overwrite changes to north.orbat" in run("get", "marches", status=2)
    assert contents() == before
    run("get", "marches", "--force")
    assert record()["release"] == "v2"


def test_one_game_does_not_replace_another_of_the_same_name(github, marches, run):
    github.publish("rival/marches", release(lord=1))
    assert "--as NAME" in run("get", "rival/marches", status=2)
    assert "already uses" in run("get", "rival/marches", "--as", "Nippon", status=2)
    run("get", "rival/marches", "--as", "../Rival Marches")
    assert (record()["source"], record("rival-marches")["source"]) == (REPOSITORY, "rival/marches")


@pytest.mark.parametrize("headers", [{}, {"ETag": '"one"'}])
def test_an_address_is_fetched_and_updated(github, run, headers):
    github.pages["/My Game.zip"] = 200, headers, zip_of(release())
    assert "Got my-game" in run("get", f"{github.url}/My%20Game.zip")
    assert "up to date" in run("get", "my-game")
    github.pages["/My Game.zip"] = 200, {}, zip_of(release(lord=60))
    assert "50 → 60" in run("get", "my-game")


def test_a_password_in_an_address_is_not_kept(github, run):
    github.pages["/game.zip"] = 200, {}, zip_of(release())
    said = run("get", f"{github.url}/game.zip".replace("://", "://me:secret@"))
    assert "secret" not in said + str(record("game"))


IN_TEN_MINUTES = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 600}
BAD_ARCHIVES = {
    "not a zip": ((200, {}, b"<html>Sign in</html>"), "cannot be imported"),
    "no data": ((200, {}, zip_of({"README.md": "x"})), "holds no BattleScribe data"),
    "broken data": ((200, {}, zip_of(release() | {"north.cat": "<catalogue"})), "north.cat"),
    "a path outside": ((200, {}, zip_of({"../north.cat": "x"})), "leads outside"),
    "cut short": ((200, {"Content-Length": 9999}, b"PK"), "broke off"),
    "said to be huge": ((200, {"Content-Length": 10**10}, b""), "larger than the limit"),
    "huge": ((200, {"Content-Length": None}, b"x" * 1_000_001), "larger than the limit"),
    "huge when unpacked": ((200, {}, zip_of({"a.cat": " " * 1_000_001})), "unpacks to more"),
    "a server error": ((503, {}, b""), "503"),
    "the hourly limit": ((403, IN_TEN_MINUTES, b""), "too many requests"),
    "a pause": ((429, {"Retry-After": 90}, b""), "Try again in 2 minutes"),
    "a circle": ((302, {"Location": "?again"}, b""), "keeps leading on"),
}


@pytest.mark.parametrize(("reply", "said"), BAD_ARCHIVES.values(), ids=BAD_ARCHIVES)
def test_a_bad_download_is_explained_and_changes_nothing(github, marches, run, monkeypatch, reply, said):
    monkeypatch.setattr(limits, "DATA_SET_BYTES", 1_000_000)
    before = contents()
    github.pages[f"/codeload/{github.publish(REPOSITORY, release(lord=60), 'v2')}"] = reply
    assert said in run("get", "marches", status=2)
    assert said in run("get", REPOSITORY, "--as", "other", status=2)
    assert contents() == before


def test_what_cannot_be_found_is_explained(github, run, tmp_path):
    (tmp_path / "data.zip").write_bytes(zip_of(release()))
    assert "already on this computer" in run("get", "data.zip", status=2)
    assert "not a web address" in run("get", f"{github.url}99999/a.zip", status=2)
    github.pages["/page"] = 200, {}, b"\n<!DOCTYPE html><html></html>"
    github.pages["/repos/wifi/portal/releases/latest"] = github.pages["/page"]
    assert "no public repository" in run("get", "club/nothing", status=2)
    assert "not GitHub's" in run("get", "wifi/portal", status=2)
    assert "is a web page" in run("get", f"{github.url}/page", status=2)
    assert "404" in run("get", f"{github.url}/gone.zip", status=2)
    assert "Did you mean old-world" in run("get", "old-wrld", status=2)
    assert "orbat import" in run("get", "file:///data.zip", status=2)
    assert "no games to update" in run("get", status=2)
    assert contents() == {}


def test_without_the_mock_no_test_has_an_address_for_github(run):
    assert "none/repos/club/marches/releases/latest is not a web address" in run("get", REPOSITORY, status=2)


def test_it_goes_through_a_proxy(github, run):
    github.publish(REPOSITORY, release())
    with serving(MockGitHub()) as proxy:
        proxy.pages = github.pages
        run("get", REPOSITORY, env={"HTTP_PROXY": proxy.url})
        assert (len(proxy.requests), github.requests) == (4, [])
        run("get", REPOSITORY, env={"HTTP_PROXY": proxy.url, "NO_PROXY": "127.0.0.1"})
        assert (len(proxy.requests), len(github.requests)) == (4, 2)
        secure = github.url.replace("http:", "https:")
        assert "Your proxy refused" in run("get", f"{secure}/a.zip", env={"HTTPS_PROXY": proxy.url}, status=2)
        assert proxy.requests[-1].startswith("CONNECT")
        unknown = proxy.url.replace("http:", "gopher:")
        assert "network settings" in run("get", REPOSITORY, env={"ALL_PROXY": unknown}, status=2)


def test_it_reports_its_progress(github):
    github.publish(REPOSITORY, release())
    steps = []
    get_game(REPOSITORY, progress=steps.append)
    assert [each for each in steps if each.in_bytes and each.done == each.total]
    assert {"Downloading", "Reading", "Converting", "Saving"} <= {each.title for each in steps}


@pytest.mark.parametrize(
    ("words", "source", "name"),
    [
        ("Club/My_Game", Repository("Club/My_Game"), "my-game"),
        ("https://github.com/club/game.git", Repository("club/game"), "game"),
        ("github.com/club/game/releases", Repository("club/game"), "game"),
        ("https://www.github.com/club/game/releases/tag/v1.2", Repository("club/game", "v1.2"), "game"),
        ("https://github.com/club/game/tree/next?tab=readme", Repository("club/game", "next"), "game"),
        (url := "https://github.com/club/game/archive/refs/heads/main.zip", Address(url), "game"),
        ("The Old World", Repository("vflam/Warhammer-The-Old-World"), "old-world"),
        ("40K", Repository("BSData/wh40k-11e"), "wh40k"),
    ],
)
def test_where_a_name_leads(words, source, name):
    assert (source_of(words), usual_name(source)) == (source, name)


def test_each_short_name_leads_to_its_own_game():
    for game in known_games():
        assert game.name == plain_name(game.name) not in bundled()
        for words in (game.name, game.title, game.repository, *game.also):
            assert usual_name(source_of(words)) == game.name


def test_every_command_finds_a_game(marches, run, tmp_path):
    (tmp_path / "saved.ros").write_text(roster(pick("Lord")))
    for book in ("marches", "marches/north", "Marches/North.orbat"):
        (tmp_path / "named.txt").write_text(f"Rulebook: {book}\n{ARMY}")
        assert "LEGAL: 55 of 100" in run("check", "named.txt")
        assert "LEGAL: 55 of 100" in run("check", "army.txt", "-r", book)
    assert "LEGAL: 50" in run("check", "saved.ros", "-r", "marches")
    run("print", "army.txt", "-r", "marches", "-o", "sent.txt")
    assert "Rulebook: marches/north" in (tmp_path / "sent.txt").read_text("utf-8")
    assert "LEGAL: 55" in run("check", "sent.txt")
    run("new", "club", "--of", "marches/north")
    variant = (tmp_path / "club.orbat").read_text("utf-8")
    assert 'of "marches/north"' in variant
    (tmp_path / "club.orbat").write_text(
        variant.replace("# amend", "amend").replace("#   cost", "  cost"), "utf-8"
    )
    run("test", "club.orbat")
    assert "50 → 51" in run("diff", "marches/north", "club", status=1)
    assert "No changes" in run("diff", "marches", "marches")
    assert "LEGAL: 56" in run("check", "army.txt", "-r", "marches", "--with", "club")
    assert "no rulebook" not in run("lint", "marches")


@pytest.mark.slow
def test_the_solver_finds_a_game(marches, run, tmp_path):
    (tmp_path / "two.txt").write_text(f"Rulebook: marches\n{ARMY}Lord\n")
    run("fix", "two.txt", "--write")
    assert "LEGAL" in run("check", "two.txt")


@pytest.mark.parametrize("book", ["marches", "marches/north"])
def test_the_workbench_finds_a_game(marches, tmp_path, book):
    ask = RouteCaller(tmp_path)
    assert ask("check", text=f"Rulebook: {book}\n{ARMY}")["costs"]["points"] == 55
    assert ask("check", text=ARMY, rulebook=book)["costs"]["points"] == 55


def test_new_starts_a_pack_for_a_whole_game(marches, run, tmp_path):
    run("new", "club", "--of", "marches")
    assert 'of "marches"\n' in (tmp_path / "club.orbat").read_text("utf-8")
    assert "1 passed" in run("test", "club")


def test_a_wrong_book_of_a_game_is_explained(marches, run, tmp_path):
    assert "marches has 2 rulebooks" in run("print", "-r", "marches", "-o", "book.html", status=2)
    assert "would hide your game" in run("new", "marches", status=2)
    assert "marches/north" in run("check", "army.txt", "-r", "marches/nort", status=2)
    (tmp_path / "data.zip").write_bytes(zip_of(release()))
    assert 'orbat import "data.zip" -o data' in run("check", "army.txt", "-r", "data.zip", status=2)


def test_a_header_cannot_leave_a_game_s_folder(marches, run, tmp_path):
    (folder().parent / "private.orbat").write_text('rulebook "Private"\nunit Lord\n')
    (tmp_path / "named.txt").write_text("Rulebook: marches/../private\nLord\n")
    assert "has no rulebook called" in run("check", "named.txt", status=2)


def test_a_folder_here_hides_a_game_of_the_same_name(marches, run, tmp_path):
    (tmp_path / "data.zip").write_bytes(zip_of(release(lord=70, south=False)))
    run("import", "data.zip", "-o", "marches")
    # Beside the roster, it may have come with it.
    assert "write ./marches to" in run("check", "army.txt", "-r", "marches", status=2)
    assert "LEGAL: 75" in run("check", "army.txt", "-r", "./marches")
    (tmp_path / "in").mkdir()
    (tmp_path / "army.txt").rename(tmp_path / "in/army.txt")
    assert "LEGAL: 75" in run("check", "in/army.txt", "-r", "marches")
    assert "no rulebook file called marches/south" in run(
        "check", "in/army.txt", "-r", "marches/south", status=2
    )
