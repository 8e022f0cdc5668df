"""Checks roster files for a command: finds each one's rulebook, and loads each rulebook once."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from orbat.checking.checker import Checker, as_finding
from orbat.checking.outcome import Outcome
from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.common.problems import RulebookError
from orbat.common.words import fold
from orbat.loading.files import Unreadable, read_file, read_stream
from orbat.loading.loader import load_ruleset
from orbat.loading.shelf import Reference, find
from orbat.roster.header import books_named

_BOOKS_KEPT = 16


@frozen
class Checked:
    """`error` is why the rulebook could not be loaded; the outcome's findings say so too.

    `own_variants` is whether the header laid house rules over a rulebook that the call named.
    """

    name: str
    text: str
    outcome: Outcome
    error: RulebookError | None = None
    own_variants: bool = False


class Desk:
    def __init__(self, rulebook: str | None, variants: Sequence[str] | None, points: Exact | None) -> None:
        self._rulebook = rulebook
        self._variants = [name for name in variants or () if fold(name) != "none"]
        self.variants_given = bool(variants)
        self.books_given = [*([rulebook] if rulebook else []), *self._variants]
        self._points = points
        self._checker = lru_cache(_BOOKS_KEPT)(_load)
        self._from_header = lru_cache(_BOOKS_KEPT)(_from_header)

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
        own_variants = bool(self._rulebook and not self.variants_given and references[1:])
        return Checked(name, text, checker.check(text, self._points), own_variants=own_variants)

    def _references(self, name: str, text: str) -> tuple[Reference, ...]:
        rulebook, variants = (None, []) if self._rulebook and self.variants_given else books_named(text)
        folder = os.path.dirname(name)
        book = (
            Reference(self._rulebook) if self._rulebook else rulebook and self._from_header(rulebook, folder)
        )
        if not book:
            return ()
        if self.variants_given:
            return (book, *map(Reference, self._variants))
        return (book, *(self._from_header(variant, folder) for variant in variants))


def read_roster(name: str) -> str:
    if name == "-":
        text = read_stream(sys.stdin.buffer, "Standard input", limits.ROSTER_BYTES)
    else:
        text = read_file(Path(name), name, limits.ROSTER_BYTES)
    if not text.strip():
        raise Unreadable(f"{'Standard input' if name == '-' else name} is empty.")
    return text


def _from_header(name: str, folder: str) -> Reference:
    """Rosters come from strangers, so what a header names is kept to the roster's own folder."""
    reference = Reference(name, folder, folder or ".")
    # A bundled book is the same from every folder, so it is loaded once for an event with a folder a player.
    with suppress(RulebookError):
        if find(reference).fence is None:
            return Reference(name, None)
    return reference


def _load(references: tuple[Reference, ...]) -> Checker | RulebookError:
    try:
        return Checker(load_ruleset(references))
    except RulebookError as error:
        return error
