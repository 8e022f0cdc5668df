"""Checks roster files for a command: finds each one's rulebook, and loads each rulebook once."""

import os
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from orbat.checking.checker import Checker, as_finding
from orbat.checking.outcome import Outcome
from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.common.problems import RulebookError
from orbat.loading.files import Unreadable, read_file, read_stream
from orbat.loading.loader import load_ruleset
from orbat.loading.shelf import Reference
from orbat.roster.header import books_named

_BOOKS_KEPT = 16


@frozen
class Checked:
    """`error` is why the rulebook could not be loaded; the outcome's findings say so too."""

    name: str
    text: str
    outcome: Outcome
    error: RulebookError | None = None


class Desk:
    def __init__(self, rulebook: str | None, variants: Sequence[str] | None, points: Exact | None) -> None:
        self._rulebook = rulebook
        self._variants = variants
        self._points = points
        self._checker = lru_cache(_BOOKS_KEPT)(_load)

    def check(self, name: str) -> Checked:
        """`name` is a path, or `-` for standard input."""
        try:
            text = read_roster(name)
        except Unreadable as error:
            return Checked(
                name, "", Outcome((Finding("unreadable", f"{error.message} {error.hint}".rstrip()),))
            )
        if not (references := self._references(name, text)):
            message = (
                "No rulebook is named. Add a line such as `Rulebook: NAME` to the roster, or pass `-r NAME`."
            )
            return Checked(
                name, text, Outcome((Finding("header", f"{message} `orbat list` names the bundled ones."),))
            )
        checker = self._checker(references)
        if isinstance(checker, RulebookError):
            return Checked(name, text, Outcome(tuple(map(as_finding, checker.diagnostics))), checker)
        return Checked(name, text, checker.check(text, self._points))

    def _references(self, name: str, text: str) -> tuple[Reference, ...]:
        rulebook, variants = (None, []) if self._rulebook and self._variants else books_named(text)
        # Rosters come from strangers, so what a header names is kept to the roster's own folder.
        folder = os.path.dirname(name)
        book = (
            Reference(self._rulebook)
            if self._rulebook
            else rulebook and Reference(rulebook, folder, folder or ".")
        )
        if not book:
            return ()
        if self._variants:
            return (book, *map(Reference, self._variants))
        return (book, *(Reference(variant, folder, folder or ".") for variant in variants))


def read_roster(name: str) -> str:
    if name == "-":
        text = read_stream(sys.stdin.buffer, "Standard input", limits.ROSTER_BYTES)
    else:
        text = read_file(Path(name), name, limits.ROSTER_BYTES)
    if not text.strip():
        raise Unreadable(f"{'Standard input' if name == '-' else name} is empty.")
    return text


def _load(references: tuple[Reference, ...]) -> Checker | RulebookError:
    try:
        return Checker(load_ruleset(references))
    except RulebookError as error:
        return error
