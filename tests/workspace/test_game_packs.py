"""A variant of a whole game: a folder of hand-written books, an imported folder, or an installed game."""

import csv
import shutil

import pytest

import orbat
from orbat.check.outcome import Outcome
from orbat.model.lazy_entries import LazyEntries
from orbat.rewrite.headers import with_book
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.summary import summarise
from orbat.tools.diff.versions import book_by_book, compare_one_book, versions
from orbat.workspace.author_files import FileLoader
from orbat.workspace.cached_load import load_lazily, load_ruleset
from orbat.workspace.lookup import Reference
from support import exported_game
from support.sample_game import answers, write
from support.workbench import RouteCaller, sent

GAME = {
    "game/core.orbat": "category Troops\nkind Engine, Unused\nstat Role\nitem Banner\n  cost 10 points\n",
    "game/north.orbat": """\
rulebook "North"
use "core"
setting Winter: no
define Tithe: 7 points
rule "Muster": Levy ≥ 1
unit Levy in Troops
  cost 5 points per model
  profile Role "Foot"
  may take Pike
  item Pike
    cost 1 point
unit Tank is Engine in Troops
  cost 100 points
  profile Role "Armour"
item Horn
  cost 3 points
""",
    "game/south.orbat": """\
rulebook "South"
use "core"
unit Levy in Troops
  cost 4 points per model
  profile Role "Foot"
""",
    "game/west.orbat": """\
rulebook "West"
use "core"
rule "Muster": Levy ≥ 1
unit Levy in Troops
  cost 6 points per model
force Friends
  from "north": Troops
""",
}
NORTH, SOUTH = "Rulebook: north\n10 Levy\nTank\n", "Rulebook: south\n10 Levy\n"
WEST = "Rulebook: west\n10 Levy\nFriends\n  10 Levy\n  Tank\n"


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, GAME)

    def load(lines, game="game"):
        write(tmp_path, {"cup.orbat": f'variant "Cup" of "{game}"\nset points limit: 500\n{lines}\n'})
        return orbat.load("cup")

    return load


def result(book, roster):
    answer = book.check(roster).to_dict()
    return answer["verdict"], answer["costs"].get("points")


@pytest.mark.parametrize(
    ("lines", "north", "south", "west"),
    [
        ("ban Tank", ("illegal", 150), ("legal", 40), ("illegal", 210)),
        ("ban Engine", ("illegal", 150), ("legal", 40), ("illegal", 210)),
        ("ban Pike in Levy", ("legal", 150), ("legal", 40), ("legal", 210)),
        ('rule "R": Tank = 0', ("illegal", 150), ("legal", 40), ("illegal", 210)),
        ('rule "R": Engine ≥ 1', ("legal", 150), ("illegal", 40), ("legal", 210)),
        ("amend Tank\n  cost usual + Tithe\n  may take Horn", ("legal", 157), ("legal", 40), ("legal", 217)),
        ("amend each Engine\n  cost usual × 2", ("legal", 250), ("legal", 40), ("legal", 310)),
        ("amend Levy\n  cost usual + 1 point per model", ("legal", 160), ("legal", 50), ("legal", 230)),
        ('rule "R": points spent ≥ 10 × Tithe', ("legal", 150), ("illegal", 40), ("legal", 210)),
        ('replace rule "Muster": Troops ≥ 90%', ("illegal", 150), ("legal", 40), ("illegal", 210)),
        ("set Winter: yes\nban Levy when Winter", ("illegal", 150), ("illegal", 40), ("illegal", 210)),
        (
            'rule "R": (any unit where (this has own stat Role and Role = "Armour")) = 0',
            ("illegal", 150),
            ("legal", 40),
            ("illegal", 210),
        ),
    ],
)
def test_a_line_binds_the_books_that_have_its_names(pack, lines, north, south, west):
    book = pack(lines)
    assert [result(book, roster) for roster in (NORTH, SOUTH, WEST)] == [north, south, west]
    assert len({book.check(each).to_dict()["fingerprint"] for each in (NORTH, SOUTH, WEST)}) == 1


def test_an_item_of_one_book_can_be_offered_in_all(pack):
    assert result(pack("amend Levy\n  may take Horn"), "Rulebook: south\n10 Levy: Horn") == ("legal", 43)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("ban Tnak", "Did you mean Tank?"),
        ('rule "R": Tnak = 0', "Nothing is called Tnak"),
        ("amend Tank\n  may take Hron", "Nothing is called Hron"),
        ("ban Pike in Tank", "No Pike is declared inside Tank"),
        ('drop rule "Mustard"', "No rule is called"),
        ("ban Unused", "this bans nothing"),
        ('rule "R": Unused ≤ 1', "No entry is of the kind Unused"),
        ('rule "R": each unit in army: Role = "Horse"', "Role is never"),
    ],
)
def test_what_no_book_has_is_a_mistake_for_every_book(pack, lines, message):
    for roster in (NORTH, SOUTH):
        answer = pack(lines).check(roster).to_dict()
        assert answer["verdict"] == "undecided"
        assert message in str(answer["findings"])


