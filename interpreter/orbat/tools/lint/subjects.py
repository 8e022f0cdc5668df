"""Loads any one file for its author: also a library or an event pack, which no roster could name alone."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.compiler.resolve.resolver import Resolution
from orbat.compiler.syntax import tree
from orbat.workspace.lookup import SUFFIX, Found, Reference, find
from orbat.workspace.reader import Reader, parse_source

Stack = tuple[Reference, ...]

# No real folder has this name.
_NOWHERE = "\0"
_STAND_IN = Found(Source("", 'rulebook "A library"\nuse "library"', _NOWHERE), _NOWHERE, None)


@frozen
class Subject:
    """There is a resolution for each book that the file serves, and none for a variant of any book."""

    found: Found
    file: tree.File
    role: str
    resolutions: tuple[Resolution, ...]

    @property
    def problems(self) -> list[Problem]:
        found = [problem for resolution in self.resolutions for problem in resolution.problems]
        return list({(each.span, each.message): each for each in found or self.file.problems}.values())


class Opener:
    """Parses a file again only when its text has changed."""

    def __init__(self, finder: Callable[[Reference], Found] = find) -> None:
        self.find = finder
        self._files: dict[str, tree.File] = {}
        self._references: dict[str, Reference] = {}

    def parse(self, source: Source) -> tree.File:
        known = self._files.get(source.place)
        if known is None or known.source.text != source.text:
            known = self._files[source.place] = parse_source(source)
        return known

    def open(self, reference: Reference, beneath: Sequence[Reference] = ()) -> Subject:
        """`beneath` is a book and its variants to lay it over. Raises `RulebookError` if there is no file."""
        found = self._find(reference)
        file = self.parse(found.source)
        heading = file.heading
        role = heading.word if heading else "library"
        if beneath:
            return Subject(found, file, role, (self.resolve((*beneath, reference)),))
        if heading is None:
            return Subject(found, file, role, (self._resolve_library(found),))
        stacks: list[Stack] = [(reference,)]
        if role == "variant":
            # If a base is missing or goes in a circle, loading the variant alone says where.
            with suppress(RulebookError):
                stacks = [(book, reference) for book in self._books_under(found, {}).values()]
        return Subject(found, file, role, tuple(map(self.resolve, stacks)))

    def resolve(self, stack: Stack) -> Resolution:
        return Reader(self._find, self.parse).resolve(stack)

    def without_last(self, resolution: Resolution) -> Resolution:
        """The same book and variants, less the variant on top."""
        assert resolution.ruleset
        symbols = (resolution.ruleset.main.symbol, *resolution.ruleset.variants[:-1])
        return self.resolve(tuple(self._references[symbol.span.source.place] for symbol in symbols))

    def is_taken_in(self, subject: Subject) -> bool:
        """Whether a file beside it has a `use` for it, which makes even a rulebook a library of sorts."""
        place = subject.found.source.place
        naming = re.compile(rf"^use\b.*{re.escape(Path(place).stem)}", re.IGNORECASE | re.MULTILINE)
        for other in self.beside(subject.found):
            for statement in self.parse(other.source).statements if naming.search(other.source.text) else ():
                with suppress(RulebookError):
                    if isinstance(statement, tree.Use) and self.leads_to(other, statement.path.text) == place:
                        return True
        return False

    def beside(self, found: Found) -> Iterator[Found]:
        """The files in its folder that can be read, itself among them."""
        for path in sorted(Path(found.folder).glob(f"*{SUFFIX}")) if found.folder is not None else ():
            with suppress(RulebookError):
                yield self.find(found.beside(path.name))

    def leads_to(self, user: Found, name: str) -> str:
        return self.find(user.beside(name)).source.place

    def _find(self, reference: Reference) -> Found:
        found = self.find(reference)
        self._references[found.source.place] = reference
        return found

    def _resolve_library(self, library: Found) -> Resolution:
        given = {Reference("", _NOWHERE): _STAND_IN, _STAND_IN.beside("library"): library}
        reader = Reader(lambda reference: given.get(reference) or self._find(reference), self.parse)
        return reader.resolve([Reference("", _NOWHERE)])

    def _books_under(self, variant: Found, seen: dict[str, bool]) -> dict[str, Reference]:
        """By place. `seen` tells for each variant met so far whether it has been finished."""
        books: dict[str, Reference] = {}
        seen[variant.source.place] = False
        heading = self.parse(variant.source).heading
        for name in heading.bases if heading else ():
            base = self._find(reference := variant.beside(name.text))
            place, above = base.source.place, self.parse(base.source).heading
            if not above or seen.get(place) is False or len(seen) > limits.NESTING:
                raise RulebookError([])
            if above.word == "rulebook":
                books[place] = reference
            elif place not in seen:
                books |= self._books_under(base, seen)
        seen[variant.source.place] = True
        return books
