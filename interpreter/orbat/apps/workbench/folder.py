"""The workbench's only storage: the rosters and rulebooks of one folder, and the bundled ones to read.

A file's path is relative to the folder, with `/`. A bundled file's starts with `bundled:`.
"""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath

from orbat.apps.workbench.replies import ListedFile
from orbat.apps.workbench.requests import RequestError, checked_text
from orbat.base import limits
from orbat.base.spans import Source
from orbat.base.text import printable
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError, decoded
from orbat.rewrite.headers import header_value
from orbat.roster.header import books_named
from orbat.workspace.files import read_bytes, replacing
from orbat.workspace.lookup import SUFFIX, bundled, package_folder
from orbat.workspace.uncached_load import parse_source

BUNDLED = "bundled:"
ROSTER = ".roster"
SAVED = (".ros", ".rosz")

_MAX_BYTES = {ROSTER: limits.ROSTER_BYTES, SUFFIX: limits.RULEBOOK_BYTES}
_MAX_BYTES |= dict.fromkeys(SAVED, limits.SAVED_ROSTER_BYTES)
# Keeps the listing quick, even if the workbench is started in a home folder.
_MAX_FOLDERS = 2000
_NOT_A_NAME = re.compile(r"(^|/)(\.|/|$)|[\\:]")
# Parsing a whole imported game for its titles would take seconds.
_HEADING = re.compile(r"^(?:rulebook|variant)\b(?:.*,[ \t]*(?:#.*)?\n)*.*", re.MULTILINE)


@cache
def shipped() -> dict[str, Path]:
    """Where each bundled rulebook and roster is, by its path in the workbench."""
    return {
        f"{BUNDLED}{prefix}{path.relative_to(top).as_posix()}": path.resolve()
        for prefix, top in (("", package_folder("rulebooks")), ("std/", package_folder("stdlib")))
        for path in sorted(top.rglob("*"))
        if path.suffix in (SUFFIX, ROSTER)
    }


def _suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


class Folder:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(os.path.realpath(root))
        self._saving = threading.Lock()

    def holds(self, place: str | Path) -> bool:
        """Whether the place is inside the folder once links are followed, and is not hidden."""
        real = Path(os.path.realpath(place))
        return real.is_relative_to(self.root) and not any(
            part.startswith(".") for part in real.relative_to(self.root).parts
        )

    def locate(self, path: str) -> Path:
        """Where a file of the folder is, or would be. Refuses a path that the workbench may not use."""
        if _NOT_A_NAME.search(path) or printable(path) != path:
            message = f"`{printable(path)}` is not the name of a file in the workbench's folder."
            raise RequestError(message, 403)
        place = self.root / path
        if not self.holds(place):
            raise RequestError(f"{path} leads outside the workbench's folder.", 403)
        if _suffix_of(path) not in _MAX_BYTES or _suffix_of(os.path.realpath(place)) != _suffix_of(path):
            raise RequestError(f"{path} is neither a roster ({ROSTER}) nor a rulebook ({SUFFIX}).", 403)
        return place

    def path_of(self, place: str | Path) -> str:
        return Path(place).relative_to(self.root).as_posix()

    def paths(self) -> Iterator[str]:
        for parent, inner, names in islice(os.walk(self.root), _MAX_FOLDERS):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            for name in sorted(names, key=str.casefold):
                path = self.path_of(Path(parent, name))
                if _suffix_of(name) in _MAX_BYTES and self._is_file(path):
                    yield path

    def read(self, path: str) -> tuple[str, str]:
        """The file's text, and its version, which is a hash of its content."""
        place = shipped().get(path) or self.locate(path)
        if not os.path.isfile(place):
            raise RequestError(f"There is no file called {path}.", 404)
        data = read_bytes(place, path, _MAX_BYTES[_suffix_of(path)])
        return (roster_text if _suffix_of(path) in SAVED else decoded)(data, path), _version(data)

    def save(self, path: str, text: str, version: str | None) -> str:
        """Returns the new version. `version` is that of the file to replace, or None for a new file."""
        place, suffix = self.locate(path), _suffix_of(path)
        if suffix in SAVED:
            raise RequestError(f"Orbat does not write BattleScribe files. End the name in {ROSTER}.", 403)
        data = checked_text(text, path, _MAX_BYTES[suffix]).encode()
        with self._saving:
            try:
                if os.path.exists(place) and not (os.path.isfile(place) and os.access(place, os.W_OK)):
                    message = f"{path} cannot be written: it is read-only, or no ordinary file."
                    raise RequestError(message, 403)
                with replacing(place) as stream:
                    stream.write(data)
                    # Checked last, to leave another program as little time as possible to save in between.
                    _ensure_unchanged(place, path, version)
            except OSError as error:
                raise RequestError(f"{path} cannot be written: {error.strerror}.") from None
        return _version(data)

    def _is_file(self, path: str) -> bool:
        try:
            return os.path.isfile(self.locate(path))
        except RequestError:
            return False


def _ensure_unchanged(place: Path, path: str, version: str | None) -> None:
    if not place.exists():
        return
    if version is None:
        raise RequestError(f"There is a file called {path} already.", 409)
    if _version(read_bytes(place, path, _MAX_BYTES[_suffix_of(path)])) != version:
        raise RequestError(f"{path} has been changed by something else since it was opened.", 409)


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def list_files(folder: Folder) -> list[ListedFile]:
    """The files that the workbench can open, each with the title and the rulebook that it names."""
    books = {path.resolve() for path in bundled().values()}
    offered = [path for path, place in shipped().items() if place in books or place.suffix != SUFFIX]
    found = []
    for path in (*folder.paths(), *offered):
        with suppress(OSError):
            status = os.stat(shipped().get(path) or folder.root / path)
            found.append(_describe(folder, path, (status.st_mtime_ns, status.st_size)))
    return found


@lru_cache(4096)
def _describe(folder: Folder, path: str, stamp: object) -> ListedFile:
    """`stamp` is there only so that a changed file is read again."""
    text = ""
    # One that cannot be read is listed all the same, and says why when it is opened.
    with suppress(UnreadableError, RequestError):
        text = "" if _suffix_of(path) in SAVED else folder.read(path)[0]
    if _suffix_of(path) != SUFFIX:
        book = books_named(text)[0]
        return ListedFile(path, "roster", header_value(text, "army"), [book] if book else [])
    line = _HEADING.search(text)
    if line and (heading := parse_source(Source(path, line[0])).heading):
        return ListedFile(path, heading.word, heading.title, [base.text for base in heading.bases])
    return ListedFile(path, "library", "", [])
