"""Loads a ruleset: from the cache if every file it came from is unchanged, and otherwise from the files."""

import hashlib
import os
import pickle
from collections.abc import Sequence
from contextlib import suppress

from orbat.common.problems import RulebookError
from orbat.common.spans import Source
from orbat.loading import cache
from orbat.loading.shelf import Reference, find, package_folder
from orbat.model.ruleset import Ruleset


def load_ruleset(references: Sequence[Reference]) -> Ruleset:
    """`references` are the book and then its variants. Raises `RulebookError`."""
    grammar = (package_folder("grammar") / "orbat.lark").read_bytes()
    key = repr((os.path.realpath("."), list(references), hashlib.sha256(grammar).hexdigest()))
    if (kept := cache.fetch(key)) is not None:
        asked, pickled = pickle.loads(kept)
        with suppress(RulebookError):
            if all(_identity(find(reference).source) == identity for reference, identity in asked):
                ruleset: Ruleset = pickle.loads(pickled)
                return ruleset

    from orbat.loading.reader import Reader

    reader = Reader()
    resolution = reader.resolve(references)
    if resolution.ruleset is None:
        raise RulebookError(resolution.problems)
    with suppress(RecursionError):
        asked = [(reference, _identity(source)) for reference, source in reader.asked.items()]
        cache.store(key, pickle.dumps((asked, pickle.dumps(resolution.ruleset))))
    return resolution.ruleset


def _identity(source: Source) -> tuple[str, str, bytes]:
    return source.name, source.place, hashlib.sha256(source.text.encode()).digest()
