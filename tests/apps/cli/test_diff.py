"""`orbat diff` as a user calls it."""

import pytest

BOOK = """\
rulebook "Marches"
category Regiments
unit Levy in Regiments
  cost 4.5 points per model
  rule "Size": unit ≥ 5 models
unit Guard in Regiments
  cost 9 points per model
"""
CHEAP = "amend Levy\n  cost 4 points per model\n"
FILES = {
    "old.orbat": BOOK,
    "new.orbat": BOOK.replace("4.5", "5").replace("≥ 5", "≥ 4"),
    "lean.orbat": BOOK.partition("unit Guard")[0],
    "wider.orbat": 'rulebook "Wider"\nuse "old"\nunit Ram in Regiments\n',
    "broken.orbat": BOOK + "  may take Spoon\n",
    "of-one.orbat": f'variant "Club" of "old"\n{CHEAP}',
    "of-two.orbat": f'variant "Club" of "old", "wider"\n{CHEAP}',
    "of-any.orbat": f'variant "Club"\n{CHEAP}',
    "levy.roster": "Points: 90\n20 Levy\n",
    "few.roster": "Points: 90\n4 Levy\n",
    "guard.roster": "Points: 90\n5 Guard\n",
    "club.roster": "House rules: of-any\nPoints: 90\n20 Levy\n",
    "typo.roster": "Points: 90\n5 Gaurd\n",
}


@pytest.fixture(autouse=True)
def _files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")


def test_rosters_are_told_with_their_reasons(orbat_command):
    done = orbat_command("diff", "old", "new.orbat", "levy.roster", "few.roster", "guard.roster")
    assert done.returncode == 1
    assert done.stdout.split("\n\n") == [
        "old → new.orbat\n  Levy: 4.5 → 5 points per model\n  Levy: rule Size: 5 → 4 models\n2 changes.",
        "levy.roster: legal → illegal, 90 → 100 points\n"
        "  line 2, Levy: 90 → 100 points\n"
        "  now: The army costs 100 points; at most 90 are allowed (the points limit). That is 10 over.",
        "few.roster: illegal → legal, 18 → 20 points\n"
        "  line 2, Levy: 18 → 20 points\n"
        "  line 2, no longer: [Size] Levy has 4 models; at least 5 are needed. That is 1 short.",
        "guard.roster: unchanged (legal, 45 points)\n",
    ]


def test_a_book_saved_on_windows_has_no_changes(orbat_command, tmp_path):
    (tmp_path / "saved.orbat").write_bytes(BOOK.replace("\n", "\r\n").encode("utf-16"))
    done = orbat_command("diff", "old", "saved")
    assert (done.returncode, done.stdout) == (0, "old → saved\nNo changes.\n")


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("old", "of-one", "4.5 → 4"),
        ("old", "of-two", "4.5 → 4"),
        ("new", "of-any", "5 → 4"),
        ("wider", "of-one", "4.5 → 4"),
        ("of-two", "old", "4 → 4.5"),
    ],
)
def test_a_variant_is_laid_over_the_book(orbat_command, old, new, change):
    done = orbat_command("diff", old, new)
    assert done.returncode == 1
    assert done.stdout.splitlines()[1:] == [f"  Levy: {change} points per model", "1 change."]


def test_two_open_variants_need_a_book(orbat_command):
    done = orbat_command("diff", "of-two", "of-any")
    assert done.returncode == 2
    assert "-r BOOK" in done.stderr
    assert orbat_command("diff", "of-two", "of-any", "-r", "old").returncode == 0


def test_a_rosters_own_house_rules_are_not_left_out_in_silence(orbat_command):
    assert "add --with of-any" in orbat_command("diff", "old", "new", "club.roster").stdout
    done = orbat_command("diff", "old", "new", "club.roster", "--with", "of-any")
    assert done.stdout.endswith("club.roster: unchanged (legal, 80 points)\n")


def test_a_roster_that_loses_a_unit_becomes_undecided(orbat_command):
    done = orbat_command("diff", "old", "lean", "-", "--points", "45", input="5 Guard\n")
    assert done.returncode == 1
    assert "-: legal → undecided\n  line 1, now: " in done.stdout


@pytest.mark.parametrize(("roster", "why"), [("absent.roster", "no file called"), ("typo.roster", "Gaurd")])
def test_a_bad_roster_does_not_stop_the_others(orbat_command, roster, why):
    done = orbat_command("diff", "old", "new", roster, "guard.roster")
    assert done.returncode == 2
    assert why in done.stdout
    assert "guard.roster: unchanged" in done.stdout


@pytest.mark.parametrize(("book", "why"), [("broken", "broken.orbat:8"), ("absent", "no rulebook file")])
def test_a_book_that_does_not_load_is_no_difference(orbat_command, book, why):
    done = orbat_command("diff", "old", book)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
