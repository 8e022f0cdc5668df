"""Loads any one file for its author, including a library or a variant, which cannot be loaded alone."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from orbat.base import limits
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.compiler.resolve.expressions.defines import IndexTooCoarseError
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.resolver import Resolution
from orbat.compiler.syntax import tree
from orbat.workspace.games import Game, find_game
from orbat.workspace.lookup import SUFFIX, Finder, FoundFile, Reference, find
from orbat.workspace.uncached_load import RulebookReader, game_file, indexed, parse_source

Keeper = Callable[[Hashable, Callable[[], Resolution]], Resolution]

# A library is loaded through this empty rulebook, which stands in a folder that cannot exist.
_NOWHERE = "\0"
_EMPTY_BOOK = FoundFile(Source("", 'rulebook "A library"\nuse "library"', _NOWHERE), _NOWHERE, None)


@frozen
class LoadedFile:
    """There is a resolution for each rulebook that the file serves, and none for a variant of any book."""

    found: FoundFile
    file: tree.File
    resolutions: tuple[Resolution, ...]

    @property
    def role(self) -> Literal["rulebook", "variant", "library"]:
        if self.file.heading is None:
            return "library"
        return "variant" if self.file.heading.word == "variant" else "rulebook"

    @property
    def problems(self) -> list[Problem]:
        found = [problem for resolution in self.resolutions for problem in resolution.problems]
        return list({(each.span, each.message): each for each in found or self.file.problems}.values())


class FileLoader:
    """Keeps each file's tree, and parses the file again only when its text has changed.

    `keep` may remember a resolution for as long as its files stay the same.
    """

    def __init__(self, finder: Finder = find, keep: Keeper = lambda key, load: load()) -> None:
        self.find, self._keep = finder, keep
        self._indexed: dict[str, tree.File] = {}
        self._trees: dict[str, tree.File] = {}
        self._references: dict[str, Reference] = {}

    def parse(self, source: Source) -> tree.File:
        known = self._trees.get(source.place)
        if known is None or known.source.text != source.text:
            known = self._trees[source.place] = parse_source(source)
        return known

    def _index_or_parse(self, source: Source) -> tree.File:
        known = self._indexed.get(source.place)
        if known is None or known.source.text != source.text:
            known = self._indexed[source.place] = indexed(source) or self.parse(source)
        return known

    def load(
        self, reference: Reference, beneath: Sequence[Reference] = (), is_lazy: bool = False
    ) -> LoadedFile:
        """`beneath` is a book and its variants to lay it over. Raises `RulebookError` if there is no file.

        If `is_lazy`, the imported files under a variant are resolved only as they are used.
        """
        found = self._find(reference)
        file = self.parse(found.source)
        if beneath:
            resolutions = [self.resolve([*beneath, reference], is_lazy)]
        elif file.heading is None:
            resolutions = [self._resolve_library(found)]
        else:
            books = self.books_served(reference, found)
            resolutions = [
                self.resolve([book]) if book == reference else self.resolve([book, reference], is_lazy)
                for book in books
            ]
        return LoadedFile(found, file, tuple(resolutions))

    def books_served(self, reference: Reference, found: FoundFile) -> list[Reference]:
        """A rulebook serves itself, a variant the rulebooks that its `of` leads to, and a library none."""
        heading = self._index_or_parse(found.source).heading
        if heading is None:
            return []
        if heading.word == "variant":
            with suppress(RulebookError):
                return list(self._books_under(found, {}).values())
        # If a variant's base is missing or leads in a circle, loading the variant alone reports where.
        return [reference]

    def resolve(self, references: Sequence[Reference], is_lazy: bool = False) -> Resolution:
        if is_lazy:
            with suppress(IndexTooCoarseError):
                return RulebookReader(self._find, self._index_or_parse).resolve(references)
        return RulebookReader(self._find, self.parse).resolve(references)

    def resolve_without_last(self, resolution: Resolution) -> Resolution:
        """Resolves the same book and variants, except the last variant."""
        assert resolution.ruleset
        symbols = (resolution.ruleset.main.symbol, *resolution.ruleset.variants[:-1])
        references = [self._references[symbol.span.source.place] for symbol in symbols]
        is_lazy = resolution.is_lazy
        if is_lazy:
            # The variant may reach other books of the game with `from`.
            references += self.other_books(resolution)
        return self._keep((Resolution, *references, is_lazy), lambda: self.resolve(references, is_lazy))

    def other_books(self, resolution: Resolution) -> list[Reference]:
        """Its books apart from the roster's own, as companions for another load."""
        books = list(resolution.ruleset.books)[1:] if resolution.ruleset else []
        return [evolve(self._references[each.span.source.place], companion=True) for each in books]

    def is_used_as_library(self, loaded: LoadedFile) -> bool:
        """Whether a file in the same folder has a `use` for this one, as it would for a library."""
        place = loaded.found.source.place
        # Only a file with such a line is worth parsing.
        likely = re.compile(rf"^use\b.*{re.escape(Path(place).stem)}", re.IGNORECASE | re.MULTILINE)
        for other in self._files_beside(loaded.found):
            statements = self.parse(other.source).statements if likely.search(other.source.text) else ()
            for use in (each for each in statements if isinstance(each, tree.Use)):
                with suppress(RulebookError):
                    if self.find(other.beside(use.path.text)).source.place == place:
                        return True
        return False

    def _files_beside(self, found: FoundFile) -> Iterator[FoundFile]:
        for path in sorted(Path(found.folder).glob(f"*{SUFFIX}")) if found.folder is not None else ():
            with suppress(RulebookError):
                yield self.find(found.beside(path.name))

    def _find(self, reference: Reference) -> FoundFile:
        found = self.find(reference)
        self._references[found.source.place] = reference
        return found

    def _resolve_library(self, library: FoundFile) -> Resolution:
        given = {Reference("", _NOWHERE): _EMPTY_BOOK, _EMPTY_BOOK.beside("library"): library}
        reader = RulebookReader(lambda reference: given.get(reference) or self._find(reference), self.parse)
        return reader.resolve([Reference("", _NOWHERE)])

    def _books_under(self, variant: FoundFile, finished: dict[str, bool]) -> dict[str, Reference]:
        """The rulebooks by place. `finished` has each variant met so far, and is how a circle is noticed."""
        books: dict[str, Reference] = {}
        finished[variant.source.place] = False
        heading = self.parse(variant.source).heading
        for name in heading.bases if heading else ():
            reference = variant.beside(name.text)
            if game := find_game(reference, self.find):
                chosen = _books_to_try(game, self.parse(variant.source))
                books |= {game.files[each].source.place: game.book(each) for each in chosen}
                continue
            base = self._find(reference)
            place, base_heading = base.source.place, self._index_or_parse(base.source).heading
            if not base_heading or finished.get(place) is False or len(finished) > limits.NESTING:
                raise RulebookError([])
            if base_heading.word == "rulebook":
                books[place] = reference
            elif place not in finished:
                books |= self._books_under(base, finished)
        finished[variant.source.place] = True
        return books


def _books_to_try(game: Game, variant: tree.File) -> list[str]:
    """An imported game has too many books to load them all. So each name is tried in one that has it."""
    if not game.is_imported:
        return list(game.books)
    files = UnloadedFiles([game_file(game, variant.source)])
    names = sorted({each.text for each in tree.all_nodes(variant) if isinstance(each, tree.Name)})
    with_name = (
        [book for symbol in files.called(name) for book in game.books_using(symbol.span.source)]
        for name in names
    )
    chosen: list[str] = []
    for books in sorted(filter(None, with_name), key=len):
        chosen += books[:1] if set(chosen).isdisjoint(books) else []
    return chosen or list(game.books)[:1]
