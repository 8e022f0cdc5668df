"""Once a call names any rules, nothing that a roster names or brings adds to them."""

import shutil

import pytest

import orbat
from support import exported_game
from support.sample_game import BOOK, ILLEGAL, LAX, PACK, answers, write
from support.workbench import RouteCaller

HORDE = "Daimyo\n200 Samurai\n"
CHEAP = 'variant "Nippon" of "nippon"\namend Samurai\n  cost 1 point per model\n'
FAKE = 'rulebook "Nippon"\ncategory All\nunit Daimyo in All\nunit Samurai in All\n  cost 1 point per model\n'


def check(orbat_command, *arguments):
    [answer] = answers(orbat_command("check", *arguments, "--json"))
    return answer


@pytest.mark.parametrize("flags", [("--with", "spring-open"), ("--with", "none"), ("--with", "any-book")])
@pytest.mark.parametrize("name", ["mine", "own-book", "club-night"])
def test_a_header_cannot_name_a_variant_or_its_own_book(orbat_command, tmp_path, flags, name):
    write(tmp_path, {"mine.orbat": CHEAP, "own-book.orbat": FAKE, "any-book.orbat": 'variant "Any"\n'})
    write(tmp_path, {"a.txt": f"Rulebook: {name}\nPoints: 500\n{HORDE}"})
    answer = check(orbat_command, "a.txt", *flags)
    assert answer["verdict"] == "undecided"
    assert "not a rulebook that these rules cover" in answer["findings"][0]["message"]


@pytest.mark.parametrize("flags", [("--with", "spring-open"), ("--with", "none"), ("-r", "nippon")])
@pytest.mark.parametrize("name", ["nippon", "./nippon", "nippon.orbat"])
def test_a_file_that_came_with_a_roster_is_not_the_book(orbat_command, tmp_path, flags, name):
    write(tmp_path, {"in/nippon.orbat": FAKE, "in/a.txt": f"Rulebook: {name}\nPoints: 500\n{HORDE}"})
    assert check(orbat_command, "in/a.txt")["verdict"] == "legal"
    assert check(orbat_command, "in/a.txt", *flags)["verdict"] != "legal"


@pytest.mark.parametrize(
    "rules", ['variant "Cup" of "nippon"\n', 'rulebook "Cup"\nuse "nippon"\n', 'variant "Cup" of "base"\n']
)
def test_nor_is_it_the_book_that_the_organisers_file_names(orbat_command, tmp_path, rules):
    write(tmp_path, {"cup.orbat": rules, "base.orbat": 'variant "Base" of "nippon"\n', "nippon.orbat": FAKE})
    write(tmp_path, {"a.txt": f"Points: 500\n{HORDE}"})
    [finding] = check(orbat_command, "a.txt", "-r", "cup")["findings"]
    assert "nippon.orbat in the roster's folder" in finding["message"]


def test_a_path_says_that_the_file_is_meant(orbat_command, tmp_path):
    write(tmp_path, {"nippon.orbat": FAKE, "a.txt": f"Points: 500\n{HORDE}"})
    assert check(orbat_command, "a.txt", "-r", "nippon")["verdict"] == "undecided"
    assert check(orbat_command, "a.txt", "-r", "./nippon.orbat")["verdict"] == "legal"


def test_a_file_cannot_hide_the_folder_of_a_game(orbat_command, tmp_path):
    write(tmp_path, {"game/a.orbat": BOOK, "game/b.orbat": BOOK, "cup.orbat": 'variant "Cup" of "game"\n'})
    write(tmp_path, {"game.orbat": FAKE, "a.txt": f"Points: 500\n{HORDE}"})
    [finding] = check(orbat_command, "a.txt", "--with", "cup")["findings"]
    assert "game.orbat in the roster's folder" in finding["message"]


def test_a_file_cannot_hide_a_folder_with_one_book(orbat_command, tmp_path):
    write(tmp_path, {"sheet/units.orbat": BOOK, "sheet.orbat": FAKE, "a.txt": f"Points: 500\n{HORDE}"})
    [finding] = check(orbat_command, "a.txt", "-r", "sheet")["findings"]
    assert "sheet.orbat in the roster's folder" in finding["message"]


@pytest.mark.parametrize("name", ["nippon", "marches"])
def test_an_imported_folder_cannot_hide_a_book(orbat_command, tmp_path, name):
    (tmp_path / "data").mkdir()
    shutil.copytree(exported_game.imported(tmp_path / "data").folder, tmp_path / name)
    write(tmp_path, {"marches.orbat": BOOK, "a.txt": "Points: 500\nAsh Lord\n"})
    [finding] = check(orbat_command, "a.txt", "-r", name)["findings"]
    assert f"{name} in the roster's folder" in finding["message"]
    assert check(orbat_command, "a.txt", "-r", f"./{name}")["verdict"] == "legal"


def test_the_header_chooses_the_packs_own_copy_of_a_book(orbat_command, tmp_path):
    write(tmp_path, {"rules/marches.orbat": BOOK, "rules/pack.orbat": PACK})
    write(tmp_path, {"in/marches.orbat": BOOK.replace("≥ 5", "≥ 1"), "in/a.txt": ILLEGAL})
    shutil.make_archive(tmp_path / "sent", "zip", tmp_path / "in")
    for rosters in ("in", "sent.zip"):
        assert check(orbat_command, rosters, "--with", "rules/pack")["verdict"] == "illegal"


def test_print_fix_and_diff_leave_out_a_rosters_house_rules(orbat_command, tmp_path):
    write(tmp_path, {"marches.orbat": BOOK, "lax.orbat": LAX, "pack.orbat": PACK})
    write(tmp_path, {"a.txt": f"House rules: lax\n{ILLEGAL}"})
    assert orbat_command("check", "a.txt").returncode == 0
    assert orbat_command("print", "a.txt", "-r", "marches", "-o", "a.html").returncode == 1
    assert "5 Levy" in orbat_command("fix", "a.txt", "-r", "marches").stdout
    assert "unchanged (illegal" in orbat_command("diff", "marches", "pack", "a.txt").stdout


def test_the_organisers_screen_keeps_to_what_is_chosen(tmp_path):
    write(tmp_path, {"mine.orbat": CHEAP, "a.roster": f"Rulebook: mine\nPoints: 500\n{HORDE}"})
    write(tmp_path, {"b.roster": f"Rulebook: nippon\nHouse rules: mine\nPoints: 500\n{HORDE}"})

    def verdicts(**terms):
        reply = RouteCaller(tmp_path)("event", rosters=[{"path": "a.roster"}, {"path": "b.roster"}], **terms)
        return [row["verdict"] for row in reply["results"]]

    assert verdicts() == ["legal", "legal"]
    assert verdicts(rulebook="nippon") == ["illegal", "illegal"]
    assert verdicts(variants=["spring-open"]) == verdicts(variants=[]) == ["undecided", "illegal"]


def test_python_keeps_to_what_is_loaded(tmp_path, monkeypatch):
    write(tmp_path, {"mine.orbat": CHEAP})
    monkeypatch.chdir(tmp_path)
    for header in ("Rulebook: mine", "House rules: mine"):
        assert orbat.load("nippon").check(f"{header}\n{HORDE}", 500).verdict == "illegal"


def test_the_preview_of_a_house_rule_keeps_the_rosters_own_book(tmp_path):
    write(tmp_path, {"marches.orbat": BOOK, "lax.orbat": LAX})
    reply = RouteCaller(tmp_path)("lint", file="lax.orbat", text=f"House rules: lax\n{ILLEGAL}", compare=True)
    assert reply["effect"]["summary"].startswith("illegal → legal")
