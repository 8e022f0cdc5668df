"""Checks roster files for a command: finds each one's rulebook, and loads each rulebook once."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from orbat.apps.cli.flags import named_variants
from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.problems import RulebookError
from orbat.check.checker import as_finding
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError
from orbat.roster.header import books_named
from orbat.workspace.books import NOT_IMPORTED, Books
from orbat.workspace.files import read_bytes, read_stream
from orbat.workspace.lookup import Reference, find, hides_bundled

_BOOKS_KEPT = 16
# Any other file may be a document or a saved roster, and those may be larger.
_TYPED_SUFFIXES = (".roster", ".txt", ".md")


class Checked(NamedTuple):
    """`error` is why the rulebook could not be loaded; the outcome's findings say so too.

    `own_variants` is whether the header laid house rules over a rulebook that the call named.
    """

    name: str
    text: str
    outcome: Outcome
    error: RulebookError | None = None
    own_variants: bool = False


class _BadHeader(Exception):
    """The text is the whole message."""


class FileChecker:
    def __init__(self, rulebook: str | None, variants: Sequence[str] | None, points: Exact | None) -> None:
        self._rulebook = rulebook
        self._variants = named_variants(variants or ())
        self.variants_given = bool(variants)
        self.books_given = [*([rulebook] if rulebook else []), *self._variants]
        self._points = points
        self._checker = lru_cache(_BOOKS_KEPT)(_load)
        self._from_header = lru_cache(_BOOKS_KEPT)(_from_header)

    def hidden_books(self) -> list[str]:
        """The bundled names among the flags that a different file in the working folder answers to."""
        return [name for name in self.books_given if hides_bundled(name)]

    def check(self, name: str, data: bytes | None = None) -> Checked:
        """`name` is a path, or `-` for standard input. `data` is the content of a file inside a zip."""
        try:
            text = read_roster(name) if data is None else roster_text(data, name)
        except UnreadableError as error:
            return Checked(
                name, "", Outcome((Finding("unreadable", f"{error.message} {error.hint}".rstrip()),))
            )
        return self.check_text(name, text)

    def check_text(self, name: str, text: str) -> Checked:
        """As if it were the content of that file."""
        try:
            references = self._references(name, text)
        except _BadHeader as error:
            return Checked(name, text, Outcome((Finding("header", str(error)),)))
        checker = self._checker(references)
        if isinstance(checker, RulebookError):
            return Checked(name, text, Outcome(tuple(map(as_finding, checker.diagnostics))), checker)
        own_variants = bool(self._rulebook and not self.variants_given and references[1:])
        return Checked(name, text, checker.check(text, self._points), own_variants=own_variants)

    def _references(self, name: str, text: str) -> tuple[Reference, ...]:
        headless = is_saved_roster(text) or (self._rulebook and self.variants_given)
        rulebook, variants = (None, []) if headless else books_named(text)
        folder = os.path.dirname(name)
        book = (
            Reference(self._rulebook) if self._rulebook else rulebook and self._from_header(rulebook, folder)
        )
        if not book and is_saved_roster(text):
            raise _BadHeader(NOT_IMPORTED)
        if not book:
            raise _BadHeader(
                "No rulebook is named. Add a line such as `Rulebook: NAME` to the roster, or pass `-r NAME`. "
                "`orbat list` names the bundled ones."
            )
        if self.variants_given:
            return (book, *map(Reference, self._variants))
        if len(variants) > limits.NESTING:
            raise _BadHeader(f"A header may name at most {limits.NESTING} house rules.")
        return (book, *(self._from_header(variant, folder) for variant in variants))


def read_roster(name: str) -> str:
    called = "Standard input" if name == "-" else name
    maximum = limits.ROSTER_BYTES if name.casefold().endswith(_TYPED_SUFFIXES) else limits.SAVED_ROSTER_BYTES
    data = (
        read_stream(sys.stdin.buffer, called, maximum)
        if name == "-"
        else read_bytes(Path(name), name, maximum)
    )
    return roster_text(data, called)


def _from_header(name: str, folder: str) -> Reference:
    """Rosters come from strangers, so what a header names is kept to the roster's own folder."""
    reference = Reference(name, folder, folder or ".")
    # A bundled book is the same from every folder, so it is loaded once for an event with a folder a player.
    with suppress(RulebookError):
        if find(reference).fence is None:
            return Reference(name, None)
    return reference


def _load(references: tuple[Reference, ...]) -> Books | RulebookError:
    try:
        return Books(references)
    except RulebookError as error:
        return error
