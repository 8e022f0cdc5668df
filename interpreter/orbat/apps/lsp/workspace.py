"""The texts that are open, which stand in for their files, and what has been loaded from them."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve, frozen

from orbat.base import limits
from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.check.checker import Checker
from orbat.formats.text import UnreadableError, decoded
from orbat.model.ruleset import Ruleset
from orbat.roster.reader import Reader
from orbat.tools.lint.subjects import Opener, Stack, Subject
from orbat.workspace.files import read_stream, read_text
from orbat.workspace.imported.index import has_ids
from orbat.workspace.lookup import SUFFIX, Found, Reference, find

T = TypeVar("T")

ROSTER_SUFFIX = ".roster"
_LOADS_KEPT = 32


@frozen
class Document:
    """One that is not saved anywhere has no `folder`. One that is `unreadable` has no text."""

    source: Source
    folder: str | None
    is_roster: bool
    unreadable: str = ""

    @property
    def reference(self) -> Reference:
        return Reference(self.source.place, None)

    def with_text(self, text: str) -> "Document":
        return evolve(self, source=evolve(self.source, text=text))


@frozen
class Game:
    """A ruleset, ready for rosters."""

    ruleset: Ruleset
    checker: Checker
    reader: Reader

    @staticmethod
    def of(ruleset: Ruleset) -> "Game":
        checker = Checker(ruleset)
        return Game(ruleset, checker, checker.reader)


class Workspace:
    """`roots` are the folders in which to look for other files that use a name."""

    def __init__(self) -> None:
        self.roots: list[str] = []
        self.opener = Opener(self._find)
        self.open_documents: dict[str, Document] = {}
        self._in_hand: dict[str, Document] = {}
        self._loads: dict[Hashable, tuple[dict[str, object], Any]] = {}
        self._stamps: dict[str, object] = {}
        self._last_sound: dict[str, list[Game]] = {}

    def open(self, path: str, text: str, is_roster: bool | None = None) -> Document:
        """Also for each change. A `path` that is not absolute is only a name for an unsaved text."""
        if is_roster is None or path.lower().endswith((SUFFIX, ROSTER_SUFFIX)):
            is_roster = not path.lower().endswith(SUFFIX)
        data = BytesIO(text.encode(errors="replace"))
        document = _document(
            path, is_roster, lambda name, maximum: decoded(read_stream(data, name, maximum), name)
        )
        self.open_documents[document.source.place] = document
        return document

    def close(self, document: Document) -> None:
        self.open_documents.pop(document.source.place, None)
        self._last_sound.pop(document.source.place, None)

    def files(self, *folders: str | None) -> Iterator[Document]:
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

    def on_disk(self, path: Path) -> Document:
        is_roster = path.suffix.lower() == ROSTER_SUFFIX
        return _document(str(path), is_roster, lambda name, maximum: read_text(path, name, maximum))

    def subject(self, document: Document) -> Subject:
        """The rulebook file, loaded with each book that it serves."""
        self._in_hand = {document.source.place: document}
        return self._remembered(document.reference, lambda: self.opener.open(document.reference))

    def games(self, document: Document) -> list[Game]:
        """What the rulebook file loads as, or while it is half-written, what it last loaded as."""
        place, known = document.source.place, self._last_sound.get(document.source.place, [])
        rulesets = [each.ruleset for each in self.subject(document).resolutions if each.ruleset]
        if rulesets and not (known and known[0].ruleset is rulesets[0]):
            known = list(map(Game.of, rulesets))
            if place in self.open_documents:
                self._last_sound[place] = known
        return known

    def game(self, stack: Stack) -> Game | RulebookError:
        def load() -> Game | RulebookError:
            resolution = self.opener.resolve(stack)
            return Game.of(resolution.ruleset) if resolution.ruleset else RulebookError(resolution.problems)

        return self._remembered(stack, load)

    def _remembered(self, key: Hashable, load: Callable[[], T]) -> T:
        """Loads again only if a file that was read or looked for has changed."""
        kept = self._loads.pop(key, None)
        if kept is None or any(self._stamp(path) != stamp for path, stamp in kept[0].items()):
            self._stamps = {}
            value = load()
            kept, self._stamps = (self._stamps, value), {}
        self._loads[key] = kept
        if len(self._loads) > _LOADS_KEPT:
            del self._loads[next(iter(self._loads))]
        loaded: T = kept[1]
        return loaded

    def _stamp(self, path: str) -> object:
        if document := self.open_documents.get(path):
            return document.source.text
        with suppress(OSError, ValueError):
            status = os.stat(path)
            return status.st_mtime_ns, status.st_size
        return None

    def _find(self, reference: Reference) -> Found:
        document = self.open_documents.get(reference.name) or self._in_hand.get(reference.name)
        if document and reference.folder is None:
            found = Found(document.source, document.folder, None)
        else:
            # So that a file which is missing or empty now is noticed once it is there.
            wanted = os.path.join(reference.folder or "", reference.name.removesuffix(SUFFIX) + SUFFIX)
            self._stamps[wanted] = self._stamp(wanted)
            found = find(reference)
            if document := self.open_documents.get(found.source.place):
                found = evolve(found, source=document.source)
        self._stamps[found.source.place] = self._stamp(found.source.place)
        return found


def _document(path: str, is_roster: bool, read: Callable[[str, int], str]) -> Document:
    saved = os.path.isabs(path) and "\0" not in path
    name, place = os.path.basename(path), os.path.realpath(path) if saved else path
    folder = os.path.dirname(path) if saved else None
    try:
        text = read(name, limits.ROSTER_BYTES if is_roster else limits.RULEBOOK_BYTES)
    except UnreadableError as error:
        return Document(Source(name, "", place), folder, is_roster, error.message)
    imported = saved and not is_roster and has_ids(place)
    return Document(Source(name, text, place, imported), folder, is_roster)
