"""Whatever state the cache is in, the answer is the one that the files give."""

import os
import shutil
from pathlib import Path

import pytest

import orbat
from orbat.workspace import disk_cache as storage
from orbat.workspace import uncached_load as reader
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference
from orbat.workspace.uncached_load import RulebookReader

BOOK = 'rulebook "Book"\nuse "prices"\ncategory Core\nunit Levy in Core\n  cost 5 points\n  may take Spear\n'
PRICES = "item Spear\n  cost 1 point\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write("book.orbat", BOOK)
    write("prices.orbat", PRICES)
    return tmp_path / "cache"


@pytest.fixture
def readings(monkeypatch):
    """Grows by one whenever a rulebook is worked out from its files."""
    seen, resolve = [], RulebookReader.resolve
    monkeypatch.setattr(RulebookReader, "resolve", lambda *given: seen.append(given) or resolve(*given))
    return seen


def write(name, text):
    Path(name).write_text(text, "utf-8")


def answer(*books, roster="Levy: Spear"):
    return orbat.load(*books or ["book"]).check(roster, points=100).to_dict()


def points(*books, **roster):
    return answer(*books, **roster)["costs"]["points"]


def files_in(folder):
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    assert found
    return found


def test_a_second_load_comes_from_the_cache_and_says_the_same(readings):
    roster = "3 Samurai: Yari, Full Command\nEmpire Allies\n  Griffon"
    assert answer("nippon", "club-night", roster=roster) == answer("nippon", "club-night", roster=roster)
    assert len(readings) == 1


def test_a_missing_cache_is_made_again(cache, readings):
    before = answer()
    shutil.rmtree(cache)
    assert answer() == answer() == before
    assert len(readings) == 2


def test_an_edited_library_counts_even_with_its_old_size_and_date():
    assert points() == 6
    old = os.stat("prices.orbat")
    write("prices.orbat", PRICES.replace("1", "3"))
    os.utime("prices.orbat", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert points() == 8


def test_a_deleted_library_is_missed():
    assert points() == 6
    os.remove("prices.orbat")
    with pytest.raises(orbat.RulebookError, match="prices"):
        answer()


@pytest.mark.parametrize("book", ["dwarfs", "club"])
def test_a_new_file_hides_a_bundled_one_until_it_is_removed(book):
    write("club.orbat", 'variant "Club" of "dwarfs"\nadvice "Full": points spent ≥ 90%\n')
    assert points(book, roster="Stone Thrower") == 80
    write("dwarfs.orbat", 'rulebook "Mine"\ncategory Core\nunit Stone Thrower in Core\n  cost 7 points\n')
    assert points(book, roster="Stone Thrower") == 7
    os.remove("dwarfs.orbat")
    assert points(book, roster="Stone Thrower") == 80


def test_the_same_names_in_another_folder_are_other_files(tmp_path, monkeypatch):
    assert points() == 6
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "elsewhere"))
    write("prices.orbat", PRICES.replace("1", "4"))
    assert points() == 9


