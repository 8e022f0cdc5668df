"""Loads a ruleset: from the cache if files with the same content were loaded before, or else from them."""

import gc
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache as once

from orbat.base.problems import Problem, RulebookError
from orbat.model.ruleset import Ruleset
from orbat.workspace import cache
from orbat.workspace.inputs import Inputs, Link
from orbat.workspace.lookup import Found, Reference, find
from orbat.workspace.packing import pack, unpack

Loader = Callable[[Sequence[Reference]], Ruleset]

_MOST_LINK_LISTS = 8


@contextmanager
def without_collection() -> Iterator[None]:
    """A load makes many objects and no garbage, and looking for some would take most of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_collection()
def load_ruleset(references: Sequence[Reference], finder: Callable[[Reference], Found] = find) -> Ruleset:
    """`references` are the book and then its variants. Raises `RulebookError`."""
    finder = once(finder)
    with suppress(RulebookError):
        if ruleset := _fetch(references, finder):
            return ruleset

    from orbat.workspace.reader import Reader, parse_cached

    reader = Reader(finder, parse_cached)
    try:
        resolution = reader.resolve(references)
    except MemoryError:
        del reader
        gc.collect()
        raise RulebookError(
            [Problem("too-big", "This rulebook is too large for the memory at hand.")]
        ) from None
    if resolution.ruleset is None:
        raise RulebookError(resolution.problems)
    with suppress(RecursionError):
        _store(resolution.ruleset, _opened(references, finder), reader.inputs)
    return resolution.ruleset


def _fetch(references: Sequence[Reference], finder: Callable[[Reference], Found]) -> Ruleset | None:
    """Every file is found as an uncached load would find it, so names and fences are the caller's own."""
    for links in _link_lists(_opened(references, finder)):
        inputs = _opened(references, finder)
        with suppress(RulebookError):
            if inputs.follow(links) and (kept := cache.fetch(f"ruleset {inputs.key()}")) is not None:
                return unpack(kept, [found.source for found in inputs.files])
    return None


def _store(ruleset: Ruleset, roots: Inputs, inputs: Inputs) -> None:
    cache.store(f"ruleset {inputs.key()}", pack(ruleset, [found.source for found in inputs.files]))
    links = list(inputs.links)
    others = [each for each in _link_lists(roots) if each != links]
    cache.store(f"links {roots.key()}", pickle.dumps([links, *others][:_MOST_LINK_LISTS]))


def _opened(references: Sequence[Reference], finder: Callable[[Reference], Found]) -> Inputs:
    inputs = Inputs(finder)
    for reference in references:
        inputs.open(reference)
    return inputs


def _link_lists(roots: Inputs) -> list[list[Link]]:
    """The links that earlier loads of these books followed. Each release of a library may have its own."""
    kept = cache.fetch(f"links {roots.key()}")
    return [] if kept is None else pickle.loads(kept)
