"""Each route of the API, called with no server."""

import csv
import io
import json
import os
import re
import runpy
import subprocess
import sys
import threading

import pytest

from support.paths import CHECKOUT
from support.workbench import GENEROUS, WATCH, RouteCaller, saved_roster, sent

CLUB = WATCH.replace("Points:", "House rules: club\nPoints:")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "armies").mkdir()
    return tmp_path / "armies"


@pytest.fixture
def ask(folder):
    return RouteCaller(folder)


def test_a_check_gives_what_the_command_line_gives(ask, orbat_command, folder):
    (folder / "watch.roster").write_text(WATCH, "utf-8")
    printed = orbat_command("check", "watch.roster", "--json", "--explain", cwd=folder).stdout
    reply = ask("check", text=WATCH, path="watch.roster", explain=True)
    as_printed = re.sub(r"bundled:(nippon/(shared/)?)?", "", json.dumps(reply))
    assert json.loads(as_printed) == json.loads(printed)


def test_a_findings_source_can_be_read(ask):
    (finding,) = ask("check", text=WATCH)["findings"]
    lines = ask("read", path=finding["source"]["file"])["text"].split("\n")
    assert lines[finding["source"]["line"] - 1] == 'rule "Allies": allies ≤ 25%'


@pytest.mark.parametrize(
    ("terms", "verdict"),
    [
        ({}, "illegal"),
        ({"points": 1100, "variants": ["club-night"]}, "legal"),
        ({"rulebook": "dwarfs"}, "undecided"),
    ],
)
def test_terms_win_over_the_header(ask, terms, verdict):
    assert ask("check", text=WATCH, **terms)["verdict"] == verdict


def test_a_draft_stands_in_for_its_file_only_while_it_is_sent(ask, folder):
    strict = GENEROUS.replace("40%", "10%")
    assert ask("check", text=CLUB)["verdict"] == "undecided"
    assert ask("check", text=CLUB, drafts={"club.orbat": GENEROUS})["verdict"] == "legal"
    assert ask("check", text=CLUB)["verdict"] == "undecided"
    (folder / "club.orbat").write_text(strict, "utf-8")
    assert ask("check", text=CLUB)["verdict"] == "illegal"
    assert ask("check", text=CLUB, drafts={"club.orbat": GENEROUS})["verdict"] == "legal"
    assert ask("check", text=CLUB)["verdict"] == "illegal"


def test_a_file_that_a_book_takes_in_is_followed_on_disk_and_as_a_draft(ask, folder):
    def total(**fields):
        return ask("check", text="Rulebook: book\nScout", **fields)["costs"]["points"]

    (folder / "book.orbat").write_text('rulebook "Book"\nuse "units"\n')
    units = "category Troops\nunit Scout in Troops\n  cost {} points\n"
    (folder / "units.orbat").write_text(units.format(7))
    assert total() == 7
    (folder / "units.orbat").write_text(units.format(11))
    assert total() == 11
    assert total(drafts={"units.orbat": units.format(13)}) == 13


def test_a_roster_finds_books_in_its_own_folder_alone(ask, folder):
    (folder / "club.orbat").write_text(GENEROUS, "utf-8")
    (folder / "ann").mkdir()
    assert ask("check", text=CLUB, path="a.roster")["verdict"] == "legal"
    assert ask("check", text=CLUB, path="ann/a.roster")["verdict"] == "undecided"
    assert ask("check", text=CLUB.replace("club", "../club"), path="ann/a.roster")["verdict"] == "undecided"


def test_files_are_listed_with_their_titles(ask, folder):
    (folder / "club.orbat").write_text(f"# Ours\n{GENEROUS}", "utf-8")
    (folder / "watch.roster").write_text(WATCH, "utf-8")
    (folder / "broken.roster").write_bytes(b"\xff\0")
    for other in ("notes.txt", ".hidden.roster"):
        (folder / other).write_text("x")
    files = {each.pop("path"): each for each in ask("files")["files"]}
    assert [path for path in files if ":" not in path] == ["broken.roster", "club.orbat", "watch.roster"]
    assert files["club.orbat"] == {"kind": "variant", "title": "Generous", "of": ["nippon"]}
    assert files["watch.roster"] == {"kind": "roster", "title": "The Northern Watch", "of": ["nippon"]}
    assert files["bundled:nippon/nippon.orbat"]["kind"] == "rulebook"


