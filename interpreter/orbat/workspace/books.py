"""What a roster is checked against: one rulebook, or a folder of imported ones chosen for each roster."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.workspace.imported.index import is_imported_folder
from orbat.workspace.loader import Loader, load_ruleset
from orbat.workspace.lookup import Reference

if TYPE_CHECKING:
    from orbat.workspace.imported.game import Library


class Books:
    """`references` are a book or an imported folder, and then variants. Raises `RulebookError`."""

    def __init__(self, references: Sequence[Reference], load: Loader = load_ruleset) -> None:
        first = references[0]
        folder = os.path.join(first.folder or "", first.name)
        self._checker: Checker | None = None
        self._library: Library | None = None
        if first.folder is None or first.fence is not None or not is_imported_folder(folder):
            self._checker = Checker(load(references))
            folder = os.path.dirname(self._checker.ruleset.main.symbol.span.source.place)
        self.title = self._checker.ruleset.main.symbol.name if self._checker else first.name
        if is_imported_folder(folder):
            from orbat.workspace.imported import game

            self._library = game.Library(folder, references, self._checker, load)

    def check(self, text: str, points: Exact | None = None) -> Outcome:
        """Never raises for a bad roster."""
        if self._library:
            return self._library.check(text, points)
        assert self._checker
        if not is_saved_roster(text):
            return self._checker.check(text, points)
        return Outcome((Finding("header", NOT_IMPORTED),), self._checker.engine)


NOT_IMPORTED = (
    "This is XML or JSON, as BattleScribe and New Recruit save a roster. "
    "Convert its game with `orbat import DATA -o DIR`, and pass `-r DIR`."
)


# BEGIN former names, kept until their users have followed.

is_saved = is_saved_roster

# END former names
