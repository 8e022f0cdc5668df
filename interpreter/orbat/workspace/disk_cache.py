"""Keeps slow results in the user's own cache folder. Losing or damaging the cache changes no answer."""

import hashlib
import os
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from orbat.base.version import VERSION
from orbat.workspace.files import replacing
from orbat.workspace.lookup import package_folder

_MAX_FILES = 4000
_MAX_BYTES = 500_000_000
_CHECKSUM_BYTES = 32
# The layers that make what is kept. They import no others.
_COMPILING_LAYERS = ("base", "model", "compiler")
_STORING_FILES = ("cached_load.py", "uncached_load.py", "pickling.py", "disk_cache.py", "load_inputs.py")

_pinned: Path | None = None


def pin(home: Path) -> None:
    """Makes this process use a cache that travels with its code, as a site's does.

    So it needs no version, and another Python on another computer may fill it.
    """
    global _pinned
    _pinned = home


def fetch(key: str) -> memoryview | None:
    with suppress(OSError):
        if home := folder():
            path = home / file_name(key)
            with path.open("rb") as stream:
                if not (_pinned or _is_private(os.fstat(stream.fileno()))):
                    return None
                stored = memoryview(stream.read())
            checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, data):
                with suppress(OSError):
                    os.utime(path)  # so that the files least recently used are the first to be removed
                return data
    return None


def store(key: str, data: bytes) -> None:
    store_all({key: data})


def store_all(by_key: Mapping[str, bytes]) -> None:
    with suppress(OSError):
        if home := folder():
            for key, data in by_key.items():
                path = home / file_name(key)
                path.unlink(missing_ok=True)  # or the new file would get the old one's permissions
                with replacing(path, sync=False) as stream:
                    os.chmod(stream.name, 0o600)
                    stream.writelines([_checksum(path, data), data])
            _trim(home)


def folder() -> Path | None:
    """The cache's folder, or None if there can be none that is safe.

    What is kept is unpickled, which can run any code. So a folder is not used if anyone else could write to
    it or put another in its place, or if it is relative, and so could have come with a roster.
    """
    if _pinned:
        return _pinned
    home = platformdirs.user_cache_path("orbat") / "compiled"
    with suppress(OSError):
        if home.is_absolute():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            real = Path(os.path.realpath(home))
            above = {*home.parents, *real.parents}
            if _is_private(real.stat()) and all(_keeps_its_contents(each.stat()) for each in above):
                return real
    return None


def _is_private(status: os.stat_result) -> bool:
    # Windows has no such modes, and keeps the folder in the user's own profile.
    if sys.platform == "win32":
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _keeps_its_contents(status: os.stat_result) -> bool:
    """Whether others cannot replace what the user has in a folder. Many systems give each user a group."""
    if sys.platform == "win32":
        return True
    is_shared = status.st_mode & stat.S_IWOTH or (
        status.st_mode & stat.S_IWGRP and status.st_gid != os.getegid()
    )
    return status.st_uid in (0, os.geteuid()) and (not is_shared or bool(status.st_mode & stat.S_ISVTX))


def _trim(home: Path) -> None:
    files = []
    with os.scandir(home) as entries:
        for entry in entries:
            with suppress(OSError):  # Another process may have removed it.
                files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    total = 0
    for count, (_, size, path) in enumerate(sorted(files, reverse=True), 1):
        if count > _MAX_FILES or total + size > _MAX_BYTES:
            with suppress(OSError):
                os.unlink(path)
        else:
            total += size


def _checksum(path: Path, data: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(data)
    return digest.digest()


def file_name(key: str) -> str:
    version = "" if _pinned else _code_version()
    return hashlib.sha256(f"{version}\0{key}".encode(errors="replace")).hexdigest()


@cache
def _code_version() -> str:
    """Changes with Python, with the code that makes what is kept, and with a library whose objects are kept.

    It goes by the code's content, because a checkout can be edited under one version number.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    paths = [str(package_folder("grammar") / "orbat.lark")]
    paths += [os.path.join(package, "workspace", name) for name in _STORING_FILES]
    for layer in _COMPILING_LAYERS:
        for parent, folders, names in os.walk(os.path.join(package, layer)):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            paths += [os.path.join(parent, name) for name in sorted(names) if name.endswith(".py")]
    libraries = [os.stat(spec.origin) for spec in map(find_spec, ("attrs", "lark")) if spec and spec.origin]
    stamps = [(status.st_size, status.st_mtime_ns) for status in libraries]
    version = hashlib.sha256(ascii((VERSION, sys.version, stamps)).encode())
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            version.update(file.read() + b"\0")
    return version.hexdigest()
