import pytest

from support.orbat_files import BUNDLED
from support.paths import CHECKOUT

UNTIDY, TIDY = 'rule  "r":1<=2', 'rule "r": 1 ≤ 2\n'


def test_the_bundled_files_are_formatted(orbat_command):
    done = orbat_command("fmt", "--check", "rulebooks", "stdlib", cwd=CHECKOUT)
    assert (done.returncode, done.stdout) == (0, f"0 to format, {len(BUNDLED)} unchanged\n")


def test_it_writes_and_check_does_not(orbat_command, tmp_path):
    book = tmp_path / "a.orbat"
    book.write_text(UNTIDY)
    done = orbat_command("fmt", "--check", "a.orbat")
    assert (done.returncode, book.read_text()) == (1, UNTIDY)
    assert "a.orbat would be formatted" in done.stdout
    assert orbat_command("fmt", "a.orbat").returncode == 0
    assert book.read_text("utf-8") == TIDY
    assert orbat_command("fmt", "--check", "a.orbat").returncode == 0


def test_a_bad_file_is_left_alone_and_stops_no_other(orbat_command, tmp_path):
    (tmp_path / "inner").mkdir()
    files = {
        "a.orbat": b"unit   (",
        "b.orbat": b"unit  \0",
        "inner/c.orbat": UNTIDY.encode(),
        "d.roster": b"a  b",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    done = orbat_command("fmt", "nippon", "d.roster", ".")
    assert done.returncode == 2
    for reason in ("no file called nippon", "is a roster", "never closed", "not plain text"):
        assert reason in done.stderr
    assert {name: (tmp_path / name).read_bytes() for name in files} == files | {
        "inner/c.orbat": TIDY.encode()
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_how_a_tidy_file_was_saved_is_no_reason_to_change_it(orbat_command, tmp_path, encoding):
    (tmp_path / "a.orbat").write_text(TIDY, encoding, newline="\r\n")
    assert orbat_command("fmt", "--check", "a.orbat").returncode == 0
