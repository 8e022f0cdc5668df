"""Parses and resolves a rulebook's files. Only a load that the cache cannot answer imports this."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache as once
from functools import lru_cache

import lark

from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.compiler.resolve.resolver import Resolution, resolve
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.grammar import Grammar, tables
from orbat.compiler.syntax.parser import parse
from orbat.workspace import cache
from orbat.workspace.inputs import Inputs, digest
from orbat.workspace.lookup import Found, Reference, find, package_folder
from orbat.workspace.pickling import by_key, dumps, loads

_WORTH_STORING = 4_000
_LARGE = 40_000
_LARGE_FILES_KEPT = 32


def grammar_text() -> str:
    return (package_folder("grammar") / "orbat.lark").read_text("utf-8")


@once
def grammar() -> Grammar:
    key = f"{lark.__version__}\0{grammar_text()}"
    if (kept := cache.fetch(key)) is not None:
        return Grammar(bytes(kept))
    saved = tables(grammar_text())
    cache.store(key, saved)
    return Grammar(saved)


def parse_source(source: Source) -> tree.File:
    return parse(source, grammar())


def parse_cached(source: Source) -> tree.File:
    """Also shares the tree with other processes, so it is for saved files and not for drafts."""
    return _parse_once(source, _fetch_or_parse)


def _fetch_or_parse(source: Source) -> tree.File:
    if len(source.text) < _WORTH_STORING:
        return parse_source(source)
    key = f"tree {digest(source)}"
    if (kept := cache.fetch(key)) is not None:
        file: tree.File = loads(kept, lambda _: source)
        return file
    file = parse_source(source)
    with suppress(RecursionError):
        cache.store(key, dumps(file, {Source: lambda _: by_key(None)}))
    return file


def _parse_once(source: Source, parser: Callable[[Source], tree.File] = parse_source) -> tree.File:
    """The books of an imported game share large libraries, and parsing is half of a load."""
    if len(source.text) < _LARGE:
        return parser(source)
    latest = _latest(source.name, source.place, source.imported)
    if not latest or latest[0].source.text != source.text:
        latest[:] = [parser(source)]
    return latest[0]


@lru_cache(_LARGE_FILES_KEPT)
def _latest(name: str, place: str, imported: bool) -> list[tree.File]:
    """Room for one version of the file, so that editing it does not fill the memory."""
    return []


class Reader:
    """`inputs` notes what each name led to, so that a later load can tell whether anything has changed."""

    def __init__(
        self,
        finder: Callable[[Reference], Found] = find,
        parser: Callable[[Source], tree.File] = _parse_once,
    ) -> None:
        self._parse = parser
        self._files: dict[str, tree.File] = {}
        self.inputs = Inputs(finder)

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
            self._files[source.place] = self._parse(source)
        return self._files[source.place]
