"""Saving through the routes: a file keeps its form, and a roster keeps its rules."""

import pytest

from support.workbench import GENEROUS, WATCH, RouteCaller, saved_roster

CLUB = WATCH.replace("Points:", "House rules: club\nPoints:")
BOOK = 'rulebook "Book"\nuse "parts/units"\n'
UNITS = "category Troops\nunit Scout in Troops\n  cost 7 points\n"


@pytest.fixture
def ask(tmp_path):
    return RouteCaller(tmp_path)


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r\n")]
)
def test_a_file_keeps_its_line_endings_and_its_encoding(ask, tmp_path, encoding, ending):
    file = tmp_path / "a.roster"
    file.write_bytes(f"Army: Café{ending}Oni{ending}".encode(encoding))
    read = ask("read", path="a.roster")
    saved = ask("save", path="a.roster", text=read["text"] + "Cannon\n", version=read["version"])
    assert file.read_bytes() == f"Army: Café{ending}Oni{ending}Cannon{ending}".encode(encoding)
    assert ask("read", path="a.roster")["version"] == saved["version"]


@pytest.mark.parametrize("text", ["Army: 龍\n", "Army: CafÃ©\n"])
def test_a_text_that_the_old_encoding_would_spoil_is_saved_in_utf_8(ask, tmp_path, text):
    (tmp_path / "a.roster").write_bytes("Army: Café\n".encode("cp1252"))
    ask("save", path="a.roster", text=text, version=ask("read", path="a.roster")["version"])
    assert ask("read", path="a.roster")["text"] == text


@pytest.mark.parametrize(
    "stem", ["CON", "nul.old", "Com1", "lpt9 ", "aux/a", "a./b", "a /b", "what?", 'a"b', "a*", "a|b", "<a>"]
)
def test_a_new_file_cannot_have_a_name_that_windows_refuses(ask, tmp_path, stem):
    assert "Windows" in ask("save", 403, path=f"{stem}.roster", text="x")["error"]
    ask("new", 403, path=f"{stem}.orbat")
    ask("rename", 403, text="", to=f"{stem}.roster")
    assert not list(tmp_path.iterdir())


def test_a_name_like_those_and_a_file_that_exists_are_saved(ask, tmp_path):
    write(tmp_path, {"aux.roster": "old"})
    ask("save", path="aux.roster", text="new", version=ask("read", path="aux.roster")["version"])
    ask("save", path="new/conquest.roster", text="new")
    assert [each.read_text() for each in tmp_path.rglob("*.roster")] == ["new", "new"]


def test_a_request_for_another_folder_is_refused(ask, tmp_path):
    reply = ask("save", 421, path="a.roster", text="x", expected_folder=str(tmp_path / "old"))
    assert str(tmp_path / "old") in reply["error"]
    assert not list(tmp_path.iterdir())
    ask("save", path="a.roster", text="x", expected_folder=ask("about")["folder"])


def test_the_listings_stamp_changes_only_with_a_file(ask, tmp_path):
    write(tmp_path, {"a.roster": "Oni"})
    stamp = ask("files")["stamp"]
    assert ask("files")["stamp"] == stamp
    write(tmp_path, {"a.roster": "Oni\nOni"})
    assert ask("files")["stamp"] != stamp


def test_the_files_in_use_are_followed_through_drafts_even_if_they_do_not_load(ask, tmp_path):
    write(tmp_path, {"book.orbat": 'rulebook "Book"\n', "parts/units.orbat": UNITS, "other/book.orbat": BOOK})
    drafts = {"book.orbat": f"{BOOK}nonsense\n", "mine.orbat": 'variant "Mine" of "book"\n'}
    assert ask("uses", text="Rulebook: book")["paths"] == ["book.orbat"]
    assert ask("uses", text="Rulebook: book", drafts=drafts)["paths"] == ["book.orbat", "parts/units.orbat"]
    assert ask("uses", text="", file="mine.orbat", drafts=drafts)["paths"] == [
        "book.orbat",
        "mine.orbat",
        "parts/units.orbat",
    ]


def test_an_imported_book_is_in_use_unnamed_and_is_never_copied(ask, tmp_path):
    saved_roster(tmp_path)
    text = "Patrol\n  3 Scout\n"
    assert "skirmish/rangers.orbat" in ask("uses", text=text)["paths"]
    reply = ask("rename", text=text, to="sub/a.roster")
    assert (reply["text"], reply["copies"]) == (text, [])


def test_rules_out_of_reach_are_copied_with_all_that_they_use(ask, tmp_path):
    write(tmp_path, {"book.orbat": BOOK, "parts/units.orbat": UNITS, "sub/book.orbat": BOOK})
    reply = ask("rename", text="Rulebook: book\nScout", path="a.roster", to="sub/a.roster")
    assert reply["copies"] == [
        {"source": "parts/units.orbat", "path": "sub/parts/units.orbat", "text": UNITS}
    ]


def test_rules_within_reach_get_their_new_name(ask, tmp_path):
    write(tmp_path, {"sub/club.orbat": GENEROUS})
    up = ask("rename", text=CLUB, path="sub/a.roster", to="a.roster")
    assert (up["text"], up["copies"]) == (CLUB.replace("club", "sub/club"), [])
    assert ask("rename", text=up["text"], path="a.roster", to="sub/a.roster")["text"] == CLUB


@pytest.mark.parametrize(
    "files", [{"sub/club.orbat": GENEROUS.replace("40", "10")}, {"sub/nippon.orbat": 'rulebook "Other"\n'}]
)
def test_a_folder_with_other_rules_of_the_same_name_is_refused(ask, tmp_path, files):
    write(tmp_path, {"club.orbat": GENEROUS} | files)
    assert "that folder" in ask("rename", 422, text=CLUB, to="sub/a.roster")["error"]


def test_a_header_follows_renamed_rules_but_a_library_needs_its_name(ask, tmp_path):
    write(tmp_path, {"club.orbat": GENEROUS, "book.orbat": BOOK, "parts/units.orbat": UNITS})
    named = ask("rename", text=CLUB, file="club.orbat", to="club-2.orbat")
    assert (named["text"], named["is_name_needed"]) == (CLUB.replace("club", "club-2"), False)
    assert ask("rename", text="Rulebook: book", file="parts/units.orbat", to="parts/b.orbat")[
        "is_name_needed"
    ]
    ask("rename", 422, text=CLUB, file="club.orbat", to="parts/club.orbat")


def test_a_comparison_marks_the_lines_that_the_other_text_lacks(ask, tmp_path):
    write(tmp_path, {"a.roster": "a\nb\nc"})
    reply = ask("compare", path="a.roster", text="b\nc\nd")
    assert reply["theirs"] == [["a", True], ["b", False], ["c", False]]
    assert reply["mine"] == [["b", False], ["c", False], ["d", True]]
