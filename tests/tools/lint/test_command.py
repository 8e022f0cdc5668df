import json

import pytest

from support.orbat_files import BUNDLED
from support.paths import CHECKOUT

BOOK = 'rulebook "B"\ncategory Troops\nunit Levy in Troops\n  cost 5 points\n'


@pytest.mark.slow
def test_the_bundled_files_are_clean(orbat_command):
    done = orbat_command("lint", "rulebooks", "stdlib", cwd=CHECKOUT)
    assert (done.returncode, done.stdout) == (0, f"No problems in {len(BUNDLED)} files\n")


def test_json_has_a_line_for_each_book_and_the_worst_sets_the_status(orbat_command, tmp_path):
    (tmp_path / "a.orbat").write_text(BOOK + "item Relic\n")
    (tmp_path / "b.orbat").write_text(BOOK + "ban Relic\n")
    assert orbat_command("lint", "a.orbat").returncode == 1
    done = orbat_command("lint", "nippon", "a.orbat", "b.orbat", "missing", "--json")
    results = list(map(json.loads, done.stdout.splitlines()))
    assert done.returncode == 2
    assert [each["verdict"] for each in results] == ["clean", "warnings", "errors", "errors"]
    place = {"severity": "warning", "code": "never-offered", "file": "a.orbat", "line": 5, "column": 6}
    assert place.items() <= results[1]["findings"][0].items()


def test_a_variant_of_any_book_is_linted_over_one(orbat_command, tmp_path):
    (tmp_path / "b.orbat").write_text(BOOK)
    (tmp_path / "club.orbat").write_text('variant "Club"\namend Levy\n  cost 5 points\n')
    assert "only its syntax was checked" in orbat_command("lint", "club").stdout
    assert "[no-change]" in orbat_command("lint", "b", "--with", "club").stdout


def test_a_rulebook_that_another_uses_keeps_names_for_it(orbat_command, tmp_path):
    (tmp_path / "b.orbat").write_text(BOOK + "kind Giant\n")
    assert "[unused]" in orbat_command("lint", "b").stdout
    (tmp_path / "giants.orbat").write_text('rulebook "G"\nuse "b"\nunit Ogre is Giant in Troops\n')
    assert orbat_command("lint", "b").returncode == 0


def test_with_none_lints_the_plain_book(orbat_command):
    done = orbat_command("lint", "nippon", "--with", "none")
    assert (done.returncode, done.stdout) == (0, "No problems in 1 file\n")
