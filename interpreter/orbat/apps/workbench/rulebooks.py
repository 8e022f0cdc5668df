"""Loads rulebooks for the workbench, which reads only the bundled files and those in its own folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.folder import FETCHED, Folder, shipped
from orbat.apps.workbench.imported_games import game_of_saved, imported_games
from orbat.apps.workbench.requests import RequestError, TermsRequest
from orbat.base.findings import UNDECIDED
from orbat.base.numbers import Exact
from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.base.text import printable
from orbat.check.outcome import Outcome
from orbat.engine.entries import Engine
from orbat.formats.detect import is_json, is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.roster.header import number_in
from orbat.workspace import lookup
from orbat.workspace.game_checker import GameChecker, not_imported, undecided
from orbat.workspace.games import books_of, find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.imported_folders import INDEX, is_imported_folder
from orbat.workspace.installed_games import installed_name
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference, References, unreadable_rulebook
from orbat.workspace.named_rules import HeaderError
from orbat.workspace.rulebook_store import RulebookStore

_NO_BOOK = "No rulebook is named. Choose one, or add a line such as `Rulebook: NAME`."
_NO_GAME = "This JSON list is damaged, or is for a game that you do not have yet."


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


def overrides_in(request: TermsRequest) -> HeaderOverrides:
    given = request.points
    points = number_in(str(given)) if isinstance(given, str | int | float) else None
    if given is not None and (points is None or points < 0):
        raise RequestError("The points must be a number, such as 2000.")
    return HeaderOverrides(request.rulebook, request.variants, points)


class FolderRulebooks(RulebookStore):
    """In these methods, `home` is the roster's folder, where the names in its header are looked for."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder = folder
        self._last_check: tuple[GameChecker, str, Engine | None] | None = None
        self._last_imported_game = ""
        self._ignores_own_rules = folder.fixes_rules
        self._bundled_paths = {str(place): path for path, place in shipped().items()}
        self._found_in_load: dict[str, Source] = {}
        self._files_loaded: WeakKeyDictionary[Ruleset, list[Source]] = WeakKeyDictionary()

    def ruleset(self, references: Sequence[Reference], is_lazy: bool = False) -> Ruleset:
        self._found_in_load = {}
        ruleset = super().ruleset(references, is_lazy)
        self._files_loaded[ruleset] = list(self._found_in_load.values())
        return ruleset

    def find(self, reference: Reference) -> FoundFile:
        found = super().find(_from_existing_folder(reference))
        self._found_in_load[found.source.place] = found.source
        return found

    def draft_at(self, place: str) -> Source | None:
        return None if self._ignores_own_rules else super().draft_at(place)

    def books_for(
        self,
        text: str,
        folder: str | None,
        rulebook: Reference | None = None,
        variants: Sequence[Reference] | None = None,
        confined: bool = True,
    ) -> tuple[Reference | None, References]:
        """An event's own site names its rules in every call. The caller only chooses among their books."""
        terms = self.folder.terms
        if terms is None or terms.variants is None:
            return super().books_for(text, folder, rulebook, variants, confined)
        if not (rulebook or terms.books):
            # No pack says which books there are, so the header is free to name any that is published.
            rulebook = super().books_for(text, folder, confined=confined)[0]
        if not (rulebook and self.keep((FixedTerms, rulebook), partial(self._is_allowed, rulebook, terms))):
            rulebook = self._chosen_book(terms.rulebook) if terms.rulebook else None
        # No file of the player's is read, so none beside the roster can stand in for the event's.
        return super().books_for(text, None, rulebook, list(map(self._chosen_file, terms.variants)))

    def _is_allowed(self, rulebook: Reference, terms: FixedTerms) -> bool:
        game = find_game(rulebook, self.find)
        with suppress(RulebookError):
            if not terms.books:
                return bool(game) or heading_of(self.find(rulebook).source).word == "rulebook"
            books = books_of(game or rulebook)
            return all(lookup.name_from(self.folder.root, book) in terms.books for book in books)
        return False

    def limit(self, asked: Exact | None = None) -> Exact | None:
        """The points limit that wins over a header."""
        terms = self.folder.terms
        return number_in(terms.points) if terms and terms.points else asked

    def files_loaded(self, outcome: Outcome) -> list[Source]:
        """Every file and draft that was read to load the rules for one of this store's checks."""
        return self._files_loaded[outcome.engine.ruleset] if outcome.engine else []

    def check(self, text: str, home: str, overrides: HeaderOverrides = _NO_OVERRIDES) -> Outcome:
        book = self._chosen_book(overrides.rulebook) if overrides.rulebook else None
        chosen = None if overrides.variants is None else list(map(self._chosen_file, overrides.variants))
        try:
            book, variants = self.books_for(text, home, book, chosen)
        except RulebookError as error:
            return undecided(error)
        return self._check_against(text, book, variants, overrides)

    def check_with(self, text: str, home: str, variants: Sequence[Reference]) -> Outcome:
        """As if the header named these house rules. Raises `RulebookError` if the header is wrong."""
        book, named = self.books_for(text, home)
        return self._check_against(text, book, named if self.folder.fixes_rules else variants, _NO_OVERRIDES)

    def _check_against(
        self, text: str, book: Reference | None, variants: Sequence[Reference], overrides: HeaderOverrides
    ) -> Outcome:
        # A game in the folder may have come with a roster, so it is not searched if rules are named.
        are_named = overrides.names_rules or bool(self.folder.terms and self.folder.terms.books)
        may_be_imported = not are_named and (book is None or not self._exists(book))
        if may_be_imported and (outcome := self._check_in_imported(text, book, variants, overrides.points)):
            return outcome
        if book is None:
            unnamed = _NO_GAME if is_json(text) else _NO_BOOK
            return undecided(HeaderError(not_imported() if is_saved_roster(text) else unnamed))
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
        return self.folder.reference(printable(name))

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
        outcome = checker.check(text, self.limit(points))
        self._last_check = checker, text, outcome.engine
        return outcome

    def _check_in_imported(
        self, text: str, book: Reference | None, variants: Sequence[Reference], points: Exact | None
    ) -> Outcome | None:
        """Tries each imported game, or each that has the book. Returns None if none fits."""
        games = imported_games(self.folder)
        if is_saved_roster(text):
            try:
                return self._check((self._game(game_of_saved(text, games), games), *variants), text, points)
            except UnreadableError as error:
                return undecided(error)
        if book:
            file = os.path.basename(book.name).removesuffix(SUFFIX) + SUFFIX
            own = (name for name, place in games.items() if self.folder.holds(place))
            games = {name: games[name] for name in own if os.path.isfile(os.path.join(games[name], file))}
        candidates = []
        for name in sorted(games, key=lambda each: each != self._last_imported_game):
            outcome = self._check((self._game(name, games), *variants), text, points)
            if outcome.engine and outcome.verdict != "undecided":
                self._last_imported_game = name
                return outcome
            if book or is_mostly_read(outcome):
                candidates.append(outcome)
        return max(candidates, key=_units, default=None)

    def _game(self, name: str, games: dict[str, str]) -> Reference:
        return Reference(games[name]) if self.folder.holds(games[name]) else Reference(name, None)

    def _load_game(self, references: References) -> GameChecker:
        book = references[0]
        if installed := lookup.installed_folder(book):
            self._watch(os.path.join(installed, INDEX))
        elif lookup.game_folder(book):
            self._guard_index(book.name)
        elif not find_game(book, self.find) and (found := self.find(book)).confined_to:
            game = os.path.dirname(found.source.place)
            if installed_name(found.source.place):
                self._watch(os.path.join(game, INDEX))
            else:
                self._guard_index(game)
        return super()._load_game(references)

    def _guard_index(self, game: str) -> None:
        """An imported game's index is read with its books, so it must not lead outside the folder either."""
        index = Path(game, INDEX)
        self._watch(str(index))
        if not all(self.folder.holds(each) and each.is_file() for each in index.parent.glob("[!.]*.json")):
            path = self.folder.path_of(index.parent)
            raise unreadable_rulebook(f"{path} has a link that leads outside the folder.")

    def _find_saved(self, reference: Reference) -> FoundFile:
        """Gives each source its path in the workbench, so that the page can open a finding's file."""
        found = super()._find_saved(reference)
        if self._ignores_own_rules and self.folder.is_own(found.source.place):
            # The player's file may hide a bundled one, or a fetched game.
            found = super()._find_saved(Reference(reference.name, None))
        place, name = found.source.place, found.source.name
        if found.confined_to is None and place in self._bundled_paths:
            link = self._bundled_paths[place]
        elif place.endswith(SUFFIX) and self.folder.holds(place):
            link, name = "", self.folder.path_of(place)
        elif installed := installed_name(place):
            link = FETCHED + installed
        else:
            raise unreadable_rulebook(f"{reference.name} is not a rulebook in the workbench's folder.")
        return evolve(found, source=evolve(found.source, name=name, link=link))

    def _draft_name(self, place: str) -> str:
        return self.folder.path_of(place)


def _from_existing_folder(reference: Reference) -> Reference:
    """A draft's folder may not exist, and then the system cannot follow `..` out of it."""
    name, folder = reference.name, reference.folder
    if not folder or not name.startswith("../") or os.path.isdir(folder):
        return reference
    top = reference.confined_to or folder
    return evolve(reference, name=f"./{os.path.relpath(os.path.join(folder, name), top)}", folder=top)


def is_mostly_read(outcome: Outcome) -> bool:
    """A typed list that is mostly unread is likelier to be for some other book."""
    unread = sum(each.severity == "error" and each.code in UNDECIDED for each in outcome.findings)
    return _units(outcome) > unread


def _units(outcome: Outcome) -> int:
    return sum(pick.compiled.is_unit for pick in outcome.army.inside) if outcome.army else 0