def test_a_file_is_replaced_only_by_one_who_has_seen_it(ask, folder):
    file = folder / "a.roster"
    version = ask("save", path="a.roster", text="one")["version"]
    assert ask("read", path="a.roster") == {"text": "one", "version": version}
    assert "already" in ask("save", 409, path="a.roster", text="two")["error"]
    # The same size and time, as a quick edit on a coarse clock leaves them.
    times = file.stat().st_atime_ns, file.stat().st_mtime_ns
    file.write_text("won")
    os.utime(file, ns=times)
    assert "changed" in ask("save", 409, path="a.roster", text="two", version=version)["error"]
    assert file.read_text() == "won"
    ask("save", path="a.roster", text="two", version=ask("read", path="a.roster")["version"])
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("a.roster", "two")]


def test_a_save_that_fails_leaves_the_old_file_whole(ask, folder, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    version = ask("save", path="a.roster", text="old")["version"]
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in ask("save", 400, path="a.roster", text="new", version=version)["error"]
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("a.roster", "old")]


@pytest.fixture
def secrets(folder):
    """Beside the folder, and in it under names that are no roster's or rulebook's."""
    outside = folder.parent / "outside"
    outside.mkdir()
    (folder / ".git").mkdir()
    files = [outside / "s.orbat", outside / "s.roster", folder / "s.txt", folder / ".git/s.orbat"]
    for file in files:
        file.write_text('rulebook "Swordfish"\nSwordfish\n')
    for name, target in (("link.orbat", files[0]), ("link.roster", files[1]), ("text.orbat", files[2])):
        (folder / name).symlink_to(target)
    (folder / "door").symlink_to(outside)
    (folder / "dangling.roster").symlink_to(outside / "new.roster")
    yield outside
    assert all("Swordfish" in file.read_text() for file in files)
    assert len(list(outside.iterdir())) == 2


FORBIDDEN = [
    *("../outside/s.orbat", "..\\outside\\s.orbat", "door/s.orbat", "door/new.roster", "dangling.roster"),
    *("link.orbat", "link.roster", "text.orbat", "s.txt", ".git/s.orbat", "{}/s.orbat", "a\0.orbat"),
    "bundled:../pyproject.toml",
]


@pytest.mark.parametrize("path", FORBIDDEN)
def test_only_rosters_and_rulebooks_in_the_folder_are_read_or_written(ask, secrets, path):
    path = path.format(secrets)
    ask("read", 403, path=path)
    ask("save", 403, path=path, text="x")
    ask("check", 403, text=WATCH, drafts={path: "x"})
    ask("lint", 403, file=path)
    draft = {"a.orbat": f'rulebook "A"\nuse {json.dumps(path)}\n'.replace("\\u0000", "")}
    replies = [
        ask("check", text=f"Rulebook: {path}\nScout".replace("\0", "")),
        ask("check", text=WATCH, rulebook=path),
        ask("check", text=WATCH, variants=[path]),
        ask("check", text="Rulebook: a\nScout", drafts=draft),
        ask("event", rosters=[{"path": path}])["results"][0],
    ]
    assert [reply["verdict"] for reply in replies] == ["undecided"] * 5
    assert "Swordfish" not in json.dumps([*replies, ask("lint", file="a.orbat", drafts=draft), ask("files")])


def test_a_bundled_file_is_never_written(ask):
    ask("save", 403, path="bundled:nippon/nippon.orbat", text="x")


def test_texts_past_the_limits_are_refused(ask, folder):
    for route in ("check", "build", "print", "fix", "save"):
        assert "1 MB" in ask(route, 413, text="é" * 500_001, path="a.roster")["error"]
    assert "20 MB" in ask("save", 413, text="#" * 20_000_001, path="a.orbat")["error"]
    assert not list(folder.iterdir())


@pytest.mark.parametrize("route", ["read", "save", "new", "check", "build", "print", "lint", "event", "fix"])
def test_a_wrong_request_gets_a_message(ask, route):
    for body in (b"[]", b"{", b"\xff", b"[" * 100_000):
        assert ask.workbench.answer(route, body)[0] == 400
    valid = {"text": "", "path": "a.roster", "file": "a.orbat"}
    keys = (
        *valid,
        "drafts",
        "points",
        "variants",
        "rulebook",
        "focus",
        "edits",
        "rosters",
        "version",
        "format",
    )
    for key in keys:
        for value in (None, -1, 1e400, True, "\ud800", "x" * 300 + ".roster", [None], [{}], {"a.orbat": 1}):
            status, reply = ask.workbench.answer(route, json.dumps(valid | {key: value}).encode())
            assert status == 200 or reply["error"]


