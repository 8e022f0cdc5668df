"""Loads a ruleset: from the cache if files with the same content were loaded before, and otherwise afresh."""

import functools
import gc
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from orbat.base.problems import Problem, RulebookError
from orbat.model.ruleset import Ruleset
from orbat.workspace import disk_cache
from orbat.workspace.disk_cache import Inputs, Link
from orbat.workspace.lookup import Finder, Reference, find
from orbat.workspace.pickling import pickle_ruleset, unpickle_ruleset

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


@without_collection()
def load_ruleset(references: Sequence[Reference], finder: Finder = find) -> Ruleset:
    """`references` are the book and then its variants. Raises `RulebookError`."""
    finder = functools.cache(finder)
    with suppress(RulebookError):
        if ruleset := _fetch(references, finder):
            return ruleset

    # Imported here, so that a load from the cache does not wait for the parser.
    from orbat.workspace.uncached_load import RulebookReader, parse_cached

    reader = RulebookReader(finder, parse_cached)
    try:
        resolution = reader.resolve(references)
    except MemoryError:
        del reader
        gc.collect()
        problem = Problem("too-big", "This rulebook is too large for the memory at hand.")
        raise RulebookError([problem]) from None
    if resolution.ruleset is None:
        raise RulebookError(resolution.problems)
    with suppress(RecursionError):
        _store(resolution.ruleset, Inputs(finder, references), reader.inputs)
    return resolution.ruleset


def _fetch(references: Sequence[Reference], finder: Finder) -> Ruleset | None:
    """Opens each file as an uncached load would, so that its name and its guards are the caller's own."""
    for links in _link_lists(Inputs(finder, references)):
        inputs = Inputs(finder, references)
        with suppress(RulebookError):
            if inputs.follow(links) and (kept := disk_cache.fetch(f"ruleset {inputs.key()}")) is not None:
                return unpickle_ruleset(kept, inputs.sources)
    return None


def _store(ruleset: Ruleset, roots: Inputs, inputs: Inputs) -> None:
    disk_cache.store(f"ruleset {inputs.key()}", pickle_ruleset(ruleset, inputs.sources))
    links = list(inputs.links)
    others = [each for each in _link_lists(roots) if each != links]
    disk_cache.store(f"links {roots.key()}", pickle.dumps([links, *others][:_MAX_LINK_LISTS]))


def _link_lists(roots: Inputs) -> list[list[Link]]:
    """For each earlier load of these books, the further files that it opened.

    There may be several lists, since two releases of a library can each `use` different files.
    """
    kept = disk_cache.fetch(f"links {roots.key()}")
    return [] if kept is None else pickle.loads(kept)
