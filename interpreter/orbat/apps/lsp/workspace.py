"""The documents that are open in the editor, whose text stands in for their files."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.check.checker import Checker
from orbat.formats.text import UnreadableError, decoded
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.files import read_stream, read_text
from orbat.workspace.imported_folders import has_ids
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference, find
from orbat.workspace.rulebook_store import RulebookStore

ROSTER_SUFFIX = ".roster"
_LOADS_KEPT = 32


@frozen
class EditorDocument:
    """`folder` is None if it has never been saved. If it cannot be read, `unreadable` says why."""

    workspace: "EditorWorkspace"
    source: Source
    folder: str | None
    is_roster: bool
    unreadable: str = ""

    def load(self) -> LoadedFile:
        """The rulebook file, loaded with each book that it serves."""
        workspace, reference = self.workspace, Reference(self.source.place, None)
        workspace.being_loaded = {self.source.place: self}
        return workspace.keep(reference, lambda: workspace.file_loader.load(reference))

    def games(self) -> list[Checker]:
        """A checker for each book that the file serves. While it has errors, the last ones that worked."""
        place = self.source.place
        known = self.workspace.last_working.get(place, [])
        rulesets = [each.ruleset for each in self.load().resolutions if each.ruleset]
        if rulesets and not (known and known[0].ruleset is rulesets[0]):
            known = [Checker(ruleset) for ruleset in rulesets]
            if place in self.workspace.open_documents:
                self.workspace.last_working[place] = known
        return known

    def game_named(self, text: str) -> Checker | RulebookError | None:
        """A checker for what a roster's header names. The roster is the document, or a test inside it."""
        try:
            book, variants = self.workspace.books_for(text, self.folder, confined=self.is_roster)
            if book is None:
                return None
            if self.is_roster:
                # If the roster is unreadable, the book that it names is enough to report that.
                with suppress(UnreadableError):
                    return self.workspace.game_checker((book, *variants)).checker_for(text)
            return self.workspace.checker((book, *variants))
        except RulebookError as error:
            return error


class EditorWorkspace(RulebookStore):
    """`roots` are the folders in which to look for other files that use a name."""

    def __init__(self) -> None:
        super().__init__(_LOADS_KEPT)
        self.roots: list[str] = []
        self.open_documents: dict[str, EditorDocument] = {}
        self.being_loaded: dict[str, EditorDocument] = {}
        self.last_working: dict[str, list[Checker]] = {}

    def open(self, path: str, text: str, is_roster: bool | None = None) -> EditorDocument:
        """Also called for each change. A `path` that is not absolute is only a name for an unsaved text."""
        if is_roster is None or path.lower().endswith((SUFFIX, ROSTER_SUFFIX)):
            is_roster = not path.lower().endswith(SUFFIX)
        data = BytesIO(text.encode(errors="replace"))
        document = self._document(
            path, is_roster, lambda name, maximum: decoded(read_stream(data, name, maximum), name)
        )
        self.open_documents[document.source.place] = document
        return document

    def close(self, document: EditorDocument) -> None:
        self.open_documents.pop(document.source.place, None)
        self.last_working.pop(document.source.place, None)

    def files(self, *folders: str | None) -> Iterator[EditorDocument]:
        """The open texts, and every rulebook file and roster under the roots or directly in these folders."""
        yield from list(self.open_documents.values())
        paths = [path for folder in folders if folder for path in Path(folder).glob("*")]
        for root in self.roots:
            for parent, inner, names in os.walk(root):
                inner[:] = [name for name in inner if not name.startswith(".")]
                paths += [Path(parent, name) for name in names]
        seen = set(self.open_documents)
        for path in sorted(each for each in paths if each.suffix.lower() in (SUFFIX, ROSTER_SUFFIX)):
            if (place := os.path.realpath(path)) not in seen and os.path.isfile(place):
                seen.add(place)
                yield self.on_disk(path)

    def on_disk(self, path: Path) -> EditorDocument:
        is_roster = path.suffix.lower() == ROSTER_SUFFIX
        return self._document(str(path), is_roster, partial(read_text, path))

    def draft_at(self, place: str) -> Source | None:
        document = self.open_documents.get(place)
        return document.source if document else None

    def _find_saved(self, reference: Reference) -> FoundFile:
        """Also finds a document by its place, which works even if it has no file."""
        document = self.open_documents.get(reference.name) or self.being_loaded.get(reference.name)
        if document and reference.folder is None:
            return FoundFile(document.source, document.folder, None)
        return find(reference)

    def _document(self, path: str, is_roster: bool, read: Callable[[str, int], str]) -> EditorDocument:
        saved = os.path.isabs(path) and "\0" not in path
        name, place = os.path.basename(path), os.path.realpath(path) if saved else path
        folder = os.path.dirname(path) if saved else None
        try:
            text = read(name, limits.ROSTER_BYTES if is_roster else limits.RULEBOOK_BYTES)
        except UnreadableError as error:
            return EditorDocument(self, Source(name, "", place), folder, is_roster, error.message)
        imported = saved and not is_roster and has_ids(place)
        return EditorDocument(self, Source(name, text, place, imported), folder, is_roster)