def test_the_order_of_variants_is_kept_apart():
    for name, cost in (("cheap", 2), ("dear", 9)):
        write(f"{name}.orbat", f'variant "{name}"\namend Spear\n  cost {cost} points\n')
    assert [points("book", "cheap", "dear"), points("book", "dear", "cheap"), points()] == [14, 7, 6]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: bytes(range(256)),
    "one bit wrong": lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:],
    "a name changed": lambda data: data.replace(b"Spear", b"Sword"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_passed_over_and_mended(cache, readings, damage):
    before = answer()
    for path in files_in(cache):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert answer() == answer() == before
    assert len(readings) == 2


@pytest.mark.slow
def test_a_new_process_survives_damage_to_everything_that_it_kept(cache, orbat_process):
    def check():
        return orbat_process("check", "-", "-r", "book", "--json", input="Levy: Spear", cwd=Path.cwd())

    before = check()
    files = files_in(cache)
    contents = [path.read_bytes() for path in files]
    for path, data in zip(files, contents[1:] + contents[:1], strict=True):
        path.write_bytes(data)
    after = check()
    assert (after.returncode, after.stdout, after.stderr) == (0, before.stdout, "")


def test_a_read_only_cache_is_never_stale(cache, monkeypatch):
    def open_only_to_read(path, mode="r", *others, open_file=Path.open, **options):
        if path.is_relative_to(cache) and not mode.startswith("r"):
            raise PermissionError(path)
        return open_file(path, mode, *others, **options)

    assert points() == 6
    kept = {path: path.read_bytes() for path in files_in(cache)}
    # A folder's mode would not stop root, who runs CI.
    monkeypatch.setattr(Path, "open", open_only_to_read)
    write("prices.orbat", PRICES.replace("1", "3"))
    assert points() == points() == 8
    assert {path: path.read_bytes() for path in files_in(cache)} == kept


@pytest.mark.parametrize("blocked", ["the folder", "each file"])
def test_a_cache_that_nobody_can_write_changes_nothing(cache, blocked):
    before = answer()
    if blocked == "the folder":
        shutil.rmtree(cache)
        cache.write_text("a file in the folder's place")
    else:
        for path in files_in(cache):
            path.unlink()
            path.mkdir()
    assert answer() == answer() == before


def test_a_cache_that_came_with_the_files_is_neither_read_nor_written(cache, tmp_path, monkeypatch, readings):
    before = answer()
    brought = shutil.copytree(cache, Path("cache"))
    stamps = {path: path.stat().st_mtime_ns for path in files_in(brought)}
    monkeypatch.setenv("XDG_CACHE_HOME", "cache")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert answer() == before
    assert len(readings) == 2
    assert {path: path.stat().st_mtime_ns for path in files_in(brought)} == stamps


def test_a_large_file_is_read_again_once_it_changes():
    for price in (1, 2):
        write("prices.orbat", f"# {'.' * 50_000}\nitem Spear\n  cost {price} points\n")
        assert orbat.load("book.orbat").check("Levy: Spear").to_dict()["costs"]["points"] == 5 + price


def test_any_folder_and_any_spelling_share_one_load(tmp_path, monkeypatch, readings):
    assert points() == 6
    assert points("./book.orbat") == points(str(tmp_path / "work/book.orbat")) == 6
    monkeypatch.chdir(tmp_path)
    shutil.copytree("work", "copy")
    assert points("work/book") == points("./work/../copy/book.orbat") == 6
    assert len(readings) == 1


def test_names_and_places_are_those_of_an_uncached_load(cache, tmp_path, monkeypatch, readings):
    """Each file has a warning, and the order of their names depends on the working folder."""
    warned = "unit Band{0} in Core\n  cost 1 point + 2 points per model\n"
    write("book.orbat", BOOK + 'use "../shared"\n' + warned.format("A"))
    write("../shared.orbat", "category Other\n" + warned.format("B").replace("Core", "Other"))

    def seen(name):
        ruleset = load_ruleset([Reference(name)])
        places = [(each.span.source.name, each.span.source.place) for each in ruleset.main.entries]
        return places, list(map(str, ruleset.warnings)), answer(name, roster="BandA\nBandB")

    first = seen("book")
    assert len(first[1]) == 2
    shutil.copytree(".", tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    cached = seen("copy/book")
    assert len(readings) == 1
    assert [each[:6] for each in first[1] + cached[1]] == ["../sha", "book.o", "copy/b", "shared"]
    shutil.rmtree(cache)
    assert cached == seen("copy/book") != first


def test_two_releases_under_one_unchanged_book_are_both_kept(tmp_path, readings):
    shutil.copytree(".", tmp_path / "next")
    write("../next/prices.orbat", 'use "more"\n')
    write("../next/more.orbat", PRICES.replace("1", "4"))
    assert [points(name) for name in ("book", "../next/book") * 2] == [6, 9, 6, 9]
    assert len(readings) == 2


def test_a_book_in_the_cache_is_still_confined_to_its_folder():
    os.rename("prices.orbat", "../prices.orbat")
    write("book.orbat", BOOK.replace("prices", "../prices"))
    assert points() == 6
    with pytest.raises(orbat.RulebookError, match="outside the roster's folder"):
        load_ruleset([Reference("book", confined_to=".")])


def test_one_file_under_two_names_is_not_two_equal_files():
    write("book.orbat", BOOK + 'use "again"\n')
    os.symlink("prices.orbat", "again.orbat")
    assert points() == 6
    os.remove("again.orbat")
    write("again.orbat", PRICES)
    with pytest.raises(orbat.RulebookError, match="Spear"):
        answer()


def test_a_file_is_imported_only_while_its_ids_are_beside_it():
    def imported():
        return {
            each.name: each.span.source.imported for each in load_ruleset([Reference("book")]).main.entries
        }

    write("prices.orbat", f"# {'.' * 50_000}\n{PRICES}")
    assert imported() == {"Levy": False, "Spear": False}
    os.mkdir("battlescribe")
    write("battlescribe/prices.ids.json", "{}")
    assert imported() == imported() == {"Levy": False, "Spear": True}


@pytest.mark.parametrize(("limit", "maximum"), [("_MAX_FILES", 2), ("_MAX_BYTES", 300)])
def test_a_full_cache_drops_what_was_least_recently_used(cache, monkeypatch, limit, maximum):
    monkeypatch.setattr(storage, limit, maximum)
    storage.store("used", bytes(100))
    storage.store("unused", bytes(100))
    for path in files_in(cache):
        os.utime(path, (1, 1))
    storage.fetch("used")
    storage.store("new", bytes(100))
    assert [key for key in ("used", "unused", "new") if storage.fetch(key)] == ["used", "new"]


def test_two_books_parse_their_library_once_and_each_has_its_own_name_for_it(tmp_path, monkeypatch):
    parsed, parse = [], reader.parse_source
    monkeypatch.setattr(reader, "parse_source", lambda source: parsed.append(source.name) or parse(source))
    write("prices.orbat", f"# {'.' * 5_000}\n{PRICES}")
    assert points() == 6
    shutil.copytree(".", tmp_path / "copy")
    write("../copy/book.orbat", BOOK.replace("5", "7"))
    places = {each.span.where for each in load_ruleset([Reference("../copy/book")]).main.entries}
    assert places == {"../copy/book.orbat:4", "../copy/prices.orbat:2"}
    assert parsed == ["book.orbat", "prices.orbat", "../copy/book.orbat"]


def test_a_mistake_in_a_parsed_file_from_the_cache_is_reported_as_before():
    write("prices.orbat", f"# {'.' * 5_000}\n{PRICES}  cost cost\n")
    messages = []
    for _ in range(2):
        with pytest.raises(orbat.RulebookError, match=r"prices\.orbat:4") as raised:
            answer()
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize("file", ["model/__init__.py", "compiler/new/module.py", "workspace/pickling.py"])
def test_a_change_to_the_code_that_compiles_gives_new_keys(tmp_path, monkeypatch, file):
    before = storage._code_version.__wrapped__()
    package = shutil.copytree(Path(storage.__file__).parents[1], tmp_path / "orbat")
    monkeypatch.setattr(storage, "__file__", str(package / "workspace/disk_cache.py"))
    assert storage._code_version.__wrapped__() == before
    (package / file).parent.mkdir(exist_ok=True)
    write(package / file, "changed = True\n")
    assert storage._code_version.__wrapped__() != before


def test_what_entries_share_is_still_shared_when_it_comes_from_the_cache(readings):
    write(
        "book.orbat",
        BOOK + 'kind Foot\n  rule "Size": unit ≥ 5 models\nunit A is Foot in Core\nunit B is Foot in Core\n',
    )
    load_ruleset([Reference("book")])
    entries = {symbol.name: entry for symbol, entry in load_ruleset([Reference("book")]).main.entries.items()}
    assert len(readings) == 1
    assert entries["A"].rules[0] is entries["B"].rules[0]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize("shared", [".", "orbat", "orbat/compiled"])
def test_a_cache_that_others_can_write_to_is_neither_read_nor_written(cache, readings, shared):
    before = answer()
    stamps = {path: path.stat().st_mtime_ns for path in files_in(cache)}
    (cache / shared).chmod(0o777)
    assert answer() == answer() == before
    assert len(readings) == 3
    assert {path: path.stat().st_mtime_ns for path in files_in(cache)} == stamps


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_file_that_others_can_write_to_is_replaced_by_one_that_they_cannot(cache, readings):
    before = answer()
    for path in files_in(cache):
        path.chmod(0o664)
    assert answer() == answer() == before
    assert len(readings) == 2


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such owners")
def test_a_cache_that_belongs_to_someone_else_is_not_read(monkeypatch, readings):
    before = answer()
    monkeypatch.setattr(os, "geteuid", lambda own=os.geteuid: own() + 1)
    assert answer() == before
    assert len(readings) == 2


def test_what_is_too_large_for_the_cache_does_not_empty_it(monkeypatch):
    monkeypatch.setattr(storage, "_MAX_BYTES", 300)
    storage.store("small", bytes(100))
    storage.store("large", bytes(1000))
    assert [key for key in ("small", "large") if storage.fetch(key)] == ["small"]


def test_units_that_offer_one_kind_share_its_members():
    write(
        "book.orbat",
        BOOK
        + "kind Arms\nitem Axe is Arms\nunit A in Core\n  may take Arms\nunit B in Core\n  may take Arms\n",
    )
    for _ in range(2):
        entries = {
            symbol.name: entry for symbol, entry in load_ruleset([Reference("book")]).main.entries.items()
        }
        (first,), (second,) = (entries[name].offers[0].choices.groups for name in "AB")
        assert first[1] is second[1]
        assert [entries[name].offers[0].choices[0].span.line for name in "AB"] == [10, 12]
