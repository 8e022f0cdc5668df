"""A site, in a browser, gives the JSON that `orbat check` gives in the club's folder."""

import json
from functools import partial
from pathlib import Path

import pytest

from orbat.formats.detect import is_app_file
from orbat.formats.roster_text import roster_text
from support.commands import run_in_process
from support.paths import SHARED, needs_shared
from support.site_worker import WorkerCaller
from support.sites import phone
from support.workbench import sent

pytestmark = [pytest.mark.slow, needs_shared]


def cases_in(name):
    folder = SHARED / "cases" / name
    for line in (folder / "expected.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        yield folder / case["roster"], case.get("args", []), case.get("data") and folder / case["data"]


def both_reports(ask, club, roster, arguments):
    done = run_in_process(["check", "--json", *arguments, roster], club)
    flags = dict(zip(arguments[::2], arguments[1::2], strict=True))
    terms = {"rulebook": flags.pop("-r", None), "points": flags.pop("--points", None)}
    terms["variants"] = [flags.pop("--with")] if "--with" in flags else None
    assert not flags
    # Opening an app's file would turn it into a typed list.
    text = roster_text(roster.read_bytes(), roster.name)
    if not is_app_file(text):
        text = ask("read", **sent(roster.name, roster.read_bytes()))["text"]
    in_site = json.dumps(ask("check", text=text, **terms))
    return [
        json.loads(each, object_hook=partial(with_plain_files, roster)) for each in (in_site, done.stdout)
    ]


def with_plain_files(roster, fields):
    """The page has the roster as text with no name, and names a bundled file by the path that opens it."""
    return fields | {key: Path(fields[key] or roster).name for key in ("roster", "file") if key in fields}


def test_the_cases_of_the_bundled_books(browser, host, tmp_path):
    host.publish(tmp_path)
    cases = [case for name in ("nippon", "typed", "misreads") for case in cases_in(name)]
    assert len(cases) > 200
    with phone(browser, host) as player:
        ask = WorkerCaller(player.page)
        example = ask("read", path="bundled:nippon/rosters/spring-muster.roster")["text"]
        assert ask("check", text=example)["verdict"] == "legal"
        for roster, arguments, _ in cases:
            in_site, by_command = both_reports(ask, tmp_path, roster, arguments)
            assert in_site == by_command, roster


def test_the_real_lists_of_old_world(browser, host, tmp_path):
    cases = [case for case in cases_in("real-lists") if case[0].parent.name.startswith("old-world")]
    assert cases
    for game, data in {roster.parent.name: Path(data) for roster, _, data in cases}.items():
        assert run_in_process(["import", data, "-o", game], tmp_path).returncode == 0
    host.publish(tmp_path)
    with phone(browser, host) as player:
        ask = WorkerCaller(player.page)
        for roster, arguments, _ in cases:
            in_site, by_command = both_reports(ask, tmp_path, roster, [*arguments, "-r", roster.parent.name])
            assert in_site == by_command, roster
