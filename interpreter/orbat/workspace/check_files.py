"""Checks the roster files that a command names, each against its own rulebook."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from orbat.base import limits
from orbat.base.numbers import Exact
from orbat.base.problems import RulebookError
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError
from orbat.workspace.files import read_bytes, read_stream
from orbat.workspace.game_checker import not_imported, undecided
from orbat.workspace.lookup import Reference, named_variants
from orbat.workspace.named_rules import HeaderError
from orbat.workspace.rulebook_store import RulebookStore

_BOOKS_KEPT = 16
# Any other file may be a document or a saved roster, and those may be larger.
_TYPED_SUFFIXES = (".roster", ".txt", ".md")
_NO_BOOK = (
    "No rulebook is named. Add a line such as `Rulebook: NAME` to the roster, or pass `-r NAME`. "
    "`orbat list` names those that you have."
)


class CheckedFile(NamedTuple):
    """`error` is why the rulebook could not be loaded. The outcome's findings say so too."""

    name: str
    text: str
    outcome: Outcome
    error: RulebookError | None = None


class FileChecker:
    """The arguments are those of `-r`, `--with` and `--points`, which win over each roster's header."""

    def __init__(self, rulebook: str | None, variants: Sequence[str] | None, points: Exact | None) -> None:
        self.rulebook, self.points = rulebook, points
        self.variants = named_variants(variants or ())
        self.names_rules = bool(rulebook or variants)
        self.books_given = [rulebook, *self.variants] if rulebook else self.variants
        # All the rosters of one command are judged by the same rules, even if a file is saved meanwhile.
        self._store = RulebookStore(_BOOKS_KEPT, watch=False)

    def check(self, name: str, data: bytes | None = None) -> CheckedFile:
        """`name` is a path, or `-` for standard input. `data` is the content of a file inside a zip."""
        try:
            text = read_roster(name) if data is None else roster_text(data, name)
        except UnreadableError as error:
            return CheckedFile(name, "", undecided(error))
        return self.check_text(name, text)

    def check_text(self, name: str, text: str) -> CheckedFile:
        """Checks the text as if it were the content of the file with that name."""
        given_book = Reference(self.rulebook) if self.rulebook else None
        given_variants = list(map(Reference, self.variants)) if self.names_rules else None
        try:
            book, variants = self._store.books_for(text, os.path.dirname(name), given_book, given_variants)
            if book is None:
                raise HeaderError(not_imported() if is_saved_roster(text) else _NO_BOOK)
            checker = self._store.game_checker((book, *variants))
        except HeaderError as error:
            return CheckedFile(name, text, undecided(error))
        except RulebookError as error:
            return CheckedFile(name, text, undecided(error), error)
        return CheckedFile(name, text, checker.check(text, self.points))


def read_roster(name: str) -> str:
    """Reads a roster in any format, from standard input if the name is `-`. Raises `UnreadableError`."""
    maximum = limits.ROSTER_BYTES if name.casefold().endswith(_TYPED_SUFFIXES) else limits.SAVED_ROSTER_BYTES
    if name == "-":
        return roster_text(read_stream(sys.stdin.buffer, "Standard input", maximum), "Standard input")
    return roster_text(read_bytes(Path(name), name, maximum), name)
