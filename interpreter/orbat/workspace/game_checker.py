"""Checks rosters against what the user named: one rulebook, or a game's folder of them."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from orbat.base.advice import advice
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.problems import RulebookError
from orbat.base.text import fold, listed
from orbat.check.checker import Checker, as_finding
from orbat.check.game_setup import file_stem
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.roster.header import books_named
from orbat.workspace.cached_load import Loader, load_lazily
from orbat.workspace.games import Game, find_game
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.lookup import Finder, Reference, find, game_folder
from orbat.workspace.named_rules import HeaderError, book_called

if TYPE_CHECKING:
    from orbat.workspace.imported.game import ImportedGame


def not_imported() -> str:
    how = advice(
        "Fetch its game with `orbat get GAME` or convert it with `orbat import DATA -o GAME`, "
        "and pass `-r GAME`.",
        "Get its game, and choose that as the rulebook.",
    )
    return f"This is XML or JSON, as BattleScribe and New Recruit save a roster. {how}"


class GameChecker:
    """`references` are a rulebook or a game, and then variants. Raises `RulebookError`."""

    def __init__(
        self, references: Sequence[Reference], load: Loader = load_lazily, finder: Finder = find
    ) -> None:
        first = references[0]
        folder = game_folder(first)
        self.title = first.name
        self._checker: Checker | None = None
        self._imported: ImportedGame | None = None
        self._hand_written = None if folder else find_game(first, finder)
        self._with_variants = cache(lambda book: Checker(load([book, *references[1:]])))
        if self._hand_written:
            return
        if folder is None:
            self._checker = Checker(load(references))
            book = self._checker.ruleset.main.symbol
            self.title, folder = book.name, os.path.dirname(book.span.source.place)
        if is_imported_folder(folder):
            # Imported here, so that checking against any other rulebook does not wait for it.
            from orbat.workspace.imported import game

            self._imported = game.ImportedGame(folder, references, self._checker, load)

    @property
    def is_imported(self) -> bool:
        return self._imported is not None

    def check(self, text: str, points: Exact | None = None) -> Outcome:
        """Never raises for a bad roster."""
        try:
            if self._imported:
                return self._imported.check(text, points)
            checker = self.checker_for(text)
            if is_saved_roster(text):
                return Outcome((Finding("header", not_imported()),), checker.engine)
            # A mistake in an imported file that the book uses may come to light only now.
            return checker.check(text, points)
        except (UnreadableError, RulebookError) as error:
            return undecided(error)

    def checker_for(self, text: str) -> Checker:
        """The checker for a typed roster. In an imported game, it has each book that the roster uses."""
        if self._imported:
            return self._imported.checker_for(text)
        if self._hand_written:
            return self._with_variants(_book_in_header(text, self._hand_written))
        assert self._checker
        return self._checker


def _book_in_header(text: str, game: Game) -> Reference:
    name = books_named(text)[0]
    if book := book_called(name or "", game):
        return game.book(book)
    title = os.path.basename(game.folder)
    # A header that leads to the game's folder has to go on from there.
    start = f"{name.rstrip('/')}/" if name and file_stem(name.rstrip("/")) == fold(title) else ""
    raise HeaderError(
        f"{title} has several rulebooks, and the roster does not name one of them. "
        f"Write `Rulebook: NAME`, with {listed((start + each for each in game.books), 'or')}."
    )


def undecided(error: UnreadableError | RulebookError) -> Outcome:
    """The outcome for a roster that cannot be read, or whose rulebook cannot be loaded."""
    if isinstance(error, UnreadableError):
        return Outcome((Finding("unreadable", error.full_message),))
    if isinstance(error, HeaderError):
        return Outcome((Finding("header", error.diagnostics[0].message),))
    return Outcome(tuple(map(as_finding, error.diagnostics)))