@pytest.mark.parametrize(
    ("route", "fields", "message"),
    [
        ("check", {"text": None}, "The request needs `text`."),
        ("check", {"text": 5}, "`text` must be a text."),
        ("check", {"explain": "no"}, "`explain` must be true or false."),
        ("check", {"variants": "club"}, "`variants` must be a list of at most 64, each a text."),
        ("check", {"drafts": {"a.orbat": 1}}, "`drafts` must be an object whose values are texts."),
        ("check", {"points": True}, "The points must be a number, such as 2000."),
        ("print", {"format": "pdf"}, "`format` must be html, txt or md."),
        ("fill", {"seed": "1"}, "`seed` must be a whole number."),
        ("fill", {"seed": True}, "`seed` must be a whole number."),
        ("fill", {"seed": -1}, "`seed` must be from 0 to 2147483647."),
        ("build", {"focus": [0] * 65}, "`focus` must be a list of at most 64, each a whole number."),
        ("build", {"edits": ["take"]}, "`edits` must be a list of at most 64, each an object."),
        ("build", {"edits": [{"do": "take"}]}, "The request needs `name`."),
        ("build", {"edits": [{"do": "header", "name": "Army"}]}, "The request needs `value`."),
        ("build", {"edits": [{"do": "count", "name": "x", "count": 1.5}]}, "`count` must be a whole number."),
        ("build", {"edits": [{"do": "eat"}]}, "`do` must be header, take, drop, count, copy or remove."),
        ("read", {"name": "a.txt", "data": "?"}, "`data` must be base64."),
    ],
)
def test_a_wrong_field_is_named_and_never_converted(ask, route, fields, message):
    assert ask(route, 400, **{"text": WATCH} | fields) == {"error": message}


def test_a_null_field_counts_as_left_out_and_an_unknown_one_is_ignored(ask):
    assert ask("check", text=WATCH, explain=None, drafts=None, cancelled=1) == ask("check", text=WATCH)


def test_lint_lists_a_variants_changes_and_their_effect(ask):
    reply = ask("lint", file="club.orbat", text=CLUB, drafts={"club.orbat": GENEROUS})
    assert (reply["problems"], reply["changes"]) == ([], ["rule Allies: 25% → 40%"])
    assert reply["effect"]["summary"] == "illegal → legal, 981.5 points"


def test_lint_can_leave_out_the_differences(ask):
    reply = ask("lint", file="club.orbat", text=CLUB, drafts={"club.orbat": GENEROUS}, compare=False)
    assert reply == {"problems": [], "changes": None, "effect": None}


def test_a_comparison_ends_when_its_caller_goes(ask, monkeypatch):
    cancelled = threading.Event()
    monkeypatch.setattr("orbat.tools.diff.changes.offer_changes", lambda *_: cancelled.set() or ())
    body = json.dumps({"file": "club.orbat", "drafts": {"club.orbat": GENEROUS}}).encode()
    assert ask.workbench.answer("lint", body, cancelled) == (400, {"error": "The caller has gone."})


def test_lint_compares_a_rulebook_with_its_saved_self(ask, folder):
    book = 'rulebook "Book"\ncategory Troops\nunit Scout in Troops\n  cost 7 points\n'
    (folder / "book.orbat").write_text(book)
    drafts = {"book.orbat": book.replace("7", "9")}
    reply = ask("lint", file="book.orbat", text="Rulebook: book\n2 Scout", drafts=drafts)
    assert reply["changes"] == ["Scout: 7 → 9 points"]
    assert reply["effect"]["summary"] == "legal, 14 → 18 points"


def test_lint_places_a_problem_as_a_browser_counts(ask):
    text = 'variant "🐉 ≤" of "nippon"\nban Dargon\n'
    (problem,) = ask("lint", file="a.orbat", drafts={"a.orbat": text})["problems"]
    assert text.encode("utf-16-le")[2 * problem["start"] : 2 * problem["end"]].decode("utf-16-le") == "Dargon"
    assert (problem["line"], "Dragon" in problem["hint"]) == (2, True)


def test_a_new_rulebook_has_no_problems(ask):
    drafts = {"mine.orbat": ask("new", path="mine.orbat")["text"]}
    assert ask("lint", file="mine.orbat", drafts=drafts)["problems"] == []


