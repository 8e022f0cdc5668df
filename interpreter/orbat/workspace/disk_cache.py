"""Keeps slow results in the user's own cache folder. Losing or damaging the cache changes no answer."""

import hashlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from orbat.base.spans import Source
from orbat.base.version import VERSION
from orbat.workspace.files import replacing
from orbat.workspace.lookup import Finder, FoundFile, Reference, package_folder

# One file naming another, as `use` and `of` do: the first file's position in `Inputs.sources`, and the name.
Link = tuple[int, str]

_MAX_FILES = 4000
_MAX_BYTES = 2_000_000_000
_CHECKSUM_BYTES = 32
# The layers that make what is kept. They import no others.
_COMPILING_LAYERS = ("base", "model", "compiler")
_STORING_FILES = ("cached_load.py", "uncached_load.py", "pickling.py", "disk_cache.py")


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


class Inputs:
    """The files that one load reads, whose content is its key. `sources` has each once, as it was opened."""

    def __init__(self, finder: Finder, references: Sequence[Reference] = ()) -> None:
        self._find = finder
        self._found: dict[Reference, FoundFile] = {}
        self._numbers: dict[str, int] = {}
        self._digests: list[str] = []
        self._roots: list[tuple[int, bool]] = []
        self._files: list[FoundFile] = []
        self.sources: list[Source] = []
        self.links: dict[Link, int] = {}
        for reference in references:
            self.open(reference)

    def open(self, reference: Reference) -> Source:
        """Opens a book, variant or companion that the caller names."""
        number = self._number(reference)
        self._roots.append((number, reference.companion))
        return self.sources[number]

    def open_from(self, name: str, user: Source) -> Source:
        """Opens a file that `user` names."""
        return self.sources[self._follow((self._numbers[user.place], name))]

    def follow(self, links: Sequence[Link]) -> bool:
        """Opens the files that an earlier load did. Returns False if the links do not fit these files."""
        for link in links:
            if link[0] >= len(self.sources):
                return False
            self._follow(link)
        return True

    def key(self) -> str:
        """Covers all that the resolver can learn from the open files, except their names and paths."""
        sources = self.sources
        self._digests += map(digest, sources[len(self._digests) :])
        names = [source.name for source in sources]
        # Names matter in two ways: `std/` files get no warnings, and warnings are sorted by file name.
        traits = [(each.imported, each.name.startswith("std/"), names.index(each.name)) for each in sources]
        return repr((self._roots, self.links, self._digests, traits))

    def _follow(self, link: Link) -> int:
        user, name = link
        number = self.links[link] = self._number(self._files[user].beside(name))
        return number

    def _number(self, reference: Reference) -> int:
        if reference not in self._found:
            self._found[reference] = self._find(reference)
        found = self._found[reference]
        if found.source.place not in self._numbers:
            self._numbers[found.source.place] = len(self.sources)
            self._files.append(found)
            self.sources.append(found.source)
        return self._numbers[found.source.place]


def digest(source: Source) -> str:
    return hashlib.sha256(source.text.encode(errors="surrogatepass")).hexdigest()
