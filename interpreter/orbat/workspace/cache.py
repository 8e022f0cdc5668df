"""Keeps slow results in the user's own cache folder. Losing or damaging the cache changes no answer."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from orbat.base.version import VERSION
from orbat.workspace.files import replacing
from orbat.workspace.lookup import package_folder

_MAX_FILES = 4000
_MAX_BYTES = 2_000_000_000
_CHECKSUM_BYTES = 32


def fetch(key: str) -> memoryview | None:
    with suppress(OSError):
        if path := _path(key):
            stored = memoryview(path.read_bytes())
            checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, data):
                with suppress(OSError):
                    os.utime(path)  # so that the files least recently used are the first to be removed
                return data
    return None


def store(key: str, data: bytes) -> None:
    with suppress(OSError):
        if path := _path(key):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path, sync=False) as stream:
                stream.writelines([_checksum(path, data), data])
            _trim(path.parent)


def _trim(folder: Path) -> None:
    with os.scandir(folder) as entries:
        newest_first = sorted(entries, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    size = 0
    for count, entry in enumerate(newest_first, 1):
        size += entry.stat().st_size
        if count > _MAX_FILES or size > _MAX_BYTES:
            os.unlink(entry)


def _checksum(path: Path, data: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(data)
    return digest.digest()


def _path(key: str) -> Path | None:
    folder = platformdirs.user_cache_path("orbat") / "compiled"
    # What is kept is unpickled, so a relative folder, which could have come with a roster, is never used.
    if not folder.is_absolute():
        return None
    return folder / hashlib.sha256(f"{_code_version()}\0{key}".encode(errors="replace")).hexdigest()


@cache
def _code_version() -> str:
    """Changes when Python, any file of Orbat's code, or a library whose objects are pickled changes.

    A checkout can be edited under one version number. Like Python's own cache of bytecode, this goes by
    each file's size and time, since reading them all would slow every command.
    """
    paths = [str(package_folder("grammar") / "orbat.lark")]
    paths += [spec.origin for spec in map(find_spec, ("attrs", "lark")) if spec and spec.origin]
    for parent, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = [name for name in folders if name != "__pycache__"]
        paths += [f"{parent}{os.sep}{name}" for name in names if name.endswith(".py")]
    files = {path: os.stat(path) for path in sorted(paths)}
    stamps = [(path, status.st_size, status.st_mtime_ns) for path, status in files.items()]
    return hashlib.sha256(ascii((VERSION, sys.version, stamps)).encode()).hexdigest()
