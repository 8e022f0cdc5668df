"""Loads a ruleset: from the cache if every file it came from is unchanged, and otherwise from the files."""

import gc
import hashlib
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from orbat.common.problems import Problem, RulebookError
from orbat.common.spans import Source
from orbat.loading import cache
from orbat.loading.packing import pack, unpack
from orbat.loading.shelf import Found, Reference, find, package_folder
from orbat.model.ruleset import Ruleset

Loader = Callable[[Sequence[Reference]], Ruleset]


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
    grammar = (package_folder("grammar") / "orbat.lark").read_bytes()
    key = repr((os.path.realpath("."), list(references), hashlib.sha256(grammar).hexdigest()))
    if (kept := cache.fetch(key)) is not None:
        end = 8 + int.from_bytes(kept[:8])
        asked = pickle.loads(kept[8:end])
        with suppress(RulebookError):
            if all(_identity(finder(reference).source) == identity for reference, identity in asked):
                return unpack(kept[end:])

    from orbat.loading.reader import Reader

    reader = Reader(finder)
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
        asked = [(reference, _identity(source)) for reference, source in reader.asked.items()]
        files = pickle.dumps(asked)
        cache.store(key, len(files).to_bytes(8) + files + pack(resolution.ruleset))
    return resolution.ruleset


def _identity(source: Source) -> tuple[str, str, bytes]:
    return source.name, source.place, hashlib.sha256(source.text.encode()).digest()
