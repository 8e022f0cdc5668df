"""A folder of imported books. Each roster loads only those that it takes forces from."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from orbat.battlescribe.signs import IDS, INDEX, is_saved
from orbat.checking.checker import Checker, as_finding
from orbat.checking.outcome import Outcome
from orbat.common import limits
from orbat.common.findings import Finding
from orbat.common.numbers import Exact
from orbat.common.problems import Problem, RulebookError
from orbat.common.words import did_you_mean, fold, listed
from orbat.loading.files import Unreadable, read_file
from orbat.loading.loader import Loader
from orbat.loading.shelf import SUFFIX, Reference
from orbat.roster.header import books_named

_SETS_KEPT = 8
_AGAIN = "Run `orbat import` again."

# The entries that a path of BattleScribe ids can stand for: each one's name, and that of its owner.
Names = dict[str, list[list[str]]]


@frozen
class Volume:
    """A game system or a catalogue. `file` has no suffix, and `uses` are all the files that it takes in."""

    id: str
    title: str
    revision: str
    game: str
    file: str
    uses: tuple[str, ...]
    playable: bool


class Library:
    """`checker` is the book that `references` name, unless they name only the folder."""

    def __init__(
        self, folder: str, references: Sequence[Reference], checker: Checker | None, load: Loader
    ) -> None:
        self._load = load
        self._folder, self._references, self._given = folder, tuple(references), checker
        try:
            index = _read_json(os.path.join(folder, INDEX))
            self.volumes = [Volume(**each | {"uses": tuple(each["uses"])}) for each in index["volumes"]]
            self.currencies: dict[str, dict[str, str]] = dict(index["currencies"])
        except (KeyError, TypeError, ValueError, Unreadable):
            message = f"{os.path.join(folder, INDEX)} is damaged."
            raise RulebookError([Problem("unreadable", message, hint=_AGAIN)]) from None
        self.books = [each for each in self.volumes if each.playable]
        place = checker and Path(checker.ruleset.main.thing.span.source.place).stem
        self.main = next((each for each in self.books if each.file == place), None)
        self.checker = lru_cache(_SETS_KEPT)(self._checker)
        self.names = lru_cache(_SETS_KEPT)(self._names)

    def check(self, text: str, points: Exact | None) -> Outcome:
        try:
            if is_saved(text):
                from orbat.battlescribe.rosters import check_saved

                return check_saved(text, points, self)
            if self._given and not self.main:
                return self._given.check(text, points)
            return self.checker(self._typed(text)).check(text, points)
        except Unreadable as error:
            return Outcome((Finding("unreadable", f"{error.message} {error.hint}".rstrip()),))
        except RulebookError as error:
            return Outcome(tuple(map(as_finding, error.diagnostics)))

    def book_of(self, text: str) -> Volume:
        """The one that a roster is made for. Raises `Unreadable`."""
        if is_saved(text):
            from orbat.battlescribe.rosters import book_of_saved

            return book_of_saved(text, self)
        return self._typed(text)[0]

    def references(self, text: str) -> tuple[Reference, ...]:
        """All that a typed roster is checked against. Raises `Unreadable` if it names none of the books."""
        return self._references if self._given and not self.main else self._references_to(self._typed(text))

    def key(self, book: Volume) -> str:
        """What the book is known by in another release: its id, unless a copy of it has that too."""
        return book.id + book.title * (sum(each.id == book.id for each in self.books) > 1)

    def _typed(self, text: str) -> tuple[Volume, ...]:
        """The book that the header names, and any that a force is said to be `from`."""
        main, words = self.main or self._named(books_named(text)[0]), fold(text)
        others = (each for each in self.books if each.game == main.game and each is not main)
        return (main, *(each for each in others if f" from {fold(each.title)}" in words))

    def _named(self, name: str | None) -> Volume:
        if len(self.books) == 1:
            return self.books[0]
        stem = fold((name or "").replace("\\", "/").rpartition("/")[2].removesuffix(SUFFIX))
        found = [each for each in self.books if fold(each.file) == stem]
        found = found or [each for each in self.books if fold(each.title) == fold(name or "")]
        if len(found) == 1:
            return found[0]
        files = [each.file for each in self.books]
        raise Unreadable(
            f"{self._folder} has several rulebooks, and the roster does not name one of them.",
            did_you_mean(stem, files) or f"Add a line `Rulebook: NAME`, with {listed(files, 'or')}.",
        )

    def _checker(self, books: tuple[Volume, ...]) -> Checker:
        if self._given and len(books) == 1:
            return self._given
        return Checker(self._load(self._references_to(books)))

    def _references_to(self, books: tuple[Volume, ...]) -> tuple[Reference, ...]:
        main, *others = (Reference(each.file, self._folder, self._folder) for each in books)
        first = self._references[0] if self._given else main
        return (first, *self._references[1:], *(evolve(each, companion=True) for each in others))

    def _names(self, book: Volume) -> Names:
        names: Names = {}
        for file in (book.file, *book.uses):
            path = os.path.join(self._folder, IDS.format(os.path.basename(file)))
            try:
                for key, called in _read_json(path).items():
                    names[key] = names[key] + called if key in names else called
            except (AttributeError, TypeError, ValueError):
                raise Unreadable(f"{path} is damaged.", _AGAIN) from None
        return names


def _read_json(path: str) -> Any:
    return json.loads(read_file(Path(path), path, limits.RULEBOOK_BYTES))