def test_only_the_books_in_use_are_loaded(pack, tmp_path):
    write(tmp_path, {"game/north.orbat": GAME["game/north.orbat"] + "ban Nothing At All\n"})
    book = pack("ban Tank")
    assert [book.check(each).verdict for each in (NORTH, SOUTH, WEST)] == ["undecided", "legal", "undecided"]


def test_a_change_to_any_book_is_noticed(pack, tmp_path):
    before = pack("ban Tank").check(SOUTH).to_dict()["fingerprint"]
    write(tmp_path, {"game/north.orbat": GAME["game/north.orbat"].replace("100", "110")})
    assert pack("ban Tank").check(SOUTH).to_dict()["fingerprint"] != before
    write(tmp_path, {"game/north.orbat": GAME["game/north.orbat"].replace("Tank", "Wagon")})
    assert pack("ban Tank").check(SOUTH).verdict == "undecided"


def test_a_book_of_another_game_is_refused(pack, orbat_command, tmp_path):
    pack("ban Tank")
    write(tmp_path, {"a.txt": "Rulebook: nippon\nDaimyo\n"})
    assert "with north, south or west" in str(
        answers(orbat_command("check", "a.txt", "--with", "cup", "--json"))
    )
    assert "a variant of game" in orbat_command("check", "a.txt", "-r", "nippon", "--with", "cup").stderr


def test_a_mixed_event_has_one_set_of_rules_and_a_column_for_each_figure(pack, orbat_command, tmp_path):
    pack('show "=Score <b>": 1 - 3 × count of Tank')
    write(tmp_path, {"in/a.txt": NORTH, "in/b.txt": SOUTH, "in/c.txt": SOUTH + "3 Levvy\n"})
    done = orbat_command("check", "in", "--with", "cup", "--csv", "out.csv", "--html", "out.html")
    heading, first, *_ = (line.split() for line in done.stdout.splitlines())
    assert heading[2:6] == ["Rulebook", "Points", "=Score", "<b>"]
    assert first[1:] == ["North", "150", "of", "500", "-2", "legal"]
    assert "Checked against Cup (rules" in done.stdout
    assert "note:" not in done.stdout
    table = csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert [row[-1] for row in table] == ["'=Score <b>", "-2", "1", ""]
    assert ">=Score &lt;b&gt;</th>" in (tmp_path / "out.html").read_text("utf-8")
    reply = RouteCaller(tmp_path)("event", rosters=[sent("a", NORTH.encode())], variants=["cup"])
    assert (reply["figures"], reply["results"][0]["shown"]) == (["=Score <b>"], ["-2"])


def test_a_variant_of_several_books_is_one_set_of_rules_too(orbat_command, tmp_path):
    write(tmp_path, {"a.txt": "Rulebook: nippon\nDaimyo\n", "b.txt": "Rulebook: dwarfs\n15 Dwarf Warriors\n"})
    assert "over 2 rulebooks" in orbat_command("check", "a.txt", "b.txt", "--with", "spring-open").stdout


def test_lint_knows_that_any_item_is_no_empty_kind(pack, orbat_command):
    pack('rule "R": any item ≤ 2')
    assert orbat_command("lint", "cup").stdout == "No problems in 1 file\n"


def test_test_lint_and_diff_take_the_game(pack, orbat_command):
    tests = 'test "a"\n  Rulebook: north\n  5 Levy\n  Tank\n  expect illegal\n'
    pack(f'ban Tank\n{tests}test "b"\n  Rulebook: south\n  5 Levy\n  expect legal\n  expect Tank = 0')
    assert orbat_command("test", "cup").stdout == "2 passed, 0 failed\n"
    assert orbat_command("lint", "cup").stdout == "No problems in 1 file\n"
    done = orbat_command("diff", "game", "cup")
    assert done.stdout.splitlines() == [
        *("Every rulebook", "  new points limit: 500 points"),
        *("North and West", "  new ban: Tank"),
        "2 changes.",
    ]
    assert done.returncode == 1
    assert orbat_command("diff", "cup", "cup").stdout == "No changes.\n"


@pytest.mark.parametrize("is_installed", [False, True])
def test_an_imported_game(pack, orbat_command, tmp_path, monkeypatch, is_installed):
    monkeypatch.setenv("ORBAT_GAMES", str(tmp_path / "games"))
    (tmp_path / "data").mkdir()
    imported = exported_game.imported(tmp_path / "data")
    shutil.copytree(imported.folder, tmp_path / ("games/marsh" if is_installed else "marsh"))
    book = pack('ban Ash Lord\ntest "a"\n  Ash Lord\n  expect illegal', "marsh")
    assert [book.check(each).verdict for each in ("Ash Lord", "Marshal")] == ["illegal", "legal"]
    assert orbat_command("test", "cup").stdout == "1 passed, 0 failed\n"
    assert orbat_command("lint", "cup").returncode == 0
    assert "new ban: Ash Lord" in orbat_command("diff", "marsh", "cup").stdout
    ruleset = load_lazily([Reference("marsh/north"), Reference("cup")])
    assert [type(each.entries) for each in ruleset.books.values()] == [LazyEntries]


