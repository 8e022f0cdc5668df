"""`orbat check` for an organiser: the table, the files that it writes, and what a header can do."""

import re

import pytest

from support.sample_game import BOOK, ILLEGAL, LAX, LEGAL, PACK, UNDECIDED, answers, write

EVENT = ("-r", "marches", "--with", "pack", "--points", "100")


@pytest.fixture(autouse=True)
def _game(tmp_path):
    write(
        tmp_path, {"marches.orbat": BOOK, "pack.orbat": PACK, "in/marches.orbat": BOOK, "in/lax.orbat": LAX}
    )


def rows(done):
    return [re.split(r"\s{2,}", line) for line in done.stdout.partition("\n\n")[0].splitlines()]


def prose(done):
    return " ".join(done.stdout.split())


def test_a_folder_gets_a_table_and_a_count(orbat_command, tmp_path):
    write(tmp_path, {"in/a.txt": LEGAL, "in/b.txt": ILLEGAL, "in/c.txt": UNDECIDED})
    done = orbat_command("check", "in")
    assert rows(done)[:3] == [
        ["File", "Army", "Points", "Verdict", "First reason"],
        ["in/a.txt", "The Watch", "50 of 100", "legal"],
        [
            "in/b.txt",
            "The Few",
            "20 of 40",
            "illegal",
            "Levy has 4 models; at least 5 are needed. That is 1 short.",
        ],
    ]
    assert rows(done)[3][:2] == ["in/c.txt", "undecided"]
    assert "The points limit was 100 (1 roster) and 40 (1 roster)." in prose(done)
    assert done.stdout.endswith("3 rosters: 1 legal, 1 illegal, 1 undecided.\n")
    assert "in/lax.orbat, in/marches.orbat" in done.stderr
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("header", "units", "broken"),
    [
        ("House rules: lax", "10 Levy\n4 Levy", "Size"),
        ("Rulebook: lax", "10 Levy\n4 Levy", "Size"),
        ("Giants Agreed: yes", "Giant", "Giants"),
        ("Points: 200", "30 Levy", None),
    ],
)
def test_no_header_loosens_the_event(orbat_command, tmp_path, header, units, broken):
    write(tmp_path, {"in/a.txt": f"{header}\n{units}\n"})
    [answer] = answers(orbat_command("check", "in", *EVENT, "--json"))
    error, warning = answer["findings"]
    assert (answer["verdict"], error["rule"]) == ("illegal", broken)
    assert (warning["severity"], warning["code"], warning["line"]) == ("warning", "overruled", 1)


def test_a_players_copy_of_the_book_is_not_the_events(orbat_command, tmp_path):
    write(tmp_path, {"in/marches.orbat": BOOK.replace("≥ 5", "≥ 1"), "in/a.txt": ILLEGAL})
    [own], [event] = (answers(orbat_command("check", "in", *flags, "--json")) for flags in ([], EVENT[:2]))
    assert (own["verdict"], event["verdict"]) == ("legal", "illegal")
    assert own["fingerprint"] != event["fingerprint"]


def test_the_same_rules_have_the_same_fingerprint_wherever_and_however_saved(orbat_command, tmp_path):
    write(
        tmp_path,
        {"in/marches.orbat": "\ufeff" + BOOK.replace("\n", "\r\n"), "in/a.txt": LEGAL, "b.txt": LEGAL},
    )
    done = orbat_command("check", "in", "b.txt")
    assert re.search(
        r"^Checked against Marches \(rules [0-9a-f]{12}\)\.\n2 rosters", done.stdout, re.MULTILINE
    )


def test_a_headers_own_house_rules_are_made_plain(orbat_command, tmp_path):
    write(tmp_path, {"in/a.txt": ILLEGAL, "in/b.txt": "House rules: lax\nGiants Agreed: yes\n" + ILLEGAL})
    done = orbat_command("check", "in")
    assert [row[3:5] for row in rows(done)] == [["Rules", "Verdict"], ["A", "illegal"], ["B", "legal"]]
    assert rows(done)[2][5] == "[Giants Agreed: yes]"
    assert "B: Marches + Lax (rules" in done.stdout
    assert "1 roster named house rules in the header, and those were applied." in prose(done)
    assert "0 legal, 2 illegal" in orbat_command("check", "in", "-r", "marches").stdout
    assert "0 legal, 2 illegal" in orbat_command("check", "in", "-r", "marches", "--with", "none").stdout


