"""An import is really killed before each of its changes to the disk in turn."""

import json
import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import pytest

import orbat
from orbat.exchange.importing.battlescribe.conversion import convert
from orbat.formats.text import UnreadableError
from orbat.workspace.folder_update import finish_update, updating
from orbat.workspace.import_output import write_files
from support.battlescribe_xml import catalogue, unit, write_data

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the process to be killed is forked"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")


def killed_at(step, work):
    """Whether the work had that many steps, and so was killed."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    steps, status = count(), 1

    def watch(event, details):
        is_change = event in CHANGES or (event == "open" and details[2] & os.O_CREAT)
        if is_change and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(watch)
        work()
        status = 0
    finally:
        os._exit(status)


def contents(folder, hidden=False):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if hidden or not name.startswith(".")}


class Releases:
    def __init__(self, home):
        self.folder, self._old = home / "game", home / "old"
        old = write_data(home / "1", catalogue(unit("Lord", points=50)), catalogue(unit("Elf"), id="south"))
        new = write_data(home / "2", catalogue(unit("Lord", points=60)), catalogue(unit("Orc"), id="east"))
        self._files = convert([new]).files
        write_files(self._old, convert([old]).files, False)
        (self._old / "mine.txt").write_text("mine")
        self.reset()
        self.update()
        self.old, self.new = contents(self._old), contents(self.folder)

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self._old, self.folder)

    def update(self):
        write_files(self.folder, self._files, False, is_whole_game=True)

    def each_kill(self, work):
        for step in count():
            self.reset()
            if not killed_at(step, work):
                return
            yield step

    def cut_short(self):
        """Leaves an update that is committed, and of which no file is in place."""
        next(_ for _ in self.each_kill(self.update) if (self.folder / ".orbat-journal").exists())


@pytest.fixture
def releases(tmp_path):
    return Releases(tmp_path)


@pytest.mark.parametrize("book", ["", "north"])
def test_a_killed_update_leaves_the_old_game_or_the_new(releases, book):
    prices = set()
    for _ in releases.each_kill(releases.update):
        prices.add(price := orbat.load(releases.folder / book).check("Lord").to_dict()["costs"]["points"])
        assert contents(releases.folder) == {50: releases.old, 60: releases.new}[price]
        releases.update()
        assert contents(releases.folder, hidden=True) == releases.new
    assert prices == {50, 60}


def test_the_finishing_may_be_killed_too(releases):
    releases.cut_short()
    kills = 0
    while killed_at(kills, lambda: finish_update(str(releases.folder))):
        kills += 1
    assert kills > 2
    assert contents(releases.folder) == releases.new


def test_so_may_the_way_back_from_a_file_that_is_in_use(releases):
    replace = Path.replace

    def as_on_windows(source, target):
        if target.name == "written.json":
            raise PermissionError(13, "The file is in use", str(target))
        return replace(source, target)

    def update():
        Path.replace = as_on_windows
        with pytest.raises(Exception, match=r"written\.json cannot be written"):
            releases.update()

    for _ in releases.each_kill(update):
        finish_update(str(releases.folder))
        assert contents(releases.folder) in (releases.old, releases.new)
    assert contents(releases.folder, hidden=True) == releases.old


def test_an_edit_made_after_the_kill_is_not_lost(releases):
    releases.cut_short()
    for name in ("north.orbat", "south.orbat"):
        (releases.folder / name).write_text("edited")
    finish_update(str(releases.folder))
    kept = {"north.orbat.edited-1": b"edited", "south.orbat": b"edited"}
    assert contents(releases.folder) == releases.new | kept


def test_of_two_updates_at_once_only_one_is_made(releases):
    releases.reset()
    with updating(releases.folder) as first:
        releases.update()
        with pytest.raises(FileNotFoundError):
            first.commit({"north.orbat": b"first"})
    assert contents(releases.folder, hidden=True) == releases.new


@pytest.mark.parametrize("step", [["../outside", "plan.json", []], ["inside", "../../outside", []], [1]])
def test_a_plan_cannot_reach_outside_its_folder(tmp_path, step):
    (journal := tmp_path / "game/.orbat-journal").mkdir(parents=True)
    (journal / "plan.json").write_text(json.dumps([step]))
    (tmp_path / "outside").write_text("mine")
    with pytest.raises(orbat.RulebookError, match="plan is damaged"):
        finish_update(str(journal.parent))
    assert (tmp_path / "outside").read_text() == "mine"


def test_an_empty_plan_is_not_taken_for_a_finished_update(releases):
    releases.cut_short()
    (releases.folder / ".orbat-journal/plan.json").write_text("")
    with pytest.raises(orbat.RulebookError, match="plan is damaged"):
        finish_update(str(releases.folder))


def test_a_link_to_another_folder_is_refused_and_the_game_still_opens(releases, tmp_path):
    releases.reset()
    (link := releases.folder / "battlescribe").rename(tmp_path / "elsewhere")
    link.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UnreadableError, match="battlescribe cannot be written: It is a link"):
        releases.update()
    assert orbat.load(releases.folder / "north").check("Lord").to_dict()["costs"]["points"] == 50


@pytest.mark.parametrize("text", ["[" * 100_000, r'{"a\u0000": "1"}', r'{"\ud800": "1"}'], ids=len)
def test_a_damaged_record_counts_as_edits(releases, text):
    releases.reset()
    (releases.folder / "battlescribe/written.json").write_text(text)
    with pytest.raises(UnreadableError, match="would overwrite changes"):
        releases.update()
    write_files(releases.folder, {"battlescribe/index.json": "{}"}, overwrite=True)
    assert (releases.folder / "battlescribe/index.json").read_text() == "{}"
