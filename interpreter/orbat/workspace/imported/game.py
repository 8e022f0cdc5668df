"""A folder of imported books. Each roster loads only those that it takes forces from."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.problems import Problem, RulebookError
from orbat.base.text import did_you_mean, fold, listed
from orbat.check.checker import Checker, as_finding
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.roster.header import books_named
from orbat.roster.names import key_of, short_key
from orbat.roster.questions import quoted
from orbat.workspace.files import read_text
from orbat.workspace.imported.index import IDS, INDEX, Volume
from orbat.workspace.loader import Loader
from orbat.workspace.lookup import SUFFIX, Reference

# What reads a typed list is imported where it is used, so that checking a saved roster does not wait for it.
if TYPE_CHECKING:
    from orbat.roster.layouts.outline import Outline
    from orbat.workspace.imported.factions import Factions

_SETS_KEPT = 8
_AGAIN = "Run `orbat import` again."

# The entries that a path of BattleScribe ids can stand for: each one's name, and that of its owner.
Names = dict[str, list[list[str]]]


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
        except (KeyError, TypeError, ValueError, UnreadableError):
            message = f"{os.path.join(folder, INDEX)} is damaged."
            raise RulebookError([Problem("unreadable", message, hint=_AGAIN)]) from None
        self.books = [each for each in self.volumes if each.playable]
        place = checker and Path(checker.ruleset.main.symbol.span.source.place).stem
        self.main = next((each for each in self.books if each.file == place), None)
        self.checker = lru_cache(_SETS_KEPT)(self._checker)
        self.names = lru_cache(_SETS_KEPT)(self._names)

    def check(self, text: str, points: Exact | None) -> Outcome:
        try:
            if is_saved_roster(text):
                from orbat.workspace.imported.saved_rosters import check_saved

                return check_saved(text, points, self)
            checker = self._given if self._given and not self.main else self.checker(self._typed(text))
            outcome = checker.check(text, points)
            return evolve(outcome, findings=(*self._of_other_books(outcome), *outcome.findings))
        except UnreadableError as error:
            return Outcome((Finding("unreadable", f"{error.message} {error.hint}".rstrip()),))
        except RulebookError as error:
            return Outcome(tuple(map(as_finding, error.diagnostics)))

    def book_of(self, text: str) -> Volume:
        """The one that a roster is made for. Raises `Unreadable`."""
        if is_saved_roster(text):
            from orbat.workspace.imported.saved_rosters import book_of_saved

            return book_of_saved(text, self)
        return self._typed(text)[0]

    def references(self, text: str) -> tuple[Reference, ...]:
        """All that a typed roster is checked against. Raises `Unreadable` if it names none of the books."""
        return self._references if self._given and not self.main else self._references_to(self._typed(text))

    def key(self, book: Volume) -> str:
        """What the book is known by in another release: its id, unless a copy of it has that too."""
        return book.id + book.title * (sum(each.id == book.id for each in self.books) > 1)

    def _of_other_books(self, outcome: Outcome) -> Iterator[Finding]:
        """A word that was passed over is no mere label if another of the game's books has it as an entry."""
        for each in outcome.passed_over:
            if each.is_unknown and (title := self._books_by_entry.get(key_of(each.text))):
                message = f"This army's book has no {quoted(each.text)}, but {title} has. Is it meant?"
                yield Finding("unknown-name", message, each.line)

    @cached_property
    def _books_by_entry(self) -> dict[str, str]:
        titles = {each.file: each.title for each in self.volumes}
        titles |= {file: book.title for book in self.books for file in book.uses if file not in titles}
        ids = ((self._ids(file).values(), title) for file, title in titles.items())
        names = {name: title for places, title in ids for called in places for name, _ in called}
        return {short_key(name): title for name, title in names.items()}

    def _typed(self, text: str) -> tuple[Volume, ...]:
        """The roster's own book, and then those that its other forces are from."""
        from orbat.roster.layouts.recognition import outline_of

        outline, words = outline_of(text[: limits.ROSTER_BYTES]), fold(text)
        if outline.problem:
            raise UnreadableError(outline.problem)
        main = self.main or self._main(books_named(text)[0], outline)
        others = (each for each in self.books if each.game == main.game and each is not main)
        named = (each for each in others if f" from {fold(each.title)}" in words)
        return tuple(dict.fromkeys([main, *named, *self._factions.companions(outline, main)]))

    def _main(self, name: str | None, outline: "Outline") -> Volume:
        if len(self.books) == 1:
            return self.books[0]
        stem = fold((name or "").replace("\\", "/").rpartition("/")[2].removesuffix(SUFFIX))
        found = [each for each in self.books if fold(each.file) == stem]
        found = found or [each for each in self.books if fold(each.title) == fold(name or "")]
        found = found if name else self._factions.main(outline)
        if len(found) == 1:
            return found[0]
        files = [each.file for each in found or self.books]
        reason = "the roster does not name one of them"
        if not name:
            reason = (
                "several of them have this list's units" if found else "none of them has this list's units"
            )
        raise UnreadableError(
            f"{self._folder} has several rulebooks, and {reason}.",
            did_you_mean(stem, files) or f"Add a line `Rulebook: NAME`, with {listed(files, 'or')}.",
        )

    @cached_property
    def _factions(self) -> "Factions":
        from orbat.workspace.imported.factions import Factions

        def entries(file: str) -> list[str]:
            return [name for called in self._ids(file).values() for name, owner in called if not owner]

        return Factions(self.books, entries)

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
            for key, called in self._ids(file).items():
                names[key] = names[key] + called if key in names else called
        return names

    def _ids(self, file: str) -> Names:
        path = os.path.join(self._folder, IDS.format(os.path.basename(file)))
        try:
            return {
                key: [[str(name), str(owner)] for name, owner in called]
                for key, called in _read_json(path).items()
            }
        except (AttributeError, TypeError, ValueError):
            raise UnreadableError(f"{path} is damaged.", _AGAIN) from None


def _read_json(path: str) -> Any:
    return json.loads(read_text(Path(path), path, limits.RULEBOOK_BYTES))
