"""Loads rulebooks for the workbench, which reads only the bundled files and those in its own folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from orbat.apps.workbench.folder import Folder, shipped
from orbat.base.numbers import Exact
from orbat.base.problems import RulebookError
from orbat.base.text import printable
from orbat.check.outcome import Outcome
from orbat.engine.entries import Engine
from orbat.formats.detect import is_saved_roster
from orbat.workspace import lookup
from orbat.workspace.game_checker import GameChecker, undecided
from orbat.workspace.games import find_game
from orbat.workspace.imported_folders import INDEX, is_imported_folder
from orbat.workspace.installed_games import installed_name
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference, References, unreadable_rulebook
from orbat.workspace.named_rules import HeaderError
from orbat.workspace.rulebook_store import RulebookStore

_NO_BOOK = "No rulebook is named. Choose one, or add a line such as `Rulebook: NAME`."
_NOT_IMPORTED = (
    "This is a BattleScribe roster, and its game is not in the workbench's folder. "
    "Convert the game's data with `orbat import DATA -o DIR`, where DIR is inside that folder."
)


@frozen
class HeaderOverrides:
    """What wins over a roster's header, as `-r`, `--with` and `--points` do."""

    rulebook: str | None = None
    variants: Sequence[str] | None = None
    points: Exact | None = None

    @property
    def names_rules(self) -> bool:
        return bool(self.rulebook) or self.variants is not None


_NO_OVERRIDES = HeaderOverrides()


class FolderRulebooks(RulebookStore):
    """In these methods, `home` is the roster's folder, where the names in its header are looked for."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder = folder
        self._last_check: tuple[GameChecker, str, Engine | None] | None = None
        self._last_imported_game = ""
        self._bundled_paths = {str(place): path for path, place in shipped().items()}

    def check(self, text: str, home: str, overrides: HeaderOverrides = _NO_OVERRIDES) -> Outcome:
        book = self._chosen_book(overrides.rulebook) if overrides.rulebook else None
        chosen = None if overrides.variants is None else list(map(self._chosen_file, overrides.variants))
        try:
            book, variants = self.books_for(text, home, book, chosen)
        except RulebookError as error:
            return undecided(error)
        # A game in the folder may have come with a roster, so it is not searched if rules are named.
        may_be_imported = not overrides.names_rules and (book is None or not self._exists(book))
        if may_be_imported and (outcome := self._check_in_imported(text, book, variants, overrides.points)):
            return outcome
        if book is None:
            return undecided(HeaderError(_NOT_IMPORTED if is_saved_roster(text) else _NO_BOOK))
        return self._check((book, *variants), text, overrides.points)

    def engine(self, text: str, home: str) -> Engine | None:
        """The engine for a roster. A click is usually on the roster checked last, which saves a check."""
        with suppress(RulebookError):
            books = self.references(text, home)
            if books and self._last_check and self._last_check[:2] == (self.game_checker(books), text):
                return self._last_check[2]
        return self.check(text, home).engine

    def references(self, text: str, home: str) -> References:
        book, variants = self.books_for(text, home)
        return (book, *variants) if book else ()

    def draft_place(self, reference: Reference) -> str:
        """The place in the folder that a name leads to, whether or not a file is there. Empty if none."""
        path = next(lookup.candidate_paths(reference), None)
        if path and reference.confined_to and lookup.may_read(reference, path):
            return os.path.realpath(path)
        return ""

    def _chosen_file(self, name: str) -> Reference:
        return Reference(printable(name), str(self.folder.root), str(self.folder.root))

    def _chosen_book(self, name: str) -> Reference:
        """The name may be that of an imported game's folder, which stands for all its books."""
        place = os.path.realpath(self.folder.root / printable(name))
        if self.folder.holds(place) and is_imported_folder(place):
            return Reference(place)
        return self._chosen_file(name)

    def _exists(self, book: Reference) -> bool:
        is_bundled, place = book.folder is None, self.draft_place(book)
        is_here = os.path.exists(place) or place in self.drafts
        return is_bundled or is_here or bool(lookup.installed_folder(book))

    def _check(self, references: References, text: str, points: Exact | None) -> Outcome:
        try:
            checker = self.game_checker(references)
        except RulebookError as error:
            return undecided(error)
        outcome = checker.check(text, points)
        self._last_check = checker, text, outcome.engine
        return outcome

    def _check_in_imported(
        self, text: str, book: Reference | None, variants: Sequence[Reference], points: Exact | None
    ) -> Outcome | None:
        """Tries each imported game in the folder, or each that has the book. Returns None if none fits."""
        homes = {(self.folder.root / path).parent for path in self.folder.paths() if path.endswith(SUFFIX)}
        games = [str(home) for home in homes if is_imported_folder(str(home))]
        if book:
            file = os.path.basename(book.name).removesuffix(SUFFIX) + SUFFIX
            games = [game for game in games if os.path.isfile(os.path.join(game, file))]
        candidates = []
        for game in sorted(games, key=lambda each: (each != self._last_imported_game, each)):
            outcome = self._check((Reference(game), *variants), text, points)
            if outcome.engine and (outcome.verdict != "undecided" or is_saved_roster(text)):
                self._last_imported_game = game
                return outcome
            # A typed list that is mostly unread is likelier to be for some other book.
            if is_saved_roster(text) or book or _units(outcome) > _errors(outcome):
                candidates.append(outcome)
        return max(candidates, key=_units, default=None)

    def _load_game(self, references: References) -> GameChecker:
        book = references[0]
        if installed := lookup.installed_folder(book):
            self._watch(os.path.join(installed, INDEX))
        elif lookup.game_folder(book):
            self._guard_index(book.name)
        elif not find_game(book, self.find) and (found := self.find(book)).confined_to:
            self._guard_index(os.path.dirname(found.source.place))
        return super()._load_game(references)

    def _guard_index(self, game: str) -> None:
        """An imported game's index is read with its books, so it must not lead outside the folder either."""
        index = Path(game, INDEX)
        self._watch(str(index))
        if not all(self.folder.holds(each) and each.is_file() for each in index.parent.glob("[!.]*.json")):
            path = self.folder.path_of(index.parent)
            raise unreadable_rulebook(f"{path} has a link that leads outside the folder.")

    def _find_saved(self, reference: Reference) -> FoundFile:
        """Names each source by its path in the workbench, so that the page can open a finding's file."""
        found = super()._find_saved(reference)
        place = found.source.place
        if found.confined_to is None and place in self._bundled_paths:
            name = self._bundled_paths[place]
        elif place.endswith(SUFFIX) and self.folder.holds(place):
            name = self.folder.path_of(place)
        elif installed := installed_name(place):
            name = installed
        else:
            raise unreadable_rulebook(f"{reference.name} is not a rulebook in the workbench's folder.")
        return evolve(found, source=evolve(found.source, name=name))

    def _draft_name(self, place: str) -> str:
        return self.folder.path_of(place)


def _units(outcome: Outcome) -> int:
    return sum(pick.compiled.is_unit for pick in outcome.army.inside) if outcome.army else 0


def _errors(outcome: Outcome) -> int:
    return sum(each.severity == "error" for each in outcome.findings)
