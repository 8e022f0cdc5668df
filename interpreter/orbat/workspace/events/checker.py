"""Checks a player's list under an event's terms, alike for the workbench and for `orbat check`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from orbat.base.findings import Finding
from orbat.base.problems import RulebookError
from orbat.base.text import printable
from orbat.check.game_setup import file_stem
from orbat.check.outcome import Outcome
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.roster.header import books_named
from orbat.roster.questions import quoted
from orbat.workspace import lookup
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.events.record import EventTerms, Player
from orbat.workspace.game_checker import undecided
from orbat.workspace.games import Game, find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.imported.game import WhichBookError
from orbat.workspace.lookup import Reference
from orbat.workspace.named_rules import HeaderError, covered_by
from orbat.workspace.rulebook_store import RulebookStore

_NOT_ITS_GAME = "This list was saved by BattleScribe or New Recruit, but the event's game is not from there."


class EventBook(NamedTuple):
    title: str
    reference: Reference


class CheckedList(NamedTuple):
    """`likely_books` is None unless a rulebook has to be chosen. It then has any that the list suggests.

    `error` is why the rules could not be loaded. The outcome's findings say so too.
    """

    text: str
    outcome: Outcome
    likely_books: Sequence[str] | None = None
    error: RulebookError | None = None


class EventChecker:
    """No rules are looked for beside a list, and none are read from outside `confined_to`."""

    def __init__(
        self, store: RulebookStore, folder: Path, terms: EventTerms, confined_to: str | None = None
    ) -> None:
        self._store, self._terms = store, terms
        self._game = Reference(printable(terms.game), str(folder), confined_to) if terms.game else None
        self._packs = [
            Reference(printable(name), str(folder), confined_to)
            for name in lookup.named_variants(terms.packs)
        ]
        self._whole_game = find_game(self._game, store.find) if self._game else None

    @cached_property
    def books(self) -> dict[str, EventBook]:
        """The rulebooks among which a list's may be chosen, by name."""
        covered: list[Game | Reference] = list(covered_by(self._packs, self._store.find))
        if self._game:
            covered = [self._whole_game or self._game]
        books: dict[str, EventBook] = {}
        for each in covered or [Reference(name, None) for name in lookup.bundled()]:
            if isinstance(each, Game):
                books |= {name: EventBook(title, each.book(name)) for name, title in each.books.items()}
            elif self._exists(each):
                heading = heading_of(self._store.find(each).source)
                if heading.word == "rulebook":
                    books[file_stem(each.name)] = EventBook(heading.title, each)
        return books

    @cached_property
    def problem(self) -> str:
        """Why no list can be checked, if the game or the pack is not the one that was chosen."""
        for each in filter(lookup.hides_bundled, filter(None, (self._game, *self._packs))):
            # It may have come with a list, and have been put there with it.
            return f"The event's folder has a file called {each.name}.orbat, with other rules. Move it away."
        if self._game and not (self._whole_game or self._exists(self._game)):
            return f"The event's game, {self._game.name}, cannot be found or read."
        missing = (pack for pack in self._packs if not self._exists(pack))
        return next((f"The event's pack, {pack.name}, cannot be found or read." for pack in missing), "")

    def check(self, event: EventFolder, player: Player) -> CheckedList:
        try:
            text = event.text(player.current)
        except UnreadableError as error:
            return CheckedList("", undecided(error))
        return self.check_text(text, player.book)

    def check_text(self, text: str, book: str) -> CheckedList:
        if self.problem:
            return CheckedList(text, Outcome((Finding("rulebook", self.problem),)))
        checked = self._check_in(text, book)
        names_none = checked.likely_books is not None and not (book or books_named(text)[0])
        return self._check_in(text, self._terms.book) if names_none and self._terms.book else checked

    def _check_in(self, text: str, book: str) -> CheckedList:
        given = self._whole_game.reference if self._whole_game else self._game
        if book and book not in self.books:
            return _needs_book(
                text, f"{quoted(book)} was chosen for this list, but the event has no such book."
            )
        if book:
            given = self.books[book].reference
        try:
            found, variants = self._store.books_for(text, None, given, self._packs)
            if found is None:
                return _of_other_game(text) if is_saved_roster(text) else _names_no_book(text)
            checker = self._store.game_checker((found, *variants))
            if is_saved_roster(text) and not checker.is_imported:
                return _of_other_game(text)
            outcome = checker.check(text, self._terms.points)
            if outcome.engine is None and not is_saved_roster(text):
                # The outcome says what is wrong, but only the error says whether choosing a book would help.
                checker.checker_for(text)
        except WhichBookError as error:
            return _names_no_book(text, error.likely)
        except HeaderError:
            return _names_no_book(text)
        except RulebookError as error:
            return CheckedList(text, undecided(error), error=error)
        except UnreadableError as error:
            outcome = undecided(error)
        return CheckedList(text, outcome)

    def _exists(self, reference: Reference) -> bool:
        try:
            self._store.find(reference)
        except RulebookError:
            return False
        return True


def _of_other_game(text: str) -> CheckedList:
    return CheckedList(text, Outcome((Finding("header", _NOT_ITS_GAME),)))


def _names_no_book(text: str, likely: Sequence[str] = ()) -> CheckedList:
    name = books_named(text)[0]
    reason = (
        f"names {quoted(name)}, which is not one of the event's rulebooks" if name else "names no rulebook"
    )
    return _needs_book(text, f"The list {reason}. Which is it for?", likely)


def _needs_book(text: str, message: str, likely: Sequence[str] = ()) -> CheckedList:
    return CheckedList(text, Outcome((Finding("header", message),)), likely)
