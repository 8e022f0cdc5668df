"""Documents and zips in the commands and the workbench."""

import json
import shutil
from pathlib import Path

import pytest

from support.document_files import saved, workbook, zipped
from support.workbench import WATCH, RouteCaller, sent

SAMPLES = Path(__file__).parent / "samples"
WORD = (SAMPLES / "muster.docx").read_bytes()
EVENT = {
    "ann.docx": WORD,
    "late/bob.zip": zipped({"bob.txt": WATCH}),
    "late/cy.png": b"\x89PNG\r\n",
    "__MACOSX/._ann.docx": b"\0",
}


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_folder_of_documents_has_one_total(orbat_command):
    found = reports(orbat_command("check", SAMPLES, "--json"))
    assert len(found) == 5
    assert len({(each["verdict"], str(each["costs"])) for each in found}) == 1
    assert found[0]["verdict"] != "undecided"


def test_a_zip_is_an_event(orbat_command, tmp_path):
    (tmp_path / "event.zip").write_bytes(data := zipped(EVENT))
    done = orbat_command("check", "event.zip", "--json")
    assert [each["verdict"] for each in reports(done)] == ["legal", "illegal", "undecided"]
    assert "._ann.docx" in done.stderr
    assert orbat_command("check", "event.zip", "--csv", "event.zip").returncode == 2
    assert (tmp_path / "event.zip").read_bytes() == data


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: zipped(EVENT)[:500], "damaged"),
        (lambda: zipped({}), "holds no rosters"),
        (lambda: zipped({"../a.txt": WATCH}), "leads outside"),
        (lambda: zipped({f"{n}.zip": zipped({"a": b" " * 60_000_000}) for n in (1, 2)}), "limit of 100 MB"),
        (lambda: zipped({str(n): "" for n in range(10_001)}), "limit of 10,000 files"),
    ],
)
def test_a_bad_zip_is_undecided(orbat_command, tmp_path, make, said):
    (tmp_path / "event.zip").write_bytes(make())
    done = orbat_command("check", "event.zip", "--json")
    assert done.returncode == 2
    assert said in done.stdout


def test_print_reads_a_document_and_does_not_replace_it(orbat_command, tmp_path):
    shutil.copy(SAMPLES / "muster.pdf", tmp_path)
    orbat_command("print", "muster.pdf", "-o", "sheet.txt")
    assert "Heron Katana" in (tmp_path / "sheet.txt").read_text("utf-8")
    assert "files that this command reads" in orbat_command("print", "muster.pdf", "-o", "muster.pdf").stderr


@pytest.mark.parametrize("command", ["fix", "fill"])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", WORD),
        ("a.csv", b"Rulebook: nippon\nCannon\n"),
        ("a.xlsx", saved(workbook(["Rulebook: nippon"], ["Cannon"]))),
        ("a.zip", zipped({"a.txt": WATCH})),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_write_never_replaces_a_document(orbat_command, tmp_path, command, name, data):
    (tmp_path / name).write_bytes(data)
    done = orbat_command(command, name, "--write", "--points", 1000)
    assert (done.returncode, (tmp_path / name).read_bytes()) == (2, data)
    assert "not plain text" in done.stderr


@pytest.mark.parametrize("command", ["fix", "fill"])
def test_the_answer_for_a_document_is_printed(orbat_command, command):
    assert "Army: Épée Muster" in orbat_command(command, SAMPLES / "muster.odt", "--seconds", 5).stdout


def test_write_keeps_ansi(orbat_command, tmp_path):
    before = f"# Épée\n{WATCH}".replace("\n", "\r\n").encode("cp1252")
    (tmp_path / "a.txt").write_bytes(before)
    assert orbat_command("fix", "a.txt", "--write").returncode == 0
    after = (tmp_path / "a.txt").read_bytes()
    assert after != before
    assert after.startswith("# Épée\r\n".encode("cp1252"))


def test_the_workbench_takes_documents_and_zips(tmp_path):
    ask = RouteCaller(tmp_path)
    assert "Heron Katana" in ask("read", **sent("a.docx", WORD))["text"]
    reply = ask("event", rosters=[sent("event.zip", zipped(EVENT)), sent("cut.zip", WORD[:99])])
    assert [row["verdict"] for row in reply["results"]] == ["legal", "illegal", "undecided", "undecided"]
    assert "._ann.docx" in reply["cautions"][-1]
