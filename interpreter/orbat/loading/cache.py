"""Keeps slow results in the user's own cache folder. Losing or damaging it changes no answer."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import attrs
import platformdirs

from orbat.common.version import VERSION

_MOST_FILES = 200


def fetch(key: str) -> memoryview | None:
    with suppress(OSError):
        if path := _path(key):
            stored = memoryview(path.read_bytes())
            seal, data = stored[:32], stored[32:]
            return data if seal == _seal(path, data) else None
    return None


def store(key: str, data: bytes) -> None:
    with suppress(OSError):
        if path := _path(key):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(_seal(path, data) + data)
            draft.replace(path)
            for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_MOST_FILES]:
                old.unlink()


def _seal(path: Path, data: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(data)
    return digest.digest()


def _path(key: str) -> Path | None:
    folder = platformdirs.user_cache_path("orbat") / "compiled"
    # What is kept is unpickled, so a relative folder, which could have come with a roster, is never used.
    if not folder.is_absolute():
        return None
    return folder / hashlib.sha256(f"{_program()}\0{key}".encode(errors="replace")).hexdigest()


@cache
def _program() -> str:
    """The version, and since a checkout can be edited under one version, the state of its files."""
    files = [
        (entry.path, entry.stat().st_mtime_ns, entry.stat().st_size)
        for folder in sorted(Path(__file__).parents[1].iterdir())
        if folder.name in ("common", "loading", "model", "resolve", "syntax")
        for entry in os.scandir(folder)
        if entry.name.endswith(".py")
    ]
    # Asking attrs for its version would take a tenth of a whole check.
    return repr((VERSION, sys.version, os.stat(attrs.__file__).st_mtime_ns, sorted(files)))
