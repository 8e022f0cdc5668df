"""Keeps slow results in the user's own cache folder. Losing or damaging it changes no answer."""

import hashlib
import inspect
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import attrs
import platformdirs

from orbat.base.version import VERSION
from orbat.workspace.lookup import package_folder

_MOST_FILES = 4000
_MOST_BYTES = 2_000_000_000
# The packages whose code decides what a load gives.
_PACKAGES = ("base", "compiler/resolve", "compiler/syntax", "model", "workspace")


def fetch(key: str) -> memoryview | None:
    with suppress(OSError):
        if path := _path(key):
            stored = memoryview(path.read_bytes())
            seal, data = stored[:32], stored[32:]
            if seal == _seal(path, data):
                with suppress(OSError):
                    os.utime(path)  # so that the files least recently used are the first to be removed
                return data
    return None


def store(key: str, data: bytes) -> None:
    with suppress(OSError):
        if path := _path(key):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(_seal(path, data) + data)
            draft.replace(path)
            _trim(path.parent)


def _trim(folder: Path) -> None:
    with os.scandir(folder) as entries:
        newest_first = sorted(entries, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    size = 0
    for count, entry in enumerate(newest_first, 1):
        size += entry.stat().st_size
        if count > _MOST_FILES or size > _MOST_BYTES:
            os.unlink(entry)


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
    """The version, and since a checkout can be edited under one version, the content of its files."""
    root = os.path.dirname(os.path.dirname(__file__))
    paths = [
        os.path.join(root, package, name)
        for package in _PACKAGES
        for name in sorted(os.listdir(os.path.join(root, package)))
        if name.endswith(".py")
    ]
    # Asking attrs for its version would take a tenth of a whole check.
    paths += [inspect.getfile(attrs.Attribute), str(package_folder("grammar") / "orbat.lark")]
    digest = hashlib.sha256(f"{VERSION}\0{sys.version}".encode())
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            digest.update(f"\0{os.path.basename(path)}\0".encode() + file.read())
    return digest.hexdigest()