def test_an_event_gives_the_command_lines_csv(ask, orbat_command, folder):
    files = {"a.roster": WATCH.encode(), "b.txt": WATCH.encode("utf-16"), "c.pdf": b"%PDF\0\xff"}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    orbat_command("check", *files, "--with", "club-night", "--csv", "../out.csv", cwd=folder)
    reply = ask("event", rosters=[sent(*each) for each in files.items()], variants=["club-night"])
    assert [each["verdict"] for each in reply["results"]] == ["legal", "legal", "undecided"]
    assert reply["csv"].encode() == (folder.parent / "out.csv").read_bytes()
    assert len(list(csv.reader(io.StringIO(reply["csv"])))) == 4


def test_an_events_cautions_suggest_no_command_line_flags(ask):
    rosters = [sent("a.txt", b"Rulebook: nippon\nHouse rules: club-night\nDaimyo")]
    rosters.append(sent("b.txt", b"Rulebook: nippon\nPoints: 500\nDaimyo"))
    cautions = " ".join(ask("event", rosters=rosters)["cautions"])
    assert "named house rules" in cautions
    assert "The points limit was" in cautions
    assert "--" not in cautions


def test_an_event_says_when_a_file_hides_a_bundled_pack(ask, folder):
    (folder / "spring-open.orbat").write_text(GENEROUS, "utf-8")
    reply = ask("event", rosters=[sent("a.txt", WATCH.encode())], variants=["spring-open"])
    assert reply["cautions"][0].startswith("spring-open.orbat has the name of a bundled file")


def test_a_battlescribe_roster_is_read_as_a_typed_one_and_never_written(ask, folder, tmp_path):
    rosz = saved_roster(folder)
    (folder / "night.rosz").write_bytes(rosz)
    reply = ask("read", path="night.rosz")
    assert reply == {
        "text": "Army: Night Patrol\nRulebook: skirmish/rangers\n\nScout\nScout\nScout\n",
        "version": None,
    }
    assert ask("event", rosters=[sent("a.rosz", rosz)])["results"][0]["spent"] == "21"
    ask("save", 403, path="night.rosz", text=reply["text"])
    drafts = {"dear.orbat": 'variant "Dear" of "skirmish/rangers"\namend Scout\n  cost 8 points\n'}
    assert ask("check", text=reply["text"], variants=["dear"], drafts=drafts)["costs"] == {"points": 24}
    assert (
        "do not have yet" in RouteCaller(tmp_path / "elsewhere")("read", 422, **sent("a.rosz", rosz))["error"]
    )


def test_a_printed_list_reads_back(ask):
    assert "The Northern Watch" in ask("print", text=WATCH)["text"]
    assert ask("check", text=ask("print", text=WATCH, format="txt")["text"])["costs"] == {"points": 981.5}
    assert "cannot be priced" in ask("print", 422, text="Daimyo")["error"]


def test_fix_and_fill_give_legal_rosters_under_drafts_too(ask):
    drafts = {"club.orbat": GENEROUS.replace("40%", "28%")}
    fixed = ask("fix", text=CLUB, drafts=drafts)
    assert 250 < ask("check", text=fixed["text"], drafts=drafts)["categories"]["Allies"] <= 280
    assert (fixed["status"], len(fixed["changes"])) == ("found", 1)
    filled = ask("check", text=ask("fill", text="Rulebook: nippon\nPoints: 500\n")["text"])
    assert (filled["verdict"], filled["costs"]["points"] >= 499) == ("legal", True)


def test_without_the_solver_the_page_is_told_what_to_install(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "ortools", None)
    assert "Install Orbat again with `[all]` or `[solve]`" in ask("fix", 422, text=WATCH)["error"]


@pytest.mark.slow
def test_the_routes_start_without_the_server_the_solver_the_compiler_or_jinja():
    code = (
        "import sys, orbat.apps.workbench.routes; "
        "print({'starlette', 'uvicorn', 'ortools', 'lark', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_route_is_documented(ask):
    routes = ask("nothing", 404)["error"].partition(": ")[2].rstrip(".").split(", ")
    page = (CHECKOUT / "docs/workbench.md").read_text("utf-8")
    assert sorted(re.findall(r"(?m)^\| `/api/(\w+)`", page)) == sorted(routes)


def test_the_pages_types_are_those_of_the_requests_and_replies():
    script = runpy.run_path(str(CHECKOUT / "interpreter/page/generate_types.py"))
    advice = "Run interpreter/page/generate_types.py, and then .ci/web."
    assert script["TYPES_FILE"].read_text("utf-8") == script["generate"](), advice