@pytest.mark.parametrize("key", ["Rulebook", "House rules"])
def test_a_header_reads_nothing_outside_its_folder(orbat_command, tmp_path, key):
    outside = tmp_path / "private.orbat"
    names = ["../private", "..\\private", "deep/../../private.orbat", outside, "link", "up/private"]
    users = {"by-dots": "../private", "by-path": outside, "by-link": "link", "by-two": "by-dots"}
    write(tmp_path, {outside: "Secret words\n", "in/deep/empty.orbat": ""})
    write(tmp_path, {f"in/{name}.orbat": f'variant "V"\nuse "{used}"\n' for name, used in users.items()})
    write(tmp_path, {"in/by-from.orbat": 'variant "V"\nforce F\n  from "../private" whole\n'})
    (tmp_path / "in/link.orbat").symlink_to(outside)
    (tmp_path / "in/up").symlink_to(tmp_path)
    book = "Rulebook: marches\n" * (key != "Rulebook")
    rosters = {
        f"in/{place}.txt": f"{book}{key}: {name}\n10 Levy\n"
        for place, name in enumerate([*names, *users, "by-from"])
    }
    write(tmp_path, rosters)
    done = orbat_command("check", *rosters, "--json")
    refused = ["outside the roster's folder" in str(answer["findings"]) for answer in answers(done)]
    assert refused == [True] * len(rosters)
    assert "Secret" not in done.stdout + done.stderr


def test_a_second_run_does_not_take_its_own_files_for_rosters(orbat_command, tmp_path):
    write(tmp_path, {"in/a.txt": LEGAL})
    first, second = (
        orbat_command("check", "in", "--csv", "in/table", "--html", "in/page.html") for _ in "12"
    )
    assert (second.returncode, second.stdout) == (0, first.stdout)
    assert "in/page.html, in/table" in second.stderr


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["in", "--csv", "in/a.txt"], "this command reads"),
        (["in", "--html", "in/../in/b.html"], "this command reads"),
        (["in/a.txt", "--csv", "link.csv"], "this command reads"),
        (["in", "-r", "marches", "--csv", "marches.orbat"], "holds something else"),
        (["--csv", "in/a.txt", "in/b.html"], "holds something else"),
        (["in", "--csv", "out", "--html", "./out"], "names it too"),
        (["in", "--csv", "nowhere/out.csv"], "no folder called nowhere"),
        (["in", "--csv", "in"], "it is a folder"),
        (["in", "--csv", "--json"], "needs the name of a file"),
    ],
)
def test_an_output_that_would_do_harm_is_refused_at_once(orbat_command, tmp_path, arguments, why):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    write(tmp_path, {"in/a.txt": LEGAL, "in/b.html": LEGAL})
    (tmp_path / "link.csv").symlink_to("in/a.txt")
    before, done = files(), orbat_command("check", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
    assert files() == before


def test_a_file_among_the_entries_cannot_take_the_place_of_bundled_rules(orbat_command, tmp_path):
    write(tmp_path, {"club-night.orbat": 'variant "Club night"\n', "a.txt": "Daimyo\n30 Samurai\n"})
    flags = ("-r", "nippon", "--points", "1000", "--with")
    refused = orbat_command("check", ".", *flags, "club-night")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "write club-night.orbat to mean it" in refused.stderr
    assert orbat_command("check", "a.txt", *flags, "club-night").returncode == 2
    write(tmp_path, {"in/a.txt": "Daimyo\n30 Samurai\n"})
    assert "That file is used" in orbat_command("check", "in/a.txt", *flags, "club-night").stderr
    assert orbat_command("check", "a.txt", "a.txt", *flags, "club-night.orbat").returncode == 0
