"""Checks rosters against a folder of imported books, and loads only the books that each roster uses.

The readers of saved and of typed rosters are imported where they are used, since a check needs only one.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from attrs import evolve

from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact, format_number
from orbat.base.text import did_you_mean, fold, listed, nearest
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.model.symbols import POINTS
from orbat.roster.header import books_named
from orbat.roster.names import ShortKeys, key_of
from orbat.roster.questions import quoted
from orbat.workspace.cached_load import Loader, load_lazily, without_collection
from orbat.workspace.imported.index import GameIndex, ImportedFile
from orbat.workspace.installed_games import installed_game, plain_name
from orbat.workspace.lookup import SUFFIX, Reference

if TYPE_CHECKING:
    from orbat.roster.layouts.outline import Outline
    from orbat.workspace.imported.factions import Factions

# An event's lists come in any order, so each of a large game's books should stay loaded.
_CHECKERS_KEPT = 48


class WhichBookError(UnreadableError):
    """A list does not show which of a game's books it is for. `likely` are the files of any that fit it."""

    def __init__(self, message: str, hint: str, likely: Sequence[str]) -> None:
        super().__init__(message, hint)
        self.likely = likely


class ImportedGame(GameIndex):
    """`checker` is for the book that `references` name, or None if they name the whole folder.

    The methods raise `UnreadableError` for a roster that fits no book, and `RulebookError` if a load fails.
    """

    def __init__(
        self,
        folder: str,
        references: Sequence[Reference] = (),
        checker: Checker | None = None,
        load: Loader = load_lazily,
    ) -> None:
        super().__init__(folder)
        self._references = references
        self._named_checker = checker
        self._load = load
        self._named_book = self.book_at(checker.ruleset.main.symbol.span.source.place) if checker else None
        self._checker = lru_cache(_CHECKERS_KEPT)(self._load_checker)

    @without_collection()
    def check(self, text: str, points: Exact | None) -> Outcome:
        if is_saved_roster(text):
            outcome = self._check_saved(text, points)
        else:
            outcome = self.checker_for(text).check(text, points)
        doubts = (*self._entries_of_other_books(outcome), *self._costs_that_escape_the_limit(outcome))
        return evolve(outcome, findings=(*doubts, *outcome.findings))

    def _costs_that_escape_the_limit(self, outcome: Outcome) -> Iterator[Finding]:
        """An older import made a game's only price a currency beside points, so no limit applied to it."""
        names = {name for by_id in self.currencies.values() for name in by_id.values()}
        if POINTS in names or not outcome.has_limit or outcome.costs.get(POINTS):
            return
        for name in (each for each, cost in outcome.costs.items() if cost > (outcome.limit or 0)):
            message = (
                f"The army costs {format_number(outcome.costs[name])} {name}, but in this import the points "
                f"limit does not apply to {name}. Import the game again."
            )
            yield Finding("header", message)

    def checker_for(self, text: str) -> Checker:
        """A checker with all the books that a typed roster uses."""
        if self._named_checker and not self._named_book:
            # The user has put a rulebook of their own in the folder.
            return self._named_checker
        return self._checker(self._books_of_typed(text))

    def book_of(self, text: str) -> ImportedFile:
        """The book that a roster is made for."""
        if is_saved_roster(text):
            from orbat.workspace.imported.saved_rosters import SavedRoster

            return SavedRoster(text, self).books[0]
        return self._books_of_typed(text)[0]

    def _check_saved(self, text: str, points: Exact | None) -> Outcome:
        from orbat.workspace.imported.saved_rosters import SavedRoster

        saved = SavedRoster(text, self)
        main = self._named_book or saved.books[0]
        if main not in saved.books:
            raise UnreadableError(f"This roster is for {saved.books[0].title}, not for {main.title}.")
        return saved.check(self._checker(tuple(dict.fromkeys([main, *saved.books]))), main, points)

    def _entries_of_other_books(self, outcome: Outcome) -> Iterator[Finding]:
        """Asks about each word that was skipped as a label, but is an entry in another book of the game."""
        for each in outcome.passed_over:
            if each.is_unknown and (titles := self._title_by_entry.get(key_of(each.text))):
                message = f"This army's book has no {quoted(each.text)}, but {titles[-1]} has. Is it meant?"
                yield Finding("unknown-name", message, each.line)

    @cached_property
    def _title_by_entry(self) -> ShortKeys[str]:
        titles = {each.file: each.title for each in self.files}
        titles |= {file: book.title for book in self.books for file in book.uses if file not in titles}
        by_name: dict[str, str] = {}
        for file, title in titles.items():
            by_name |= {name: title for entries in self.names_in_file(file).values() for name, _ in entries}
        return ShortKeys(by_name.items())

    def _books_of_typed(self, text: str) -> tuple[ImportedFile, ...]:
        """The roster's own book, and then those that its other forces are from."""
        from orbat.roster.layouts.recognition import outline_of

        outline, words = outline_of(text[: limits.ROSTER_BYTES]), fold(text)
        if outline.problem:
            raise UnreadableError(outline.problem)
        main = self._named_book or self._main_book(books_named(text)[0], outline)
        others = (each for each in self.books if each.game == main.game and each is not main)
        named = (each for each in others if f" from {fold(each.title)}" in words)
        return tuple(dict.fromkeys([main, *named, *self._factions.companions(outline, main)]))

    def _main_book(self, name: str | None, outline: "Outline") -> ImportedFile:
        """The book that the header names, or else the one that has the roster's faction or units."""
        if len(self.books) == 1:
            return self.books[0]
        game = plain_name(os.path.basename(os.path.normpath(self.folder)))
        if name and plain_name(name) == game and all(each.file != game for each in self.books):
            # The header names the game, and leaves the book open.
            name = None
        stem = fold((name or "").replace("\\", "/").rpartition("/")[2].removesuffix(SUFFIX))
        if name:
            found = [each for each in self.books if fold(each.file) == stem]
            found = found or [each for each in self.books if fold(each.title) == fold(name)]
            reason = "the roster does not name one of them"
        else:
            found = self._factions.main(outline)
            reason = "several of them have" if found else "none of them has"
            reason += " this list's units"
        if len(found) == 1:
            return found[0]
        files = [each.file for each in found or self.books]
        is_installed = installed_game(game) == self.folder
        files = [f"{game}/{file}" for file in files] if is_installed else files
        raise WhichBookError(
            f"{game} has several rulebooks, and {reason}.",
            did_you_mean(stem, files) or f"Add a line `Rulebook: NAME`, with {listed(files, 'or')}.",
            [each.file for each in found] or nearest(stem, (each.file for each in self.books), 3),
        )

    @cached_property
    def _factions(self) -> "Factions":
        from orbat.workspace.imported.factions import Factions

        return Factions(self)

    def _load_checker(self, books: tuple[ImportedFile, ...]) -> Checker:
        if self._named_checker and len(books) == 1:
            return self._named_checker
        main, *others = (Reference(each.file, self.folder, self.folder) for each in books)
        first = self._references[0] if self._named_checker else main
        companions = [evolve(each, companion=True) for each in others]
        return Checker(self._load((first, *self._references[1:], *companions)))