def test_a_written_header_names_an_installed_game(orbat_command, tmp_path, monkeypatch):
    monkeypatch.setenv("ORBAT_GAMES", str(tmp_path / "games"))
    (tmp_path / "data").mkdir()
    shutil.copytree(exported_game.imported(tmp_path / "data").folder, tmp_path / "games/marsh")
    write(tmp_path, {"a.txt": "Points: 150\nMarshal\nBombard\n"})
    ruleset = load_lazily([Reference("marsh/north")])
    write(tmp_path, {"b.txt": with_book("Points: 150\nBombard\n", ruleset, Outcome(()))})
    orbat_command("print", "a.txt", "-r", "marsh", "-o", "c.txt")
    for name in ("b.txt", "c.txt"):
        assert "Rulebook: marsh/north\n" in (tmp_path / name).read_text("utf-8")
    assert orbat_command("check", "b.txt").returncode == 0


@pytest.fixture
def marsh(tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copytree(exported_game.imported(tmp_path / "data").folder, tmp_path / "marsh")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("", ("legal", 200)),
        ("ban Ash Lord", ("illegal", 200)),
        ("amend Ash Lord\n  cost usual + 10% of usual", ("legal", 211)),
        ('rule "R" in each force: Rare at most 100 points', ("illegal", 200)),
    ],
)
def test_a_pack_binds_the_allies_of_an_imported_army(pack, marsh, lines, expected):
    roster = "Rulebook: north\nOpen War\n  Marshal\nOpen War from Chaos - Ash Raiders\n  Ash Lord\n"
    assert result(pack(lines, "marsh"), roster) == expected


@pytest.mark.parametrize(("base", "two_mages"), [("slots", "legal"), ("slots/host", "illegal")])
def test_an_allys_own_unlocks_are_replaced_only_by_a_pack_that_covers_it(pack, tmp_path, base, two_mages):
    book = "category Kin\nunit Horde, Mage in Kin\nHorde unlocks 1 Mage\n"
    host = f'rulebook "Host"\n{book}force Elves\n  from "elves": Kin\n'
    write(tmp_path, {"slots/host.orbat": host, "slots/elves.orbat": f'rulebook "Elves"\n{book}'})
    cup = pack("replace Horde unlocks 2 Mage", base)
    assert cup.check("Rulebook: host\nElves\n  Mage").verdict == "illegal"
    assert cup.check("Rulebook: host\nElves\n  Horde\n  2 Mage").verdict == two_mages


SHARED_LINES = 'define Big: 3 units\nrule "R": army ≤ Big\nunit Monk in Rare\n'
DOUBLE, ADD = "  set Rank: usual × 2\n", "  set Rank: usual + 1\n"
PACKS = {
    "a.orbat": f'variant "A" of "marsh"\n{SHARED_LINES}amend Ash Lord\n  cost 1 point\nunit Hermit in Rare\n',
    "b.orbat": f'variant "B" of "marsh"\n{SHARED_LINES}amend Limber\n  cost 6 points\n',
    "on-a.orbat": 'variant "On A" of "a"\namend Ash Lord\n  cost usual × 2\n',
    "up.orbat": f'variant "Up" of "marsh"\nstat Rank\namend Ash Lord\n  profile Rank 1\n{DOUBLE}{ADD}',
    "down.orbat": f'variant "Down" of "marsh"\nstat Rank\namend Ash Lord\n  profile Rank 1\n{ADD}{DOUBLE}',
    "dear.orbat": 'variant "Dear" of "marsh"\namend Ash Lord\n  cost usual × 3\n',
}


@pytest.mark.parametrize(
    ("names", "variants", "change"),
    [
        (["a", "b", "marsh"], [], "Ash Lord: 1 point → 110"),
        (["marsh", "on-a", ""], [], "Ash Lord: 110 → 2"),
        (["a", "marsh", ""], ["dear"], "Ash Lord: 3 → 330"),
        (["up", "down", "marsh"], [], "order of changes to Rank"),
    ],
)
def test_packs_compare_lazily_as_they_do_whole(marsh, tmp_path, monkeypatch, names, variants, change):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, PACKS)
    changes = []
    for pair in book_by_book(names, {}):
        lazily = compare_one_book(pair, variants, FileLoader())
        whole = RulesetDiff(*map(load_ruleset, versions(*pair.names, variants)))
        assert isinstance(lazily.new.main.entries, LazyEntries)
        assert sorted(summarise(lazily)) == sorted(summarise(whole))
        changes += summarise(lazily)
    assert change in "\n".join(changes)


@pytest.mark.parametrize("game", ["game", "marsh"])
def test_new_starts_a_pack_for_the_game(pack, marsh, orbat_command, tmp_path, game):
    (tmp_path / "packs").mkdir()
    orbat_command("new", "packs/cup", "--of", game)
    assert f'of "../{game}"' in (tmp_path / "packs/cup.orbat").read_text("utf-8")
    assert orbat_command("test", "packs/cup").stdout == "1 passed, 0 failed\n"
