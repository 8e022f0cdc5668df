"""Reads, parses and resolves a rulebook's files, when the cache does not have the result."""

import functools
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.compiler.resolve.expressions.defines import IndexTooCoarseError
from orbat.compiler.resolve.resolver import Resolution, resolve
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.file_index import FileIndex, index_of
from orbat.compiler.syntax.game_file import GameFile
from orbat.compiler.syntax.grammar import Grammar, parse_tables
from orbat.compiler.syntax.indexed_file import parse_indexed
from orbat.compiler.syntax.keywords import GRAMMAR_TEXT
from orbat.compiler.syntax.parser import parse
from orbat.workspace import disk_cache
from orbat.workspace.games import Game
from orbat.workspace.load_inputs import Inputs, digest, is_as_imported
from orbat.workspace.lookup import Finder, Reference, find
from orbat.workspace.pickling import pickle_tree, unpickle_tree

# A smaller file's tree is not worth storing on disk, or keeping in memory.
_MIN_CHARACTERS_STORED = 4_000
_MIN_CHARACTERS_KEPT = 40_000
_TREES_KEPT = 32


@functools.cache
def grammar() -> Grammar:
    if (kept := disk_cache.fetch("grammar")) is not None:
        return Grammar(bytes(kept))
    saved = parse_tables(GRAMMAR_TEXT)
    disk_cache.store("grammar", saved)
    return Grammar(saved)


def parse_source(source: Source) -> tree.File:
    return parse(source, grammar())


def parse_cached(source: Source) -> tree.File:
    """Also stores the tree on disk for other processes. Use it for saved files, not for drafts."""
    return _parse_once(source, _fetch_or_parse)


def _fetch_or_parse(source: Source) -> tree.File:
    if len(source.text) < _MIN_CHARACTERS_STORED:
        return parse_source(source)
    key = f"tree {digest(source)}"
    if (kept := disk_cache.fetch(key)) is not None:
        file: tree.File = unpickle_tree(kept, source)
        return file
    file = parse_source(source)
    with suppress(RecursionError):
        disk_cache.store(key, pickle_tree(file))
    return file


def _parse_once(source: Source, parser: Callable[[Source], tree.File] = parse_source) -> tree.File:
    """Reuses a large file's tree, since the books of an imported game share large libraries."""
    if len(source.text) < _MIN_CHARACTERS_KEPT:
        return parser(source)
    latest = _latest_tree(source.name, source.place, source.imported)
    if not latest or latest[0].source.text != source.text:
        latest[:] = [parser(source)]
    return latest[0]


@functools.lru_cache(_TREES_KEPT)
def _latest_tree(name: str, place: str, imported: bool) -> list[tree.File]:
    """A list that holds at most one tree of this file, so that editing it does not fill the memory."""
    return []


class RulebookReader:
    """`inputs` records the files that were read, which the cache needs for its key."""

    def __init__(
        self,
        finder: Finder = find,
        parser: Callable[[Source], tree.File] = _parse_once,
        is_lazy: bool = False,
    ) -> None:
        self._parse = parser
        self._files: dict[str, tree.File] = {}
        self.inputs = Inputs(finder, (), is_lazy)

    def resolve(self, references: Sequence[Reference]) -> Resolution:
        files, companions, missing = list[tree.File](), list[tree.File](), list[Problem]()
        for reference in references:
            try:
                file = self._parsed(self.inputs.open(reference))
                (companions if reference.companion else files).append(file)
            except RulebookError as error:
                missing += error.diagnostics
        if missing:
            return Resolution(None, tuple(missing), {})
        return resolve(files, lambda name, user: self._parsed(self.inputs.open_from(name, user)), companions)

    def _parsed(self, source: Source) -> tree.File:
        if source.place not in self._files:
            game = self.inputs.games.get(source.place)
            self._files[source.place] = game_file(game, source) if game else self._parse(source)
        return self._files[source.place]


def game_file(game: Game, source: Source) -> GameFile:
    return GameFile(source, (), (), game.sources, _read_for_names, game.books_using)


def _read_for_names(source: Source) -> tree.File:
    return indexed(source) or parse_source(source)


def indexed(source: Source) -> tree.File | None:
    """The file with its blocks left unparsed. None unless it is as `orbat import` wrote it."""
    index = _fetch_or_index(source) if is_as_imported(source) else None
    return None if index is None else parse_indexed(source, index, grammar())


def resolve_saved(
    references: Sequence[Reference], finder: Finder, is_lazy: bool
) -> tuple[Resolution, Inputs]:
    """Resolves saved files with the help of the cache. If `is_lazy`, it indexes those that it may."""

    def index_or_parse(source: Source) -> tree.File:
        return (indexed(source) if is_lazy else None) or parse_cached(source)

    reader = RulebookReader(finder, index_or_parse, is_lazy)
    with suppress(IndexTooCoarseError):
        return reader.resolve(references), reader.inputs
    reader = RulebookReader(finder, parse_cached, is_lazy)
    return reader.resolve(references), reader.inputs


def prepare(texts: Iterable[str]) -> None:
    """Leaves in the cache what the first check needs of these imported files, wherever they are by then."""
    grammar()
    disk_cache.store_all({_index_key(Source("", text)): pickle.dumps(index_of(text)) for text in texts})


def _fetch_or_index(source: Source) -> FileIndex | None:
    index: FileIndex | None
    if (kept := disk_cache.fetch(_index_key(source))) is not None:
        index = pickle.loads(kept)
    else:
        index = index_of(source.text)
        disk_cache.store(_index_key(source), pickle.dumps(index))
    return index


def _index_key(source: Source) -> str:
    return f"index {digest(source)}"
