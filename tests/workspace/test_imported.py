"""Unsaved text in the place of an imported file is still imported."""

import pytest

from orbat.apps.lsp.workspace import Workspace
from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.loads import Loads
from orbat.workspace.lookup import Reference, find

BOOK = 'rulebook "Book"\n'


@pytest.mark.parametrize("imported", [False, True])
def test_every_reader_of_a_file_says_whether_it_is_imported(tmp_path, imported):
    path = tmp_path / "book-1.2.orbat"
    path.write_text(BOOK)
    (tmp_path / "battlescribe").mkdir()
    (tmp_path / "battlescribe" / f"{path.stem if imported else 'other'}.ids.json").write_text("{}")
    reference = Reference(path.name, str(tmp_path), str(tmp_path))
    loads = Loads(Folder(tmp_path))
    loads.drafts = {str(path): BOOK + "category Core\n"}
    assert find(reference).source.imported is imported
    assert loads._find(reference).source.imported is imported
    assert Workspace().open(str(path), BOOK).source.imported is imported
