"""The command line, the editor and the workbench find, load and keep a roster's rulebook in one way."""

import pytest

from orbat.apps.lsp.workspace import EditorWorkspace
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.rulebooks import FolderRulebooks, HeaderOverrides
from orbat.base.problems import RulebookError
from orbat.workspace.check_files import FileChecker
from orbat.workspace.game_checker import undecided
from orbat.workspace.lookup import Reference, find
from orbat.workspace.rulebook_store import RulebookStore

BOOK = 'rulebook "Book"\ncategory Core\nunit Levy in Core\n  cost 5 points\n'
ROSTER = "Rulebook: book\nPoints: 100\nLevy\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/book.orbat").write_text(BOOK)
    return tmp_path / "lists"


@pytest.fixture(params=["command line", "editor", "workbench"])
def check(request, folder):
    """Checks the text of a roster in the folder, as one of the front ends does."""
    path = str(folder / "army.roster")
    editor, workbench = EditorWorkspace(), FolderRulebooks(Folder(folder))

    def in_editor(text):
        game = editor.open(path, text).game_named(text)
        return undecided(game) if isinstance(game, RulebookError) else game.check(text)

    return {
        "command line": lambda text: FileChecker(None, None, None).check_text(path, text).outcome,
        "editor": in_editor,
        "workbench": lambda text: workbench.check(text, str(folder), HeaderOverrides()),
    }[request.param]


def test_one_command_judges_all_its_rosters_by_the_same_rules(folder):
    command, path = FileChecker(None, None, None), str(folder / "army.roster")
    before = command.check_text(path, ROSTER).outcome
    (folder / "book.orbat").write_text(BOOK.replace("5", "12"))
    assert command.check_text(path, ROSTER).outcome.engine is before.engine


@pytest.mark.parametrize("check", ["editor", "workbench"], indirect=True)
def test_a_book_is_kept_until_its_file_changes(check, folder):
    assert check(ROSTER).engine is check(ROSTER).engine
    (folder / "book.orbat").write_text(BOOK.replace("5", "12"))
    assert check(ROSTER).costs == {"points": 12}


def test_a_missing_book_is_found_once_it_is_there(check, folder):
    (folder / "book.orbat").unlink()
    assert check(ROSTER).verdict == "undecided"
    (folder / "book.orbat").write_text(BOOK)
    assert check(ROSTER).verdict == "legal"


def test_a_new_file_hides_the_bundled_book_that_was_kept(check, folder):
    roster = ROSTER.replace("book\n", "dwarfs\n")
    assert check(roster).verdict == "undecided"
    (folder / "dwarfs.orbat").write_text(BOOK)
    assert check(roster).verdict == "legal"


@pytest.mark.parametrize("name", ["../outside", "link", "dwarfs"])
def test_a_header_cannot_lead_out_of_the_rosters_folder(check, folder, name):
    (folder.parent / "outside.orbat").write_text(BOOK)
    for link in ("link", "dwarfs"):
        (folder / f"{link}.orbat").symlink_to(folder.parent / "outside.orbat")
    [finding] = check(f"Rulebook: {name}\nLevy\n").findings
    assert "outside the roster's folder" in finding.message


def test_too_many_house_rules_are_refused_and_never_left_out(check, folder):
    (folder / "club.orbat").write_text('variant "Club"\n')
    [finding] = check(f"House rules: {', '.join(['club'] * 65)}\n{ROSTER}").findings
    assert (finding.code, finding.message) == ("header", "A header may name at most 64 house rules.")


def test_a_draft_stands_in_for_a_file_even_before_it_is_saved(folder):
    store, references = RulebookStore(), (Reference("new", str(folder)),)
    for price in (7, 8):
        store.drafts = {str(folder / "new.orbat"): BOOK.replace("5", str(price))}
        assert store.checker(references).check("Levy").costs == {"points": price}
    store.drafts = {}
    with pytest.raises(RulebookError, match="no rulebook file called new"):
        store.checker(references)


@pytest.mark.parametrize("imported", [False, True])
def test_a_draft_of_an_imported_file_is_still_imported(tmp_path, imported):
    path = tmp_path / "book-1.2.orbat"
    path.write_text(BOOK)
    (tmp_path / "battlescribe").mkdir()
    (tmp_path / "battlescribe" / f"{path.stem if imported else 'other'}.ids.json").write_text("{}")
    reference = Reference(path.name, str(tmp_path), str(tmp_path))
    workbench = FolderRulebooks(Folder(tmp_path))
    workbench.drafts = {str(path): BOOK + "category Other\n"}
    assert find(reference).source.imported is imported
    assert workbench.find(reference).source.imported is imported
    assert EditorWorkspace().open(str(path), BOOK).source.imported is imported
