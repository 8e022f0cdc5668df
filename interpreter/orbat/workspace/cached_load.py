"""Loads a ruleset: from the cache if files with the same content were loaded before, and otherwise afresh."""

import functools
import gc
import pickle
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from orbat.base.problems import Problem, RulebookError
from orbat.model.lazy_entries import LazyEntries
from orbat.model.ruleset import Ruleset
from orbat.workspace import disk_cache
from orbat.workspace.load_inputs import Inputs, Link
from orbat.workspace.lookup import Finder, Reference, find
from orbat.workspace.pickling import FieldKey, PickledRuleset, RulesetReader, RulesetWriter

Loader = Callable[[Sequence[Reference]], Ruleset]

_MAX_LINK_LISTS = 8


@contextmanager
def without_collection() -> Iterator[None]:
    """Pauses the garbage collector. A load makes many objects and no garbage, so collecting only slows it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_ruleset(references: Sequence[Reference], finder: Finder = find) -> Ruleset:
    """Resolves all of the book and then its variants, which `references` name. Raises `RulebookError`."""
    return _Load(references, finder, is_lazy=False).ruleset()


def load_lazily(references: Sequence[Reference], finder: Finder = find) -> Ruleset:
    """Like `load_ruleset`, but a file that is as `orbat import` wrote it is resolved only as it is used.

    So using one of its entries can raise `RulebookError` too.
    """
    return _Load(references, finder, is_lazy=True).ruleset()


def cache_file_of(references: Sequence[Reference]) -> str | None:
    """The name of the cache's file that `load_lazily` would read, if there is one."""
    inputs = _Load(references, find, is_lazy=True).fetch()
    return disk_cache.file_name(_key(inputs)) if inputs else None


class _Load:
    def __init__(self, references: Sequence[Reference], finder: Finder, is_lazy: bool) -> None:
        # A field that is resolved later must come from the same text, even if a file has changed by then.
        self._references, self._finder, self._is_lazy = references, functools.cache(finder), is_lazy
        self._pickled = PickledRuleset()
        self._writer: RulesetWriter | None = None

    @without_collection()
    def ruleset(self) -> Ruleset:
        if inputs := self.fetch():
            return self._read(inputs)
        ruleset, inputs = self._resolve()
        try:
            self._writer = RulesetWriter(ruleset, inputs.sources, self._pickled)
            self._writer.write_ruleset()
        except RecursionError:
            return ruleset
        self._store(inputs)
        # What a check uses is then always what went through the cache, which keeps it for the next check.
        return self._read(inputs) if isinstance(ruleset.main.entries, LazyEntries) else ruleset

    def _roots(self) -> Inputs:
        return Inputs(self._finder, self._references, self._is_lazy)

    def _resolve(self) -> tuple[Ruleset, Inputs]:
        # Imported here, so that a load from the cache does not wait for the parser.
        from orbat.workspace.uncached_load import resolve_saved

        with suppress(MemoryError):
            resolution, inputs = resolve_saved(self._references, self._finder, self._is_lazy)
            if resolution.ruleset is None:
                raise RulebookError(resolution.problems)
            return resolution.ruleset, inputs
        gc.collect()
        raise RulebookError([Problem("too-big", "This rulebook is too large for the memory at hand.")])

    def fetch(self) -> Inputs | None:
        """Opens each file as an uncached load would, so that its name and its guards are the caller's own."""
        with suppress(RulebookError):
            for links in _link_lists(self._roots()):
                inputs = self._roots()
                with suppress(RulebookError):
                    if inputs.follow(links) and (kept := disk_cache.fetch(_key(inputs))) is not None:
                        self._pickled = pickle.loads(kept)
                        return inputs
        return None

    def _store(self, inputs: Inputs) -> None:
        roots, links = self._roots(), list(inputs.links)
        link_lists = [links, *(each for each in _link_lists(roots) if each != links)][:_MAX_LINK_LISTS]
        kept = {_key(inputs): self._pickled, f"links {roots.key()}": link_lists}
        disk_cache.store_all({key: pickle.dumps(value) for key, value in kept.items()})

    def _read(self, inputs: Inputs) -> Ruleset:
        reader = RulesetReader(self._pickled, inputs.sources, self._add_field)
        ruleset = reader.ruleset()
        if isinstance(ruleset.main.entries, LazyEntries):
            known = len(self._pickled.fields)
            weakref.finalize(
                reader, _store_new_fields, _key(inputs), self._pickled, known, disk_cache.folder()
            )
        return ruleset

    @without_collection()
    def _add_field(self, key: FieldKey) -> None:
        if self._writer is None:
            ruleset, inputs = self._resolve()
            self._writer = RulesetWriter(ruleset, inputs.sources, self._pickled)
        self._writer.write_field(key)


def _key(inputs: Inputs) -> str:
    return f"ruleset {inputs.key()}"


def _store_new_fields(key: str, pickled: PickledRuleset, known: int, folder: Path | None) -> None:
    """Runs once the ruleset is no longer used, which may be as Python exits."""
    if len(pickled.fields) > known and folder == disk_cache.folder():
        disk_cache.store(key, pickle.dumps(pickled))


def _link_lists(roots: Inputs) -> list[list[Link]]:
    """For each earlier load of these books, the further files that it opened.

    There may be several lists, since two releases of a library can each `use` different files.
    """
    kept = disk_cache.fetch(f"links {roots.key()}")
    return [] if kept is None else pickle.loads(kept)
