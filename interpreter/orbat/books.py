"""What a roster is checked against: one rulebook, or a folder of imported ones chosen for each roster."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orbat.battlescribe.signs import is_imported_folder
from orbat.battlescribe.signs import is_saved as is_saved
from orbat.checking.checker import Checker
from orbat.checking.outcome import Outcome
from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.loading.loader import Loader, load_ruleset
from orbat.loading.shelf import Reference

if TYPE_CHECKING:
    from orbat.battlescribe.library import Library


class Books:
    """`references` are a book or an imported folder, and then variants. Raises `RulebookError`."""

    def __init__(self, references: Sequence[Reference], load: Loader = load_ruleset) -> None:
        first = references[0]
        folder = os.path.join(first.folder or "", first.name)
        self._checker: Checker | None = None
        self._library: Library | None = None
        if first.folder is None or first.fence is not None or not is_imported_folder(folder):
            self._checker = Checker(load(references))
            folder = os.path.dirname(self._checker.ruleset.main.thing.span.source.place)
        self.title = self._checker.ruleset.main.thing.name if self._checker else first.name
        if is_imported_folder(folder):
            from orbat.battlescribe import library

            self._library = library.Library(folder, references, self._checker, load)

    def check(self, text: str, points: Exact | None = None) -> Outcome:
        """Never raises for a bad roster."""
        if self._library:
            return self._library.check(text, points)
        assert self._checker
        if not is_saved(text):
            return self._checker.check(text, points)
        return Outcome((Finding("header", NOT_IMPORTED),), self._checker.planner)


NOT_IMPORTED = (
    "This is XML or JSON, as BattleScribe and New Recruit save a roster. "
    "Convert its game with `orbat import DATA -o DIR`, and pass `-r DIR`."
)
