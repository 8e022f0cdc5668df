"""`orbat new` starts files that work, and harms none."""

import re

import pytest


def test_a_new_rulebook_and_variants_stacked_on_it_pass_their_tests(orbat_command, tmp_path):
    (tmp_path / "club").mkdir()
    done = orbat_command("new", "my-army")
    assert done.returncode == 0
    assert "orbat test my-army.orbat" in done.stdout
    assert orbat_command("new", "club/night.orbat", "--of", "my-army").returncode == 0
    assert orbat_command("new", 'a "late" night', "--of", "club/night.orbat").returncode == 0
    assert orbat_command("test", ".").stdout == "4 passed, 0 failed\n"
    assert orbat_command("fmt", "--check", ".").returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("book", ["nippon", "impetus-french", "impetus-halved", "impetus-fantasy"])
def test_a_new_variant_works_with_and_without_its_suggestions(orbat_command, tmp_path, book):
    assert orbat_command("new", "club", "--of", book).returncode == 0
    text = (tmp_path / "club.orbat").read_text("utf-8")
    assert text.startswith(f'variant "Club" of "{book}"\n')
    bolder, uncommented = re.subn(r"(?m)^# (?=amend|rule|ban|  )", "", text)
    assert uncommented == 4
    (tmp_path / "bolder.orbat").write_text(bolder, "utf-8")
    assert orbat_command("test", ".").stdout.endswith("2 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["mine"], "exists already"),
        (["mine.orbat", "--of", "nippon"], "exists already"),
        (["link"], "exists already"),
        (["Nippon"], "would hide the bundled nippon"),
        (["nowhere/club"], "no folder called nowhere"),
        ([""], "a name for a file"),
        (["club", "--of", "nipon"], "Did you mean nippon?"),
        (["club", "--of", "mine"], "no unit"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(orbat_command, tmp_path, arguments, why):
    (tmp_path / "mine.orbat").write_text('rulebook "Mine"\n')
    (tmp_path / "link.orbat").symlink_to("elsewhere.orbat")
    done = orbat_command("new", *arguments)
    assert done.returncode == 2
    assert why in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.orbat", "mine.orbat"]
    assert (tmp_path / "mine.orbat").read_text() == 'rulebook "Mine"\n'
