"""Which files in a folder are rosters."""

import os

import pytest

from orbat.workspace.event_files import find_rosters
from support.sample_game import write


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_file_is_a_roster_or_is_named_as_passed_over(tmp_path):
    rosters = ["ann", "Bob.docx", "cy.roster", "late/dee.txt", "late/very/ed.ros", "more/fay.pdf"]
    others = [".DS_Store", "~$Bob.docx", "Thumbs.db", "pack.orbat", "late/OWN.ORBAT"]
    write(tmp_path, dict.fromkeys([*reversed(rosters), *others, "__MACOSX/ann"], "text"))
    write(tmp_path, {"saved again.csv": '"File";"Army";"Points";"Limit";"Verdict";"First reason"\n'})
    entries = find_rosters(["."])
    assert entries.rosters == rosters
    passed_over = {name for names in entries.passed_over.values() for name in names}
    assert passed_over == {*others, "__MACOSX", "saved again.csv"}


def test_what_is_named_is_always_a_roster():
    names = ["z.orbat", ".hidden", "-", "missing", "missing"]
    assert find_rosters(names).rosters == names


def test_a_folder_without_rosters_is_no_success(tmp_path):
    write(tmp_path, {"in/pack.orbat": "text"})
    assert find_rosters(["in"]).refused == {"in": "The folder in holds no rosters."}


def test_links_out_of_the_folder_and_pipes_are_not_opened(tmp_path):
    write(tmp_path, {"private": "text", "in/ann": "text"})
    for name, target in {"copy": "ann", "out": "../private", "round": ".", "broken": "gone"}.items():
        os.symlink(target, f"in/{name}")
    os.mkfifo("in/pipe")
    entries = find_rosters(["in"])
    assert set(entries.rosters) - set(entries.refused) == {"in/ann", "in/copy"}
    assert set(entries.refused) == {"in/out", "in/round", "in/broken", "in/pipe"}
