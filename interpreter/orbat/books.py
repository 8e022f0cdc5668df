"""What a roster is checked against: one rulebook, or a folder of imported ones chosen for each roster."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orbat.battlescribe.signs import is_imported
from orbat.battlescribe.signs import is_saved as is_saved
from orbat.checking.checker import Checker
from orbat.checking.outcome import Outcome
from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.loading.files import Unreadable, decoded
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
        if first.folder is None or first.fence is not None or not is_imported(folder):
            self._checker = Checker(load(references))
            folder = os.path.dirname(self._checker.ruleset.main.thing.span.source.place)
        self.title = self._checker.ruleset.main.thing.name if self._checker else first.name
        if is_imported(folder):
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


def roster_text(data: bytes, called: str) -> str:
    """A roster file's text, whether typed, saved by BattleScribe or zipped. Raises `Unreadable`."""
    if data.startswith(b"PK\x03\x04"):
        from orbat.battlescribe.archives import roster_in

        data = roster_in(data, called) or data
    text = decoded(data, called)
    if len(data) > limits.ROSTER_BYTES and not is_saved(text):
        raise Unreadable(f"{called} is larger than the limit of {limits.ROSTER_BYTES // 1_000_000} MB.")
    if not text.strip():
        raise Unreadable(f"{called} is empty.")
    return text
