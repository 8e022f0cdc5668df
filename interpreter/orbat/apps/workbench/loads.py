"""Loads rulebooks for the workbench: only from its folder, with drafts in the place of their files."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from orbat.apps.workbench.folder import Folder, shipped
from orbat.base import limits
from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.base.text import printable
from orbat.check.checker import as_finding
from orbat.check.outcome import Outcome
from orbat.engine.plans import Engine
from orbat.formats.detect import is_saved_roster
from orbat.model.ruleset import Ruleset
from orbat.roster.header import books_named
from orbat.tools.lint.subjects import Opener
from orbat.workspace.books import Books
from orbat.workspace.imported.index import INDEX, has_ids, is_imported_folder
from orbat.workspace.loader import load_ruleset, without_collection
from orbat.workspace.lookup import SUFFIX, Found, Reference, bundled, find

_KEPT = 8
_NO_BOOK = "No rulebook is named. Choose one, or add a line such as `Rulebook: NAME`."
_NOT_IMPORTED = (
    "This is a BattleScribe roster, and its game is not in the workbench's folder. "
    "Convert the game's data with `orbat import DATA -o DIR`, where DIR is inside that folder."
)

# What each file that was read or looked for was like: a draft's text, or its time and size.
_Stamps = dict[str, object]


@frozen
class Terms:
    """What wins over a header, as `-r`, `--with` and `--points` do."""

    rulebook: str | None = None
    variants: tuple[str, ...] | None = None
    points: Exact | None = None


class _Drafted(Exception):
    """A load has come upon a file that has a draft."""


class Loads:
    """Not for two threads at once. `drafts` are unsaved texts, by the real place of their file."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.drafts: Mapping[str, str] = {}
        self.opener = Opener(self._find)
        self._kept: dict[tuple[Reference, ...], tuple[_Stamps, Books | RulebookError]] = {}
        self._stamps: _Stamps = {}
        self._last: tuple[tuple[Reference, ...], str, Engine | None] | None = None
        self._last_game = ""
        self._shipped = {str(place): path for path, place in shipped().items()}

    def check(self, text: str, home: str, terms: Terms) -> Outcome:
        """`home` is the folder of the roster, where its header's names are looked for."""
        references = self.references(text, home, terms)
        if not terms.rulebook and not (references and self._is_there(references[0])):
            variants = self._variants(text, home, terms)
            if found := self._in_a_game(text, references[:1], variants, terms.points):
                return found
        if not references:
            return Outcome((Finding("header", _NOT_IMPORTED if is_saved_roster(text) else _NO_BOOK),))
        outcome = self._checked(references, text, terms.points)
        self._last = references, text, outcome.engine
        return outcome

    def engine(self, text: str, home: str) -> Engine | None:
        """A click is on the text that was judged last, which need not be judged again to learn its books."""
        references = self.references(text, home, Terms())
        if self._last and self._last[:2] == (references, text) and self._is_fresh(references):
            return self._last[2]
        return self.check(text, home, Terms()).engine

    def references(self, text: str, home: str, terms: Terms) -> tuple[Reference, ...]:
        rulebook = None if is_saved_roster(text) else books_named(text)[0]
        book = self._book(terms.rulebook) if terms.rulebook else rulebook and Reference(rulebook, home, home)
        return (book, *self._variants(text, home, terms)) if book else ()

    def _variants(self, text: str, home: str, terms: Terms) -> list[Reference]:
        if terms.variants is not None:
            return list(map(self._given, terms.variants))
        names = [] if is_saved_roster(text) else books_named(text)[1]
        # One more than may be laid over a book, so that too many are refused and never left out.
        return [Reference(name, home, home) for name in names[: limits.NESTING + 1]]

    def ruleset(self, references: Sequence[Reference]) -> Ruleset:
        """Raises `RulebookError`."""
        if len(references) > limits.NESTING + 1:
            raise _unreadable(f"A header may name at most {limits.NESTING} house rules.")
        if not any(self.draft_place(each) in self.drafts for each in references):
            with suppress(_Drafted):
                return load_ruleset(references, self._find_saved)
        # A draft changes with every key, so it is kept out of the cache, and only it is parsed again.
        with without_collection():
            resolution = self.opener.resolve(tuple(references))
        if resolution.ruleset is None:
            raise RulebookError(resolution.problems)
        return resolution.ruleset

    def _given(self, name: str) -> Reference:
        return Reference(printable(name), str(self.folder.root), str(self.folder.root))

    def _book(self, name: str) -> Reference:
        """The name may be that of an imported game's folder, which stands for all its books."""
        place = os.path.realpath(self.folder.root / printable(name))
        return (
            Reference(place) if self.folder.holds(place) and is_imported_folder(place) else self._given(name)
        )

    def _is_there(self, reference: Reference) -> bool:
        if (
            reference.fence is None
            or os.path.exists(place := self.draft_place(reference))
            or place in self.drafts
        ):
            return True
        return reference.name.casefold() in bundled()

    def _in_a_game(
        self, text: str, named: Sequence[Reference], variants: Sequence[Reference], points: Exact | None
    ) -> Outcome | None:
        """Tries each imported game in the folder, or each that has the `named` book. None if none fits."""
        homes = {(self.folder.root / path).parent for path in self.folder.paths() if path.endswith(SUFFIX)}
        games = sorted(
            filter(is_imported_folder, map(str, homes)), key=lambda each: (each != self._last_game, each)
        )
        files = [os.path.basename(each.name).removesuffix(SUFFIX) + SUFFIX for each in named]
        outcomes = []
        for game in (
            each for each in games if all(os.path.isfile(os.path.join(each, file)) for file in files)
        ):
            outcome = self._checked((Reference(game), *variants), text, points)
            if outcome.engine and (outcome.verdict != "undecided" or is_saved_roster(text)):
                self._last_game = game
                return outcome
            outcomes.append(outcome)
        # A typed list that is mostly unread is likelier to be for some other book.
        fitting = [
            each for each in outcomes if is_saved_roster(text) or named or _units(each) > _errors(each)
        ]
        return max(fitting, key=_units, default=None)

    def _checked(self, references: tuple[Reference, ...], text: str, points: Exact | None) -> Outcome:
        is_fresh, kept = self._is_fresh(references), self._kept.pop(references, None)
        if kept is None or not is_fresh:
            self._stamps, self._last = {}, None
            kept = self._stamps, self._books(references)
        self._kept[references] = kept
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        # An imported folder loads further books as a roster asks for them.
        self._stamps, books = kept
        try:
            if isinstance(books, RulebookError):
                return Outcome(tuple(map(as_finding, books.diagnostics)))
            return books.check(text, points)
        finally:
            self._stamps = {}

    def _is_fresh(self, references: tuple[Reference, ...]) -> bool:
        kept = self._kept.get(references)
        return kept is not None and all(self._stamp(place) == stamp for place, stamp in kept[0].items())

    def _books(self, references: tuple[Reference, ...]) -> Books | RulebookError:
        try:
            if references[0].fence is None:
                self._guard_index(references[0].name)
            elif (first := self._find(references[0])).fence:
                self._guard_index(os.path.dirname(first.source.place))
            return Books(references, self.ruleset)
        except RulebookError as error:
            return error

    def _guard_index(self, home: str) -> None:
        """What an import leaves beside its books is read with them, so it must not lead outside either."""
        index = Path(home, INDEX)
        self._stamps[str(index)] = self._stamp(str(index))
        if not all(self.folder.holds(each) and each.is_file() for each in index.parent.glob("[!.]*.json")):
            raise _unreadable(
                f"{self.folder.path_of(index.parent)} has a link that leads outside the folder."
            )

    def _stamp(self, place: str) -> object:
        if place in self.drafts:
            return self.drafts[place]
        with suppress(OSError, ValueError):
            status = os.stat(place)
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    def draft_place(self, reference: Reference) -> str:
        """Where a name leads if its file is in the folder, which it need not be yet."""
        name = reference.name.replace("\\", "/")
        if reference.folder is None or reference.fence is None or "\0" in name or name.startswith("std/"):
            return ""
        place = os.path.realpath(os.path.join(reference.folder, name.removesuffix(SUFFIX) + SUFFIX))
        return place if Path(place).is_relative_to(reference.fence) else ""

    def _find_saved(self, reference: Reference) -> Found:
        if (found := self._find(reference)).source.place in self.drafts:
            raise _Drafted
        return found

    def _find(self, reference: Reference) -> Found:
        """A source is named by its path, so that a finding's `file` can be read through the API."""
        if place := self.draft_place(reference):
            self._stamps[place] = self._stamp(place)
            if place in self.drafts:
                source = Source(self.folder.path_of(place), self.drafts[place], place, has_ids(place))
                return Found(source, os.path.dirname(place), reference.fence)
        found = find(reference)
        place = found.source.place
        if found.fence is None and place in self._shipped:
            return evolve(found, source=evolve(found.source, name=self._shipped[place]))
        if not (place.endswith(SUFFIX) and self.folder.holds(place)):
            raise _unreadable(f"{reference.name} is not a rulebook in the workbench's folder.")
        return evolve(found, source=evolve(found.source, name=self.folder.path_of(place)))


def _units(outcome: Outcome) -> int:
    return sum(pick.compiled.is_unit for pick in outcome.army.inside) if outcome.army else 0


def _errors(outcome: Outcome) -> int:
    return sum(each.severity == "error" for each in outcome.findings)


def _unreadable(message: str) -> RulebookError:
    return RulebookError([Problem("unreadable", message)])
