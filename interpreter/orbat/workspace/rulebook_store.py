"""Finds a roster's rulebook and house rules, loads them, and keeps them until one of their files changes.

The command line, the editor and the workbench all load through a `RulebookStore`. A draft is unsaved text
that stands in for a file. A place is a file's real, absolute path.
"""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.check.checker import Checker
from orbat.formats.detect import is_saved_roster
from orbat.model.ruleset import Ruleset
from orbat.roster.header import books_named
from orbat.workspace import lookup
from orbat.workspace.cached_load import load_lazily, load_ruleset, without_collection
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.imported_folders import has_ids
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference, References
from orbat.workspace.named_rules import HeaderError, NamedRules

if TYPE_CHECKING:
    from orbat.workspace.author_files import FileLoader

T = TypeVar("T")

_FILES_KEPT = 512

# For each path that a load looked at, what was there: a draft's text, a file's time and size, or None.
_Stamps = dict[str, object]


class _Slot:
    def __init__(self) -> None:
        self.stamps: _Stamps = {}
        self.value: Any = None


class _DraftFoundError(Exception):
    """Stops a load through the cache on disk, which is only for saved files."""


class RulebookStore:
    """Keeps the `size` loads that were used last. Unless it is to `watch`, it assumes that no file changes.

    `drafts` are by place. A load that fails raises `RulebookError`. A store is not for two threads at once.
    """

    def __init__(self, size: int = 8, watch: bool = True) -> None:
        self.drafts: Mapping[str, str] = {}
        self._slot: Callable[[Hashable], _Slot] = lru_cache(size)(lambda key: _Slot())
        self._is_watching = watch
        self._stamps: _Stamps | None = None
        self._header_reference = self._named_in_header if watch else lru_cache(size)(self._named_in_header)
        self._find_file = self._find_saved if watch else lru_cache(_FILES_KEPT)(self._find_saved)

    def books_for(
        self,
        text: str,
        folder: str | None,
        rulebook: Reference | None = None,
        variants: Sequence[Reference] | None = None,
        confined: bool = True,
    ) -> tuple[Reference | None, References]:
        """A roster's rulebook and house rules. They are taken from its header, unless either is given.

        Rosters come from strangers, so a header can name only bundled files and those in the roster's
        `folder`. A roster in an author's own `test` block need not be `confined`. Raises `RulebookError`.
        """
        book_name, variant_names = (None, []) if rulebook or is_saved_roster(text) else books_named(text)
        if rulebook or variants is not None:
            given = rulebook, tuple(variants or ())
            rules = self.keep((NamedRules, given), lambda: NamedRules(*given, self.find))
            if folder is not None:
                rules.refuse_stand_ins(folder)
            return rules.book_for(book_name), rules.variants
        if len(variant_names) > limits.NESTING:
            raise HeaderError(f"A header may name at most {limits.NESTING} house rules.")
        book = self._header_reference(book_name, folder, confined) if book_name else None
        return book, tuple(self._header_reference(name, folder, confined) for name in variant_names)

    def _named_in_header(self, name: str, folder: str | None, confined: bool) -> Reference:
        reference = Reference(name, folder, (folder or ".") if confined else None)
        if name.removesuffix(SUFFIX).casefold() not in lookup.bundled():
            return reference
        paths = lookup.candidate_paths(reference)
        is_hidden = any(os.path.lexists(path) or self.draft_at(os.path.realpath(path)) for path in paths)
        # Without its folder, a bundled book is loaded only once for an event with a folder for each player.
        return reference if is_hidden else Reference(name, None)

    def find(self, reference: Reference) -> FoundFile:
        """Like `lookup.find`, but a draft stands in for its file, even for one that does not exist yet."""
        for path in lookup.candidate_paths(reference):
            self._watch(str(path))
            place = os.path.realpath(path)
            self._watch(place)
            draft = self.draft_at(place)
            if draft and place.endswith(SUFFIX) and lookup.may_read(reference, path):
                return FoundFile(draft, str(path.parent), reference.confined_to)
        found = self._find_file(reference)
        self._watch(found.source.place)
        return evolve(found, source=self.draft_at(found.source.place) or found.source)

    def _find_saved(self, reference: Reference) -> FoundFile:
        """A front end may override this to refuse files, or to give them other names."""
        return lookup.find(reference)

    def draft_at(self, place: str) -> Source | None:
        if place not in self.drafts:
            return None
        return Source(self._draft_name(place), self.drafts[place], place, has_ids(place))

    def _draft_name(self, place: str) -> str:
        return os.path.basename(place)

    @cached_property
    def file_loader(self) -> "FileLoader":
        # Imported here, so that a load from the cache does not wait for the parser.
        from orbat.workspace.author_files import FileLoader

        return FileLoader(self.find, self.keep)

    def ruleset(self, references: Sequence[Reference], is_lazy: bool = False) -> Ruleset:
        """Loads a rulebook with its variants. The store does not keep the result."""
        with suppress(_DraftFoundError):
            return (load_lazily if is_lazy else load_ruleset)(references, self._find_unless_draft)
        # A draft changes with every key press. It is kept out of the cache, and only it is parsed again.
        with without_collection():
            resolution = self.file_loader.resolve(references, is_lazy)
        if resolution.ruleset is None:
            raise RulebookError(resolution.problems)
        return resolution.ruleset

    def _find_unless_draft(self, reference: Reference) -> FoundFile:
        found = self.find(reference)
        if self.draft_at(found.source.place):
            raise _DraftFoundError
        return found

    def checker(self, references: References) -> Checker:
        """A checker for exactly these files."""
        return self.keep((Checker, references), lambda: Checker(self.ruleset(references)))

    def game_checker(self, references: References) -> GameChecker:
        """A checker that also takes saved rosters, and loads more books of an imported game as needed."""
        return self.keep((GameChecker, references), lambda: self._load_game(references))

    def _load_game(self, references: References) -> GameChecker:
        stamps = self._stamps

        def load(books: Sequence[Reference]) -> Ruleset:
            # This is also called later, when a roster needs another book. Its files must be watched too.
            with self._recording(stamps):
                return self.ruleset(books, is_lazy=True)

        return GameChecker(references, load, self.find)

    def keep(self, key: Hashable, load: Callable[[], T]) -> T:
        """Calls `load`, unless its result or error is kept and no file that it looked for has changed."""
        slot = self._slot(key)
        if slot.value is None or any(self._stamp(path) != stamp for path, stamp in slot.stamps.items()):
            slot.stamps, slot.value = {}, None
            try:
                with self._recording(slot.stamps):
                    slot.value = load()
            except RulebookError as error:
                slot.value = error
        for path in slot.stamps:
            # A load that asks for this one depends on the same files.
            self._watch(path)
        if isinstance(slot.value, RulebookError):
            raise slot.value.with_traceback(None)
        value: T = slot.value
        return value

    @contextmanager
    def _recording(self, stamps: _Stamps | None) -> Iterator[None]:
        outer, self._stamps = self._stamps, stamps
        try:
            yield
        finally:
            self._stamps = outer

    def _watch(self, path: str) -> None:
        """Makes the load in progress depend on what is at this path, even if nothing is there now."""
        if self._is_watching and self._stamps is not None and path not in self._stamps:
            self._stamps[path] = self._stamp(path)

    def _stamp(self, path: str) -> object:
        if draft := self.draft_at(path):
            return draft.text
        with suppress(OSError, ValueError):
            status = os.stat(path)
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None
