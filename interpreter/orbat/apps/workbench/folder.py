"""The workbench's only storage: the rosters and rulebooks of one folder, and the bundled ones to read.

A file's path is relative to the folder, with `/`. A bundled file's starts with `bundled:`, and that of a
fetched game's file with `game:`. Both can only be read, like the files that a site has published.
"""

import hashlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath

from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.replies import ListedFile
from orbat.apps.workbench.requests import (
    RequestError,
    SentFile,
    checked_text,
    required,
    too_large,
    uploaded_bytes,
)
from orbat.base import limits
from orbat.base.spans import Source
from orbat.base.text import printable
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError, decoded, encoded_like, text_and_encoding
from orbat.rewrite.headers import header_value
from orbat.roster.header import books_named
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.folder import LISTS
from orbat.workspace.files import read_bytes, replacing
from orbat.workspace.headings import heading_of
from orbat.workspace.installed_games import installed_game
from orbat.workspace.lookup import SUFFIX, Reference, bundled, package_folder

BUNDLED = "bundled:"
FETCHED = "game:"
# The start of the name of each rulebook file that was kept from a shared link.
FROM_LINK = "from-link-"
ROSTER = ".roster"
SAVED = (".ros", ".rosz")

_MAX_BYTES = {ROSTER: limits.ROSTER_BYTES, SUFFIX: limits.RULEBOOK_BYTES}
_MAX_BYTES |= dict.fromkeys(SAVED, limits.SAVED_ROSTER_BYTES)
# Keeps the listing quick, even if the workbench is started in a home folder.
_MAX_FOLDERS = 2000
_NOT_A_NAME = re.compile(r"(^|/)(\.|/|$)|[\\:]")
# These are refused on every system, because a club's folder is shared between them.
_NOT_ON_WINDOWS = re.compile(r'[<>"|?*]|[ .]/|(^|/)(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *[./]', re.IGNORECASE)


@cache
def shipped() -> dict[str, Path]:
    """Where each bundled rulebook and roster is, by its path in the workbench."""
    return {
        f"{BUNDLED}{prefix}{path.relative_to(top).as_posix()}": path.resolve()
        for prefix, top in (("", package_folder("rulebooks")), ("std/", package_folder("stdlib")))
        for path in sorted(top.rglob("*"))
        if path.suffix in (SUFFIX, ROSTER)
    }


def _fetched(path: str) -> Path | None:
    name, _, file = path.removeprefix(FETCHED).partition("/")
    game = installed_game(name) if path.startswith(FETCHED) else None
    books = Path(game).glob(f"*{SUFFIX}") if game else ()
    return next((each for each in books if each.name == file), None)


def _suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


class Folder:
    """In a site, `published` lists the club's files and the bundled ones that it offers.

    An event's own site has `terms`. If it `fixes_rules`, the player's own rules play no part in a check.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        published: Sequence[ListedFile] | None = None,
        terms: FixedTerms | None = None,
    ) -> None:
        self.terms, self.fixes_rules = terms, terms is not None and terms.variants is not None
        self.is_site = published is not None
        self.published = {file.path: file for file in published or ()}
        self.root = Path(os.path.realpath(root))
        self._saving = threading.Lock()

    def ensure_is(self, expected: str | None) -> None:
        """A page can outlive its workbench, and another one may have been started at the same address."""
        if expected not in (None, str(self.root)):
            message = (
                f"The workbench now runs in {self.root}, but this page was opened for {expected}. "
                "Start it in that folder again, or reload the page to work in the new one."
            )
            raise RequestError(message, 421)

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

    def locate_to_write(self, path: str) -> Path:
        place = self.locate(path)
        self.ensure_unpublished(path)
        if not os.path.exists(place) and (found := _NOT_ON_WINDOWS.search(path)):
            part = found[0].strip("/. ")
            what = f"`{part}` in a file's name" if part else "a folder's name to end in a dot or a space"
            raise RequestError(f"Windows does not allow {what}. Choose another name.", 403)
        return place

    def ensure_unpublished(self, path: str) -> None:
        if path in self.published:
            raise RequestError(f"{path} is the club's, and cannot be changed here. Choose another name.", 403)

    def ensure_rules_are_free(self) -> None:
        if self.fixes_rules:
            raise RequestError(
                "This is an event's own page, so only the event's rules can be used here.", 403
            )

    def is_own(self, place: str) -> bool:
        """Whether a file or a draft there is the player's."""
        return self.holds(place) and self.path_of(place) not in self.published

    def reference(self, name: str) -> Reference:
        """What the name stands for in a header at the top of the folder."""
        return Reference(name, str(self.root), str(self.root))

    def place_of(self, path: str) -> str:
        return os.path.realpath(self.locate(path))

    def home_of(self, roster_path: str | None) -> str:
        """The folder in which the rulebooks that a roster names are looked for."""
        if not roster_path or roster_path.startswith(BUNDLED):
            return str(self.root)
        return os.path.realpath(self.locate(roster_path).parent)

    def path_of(self, place: str | Path) -> str:
        return Path(place).relative_to(self.root).as_posix()

    def paths(self) -> Iterator[str]:
        for parent, inner, names in islice(os.walk(self.root), _MAX_FOLDERS):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            if EVENT_FILE in names and LISTS in inner:
                # The players' lists are the event's, and must stay as they were sent.
                inner.remove(LISTS)
            for name in sorted(names, key=str.casefold):
                path = self.path_of(Path(parent, name))
                if _suffix_of(name) in _MAX_BYTES and self._is_file(path):
                    yield path

    def read(self, path: str) -> tuple[str, str]:
        """The file's text, and its version, which is a hash of its content."""
        place = shipped().get(path) or _fetched(path) or self.locate(path)
        if not os.path.isfile(place):
            raise RequestError(f"There is no file called {path}.", 404)
        data = read_bytes(place, path, _MAX_BYTES[_suffix_of(path)])
        return (roster_text if _suffix_of(path) in SAVED else decoded)(data, path), _version(data)

    def read_sent(self, file: SentFile) -> tuple[str, str | None]:
        """Like `read`, but the file may also be an upload, which has no version."""
        if file.path is not None:
            return self.read(file.path)
        return roster_text(uploaded_bytes(file), required(file.name, "name")), None

    def save(self, path: str, text: str, version: str | None) -> str:
        """Returns the new version. `version` is that of the file to replace, or None for a new file."""
        place, suffix = self.locate_to_write(path), _suffix_of(path)
        if suffix in SAVED:
            raise RequestError(f"Orbat does not write BattleScribe files. End the name in {ROSTER}.", 403)
        text = checked_text(text, path, _MAX_BYTES[suffix])
        with self._saving:
            try:
                if os.path.exists(place) and not (os.path.isfile(place) and os.access(place, os.W_OK)):
                    message = f"{path} cannot be written: it is read-only, or no ordinary file."
                    raise RequestError(message, 403)
                data = _in_form_of(place, path, text)
                if len(data) > _MAX_BYTES[suffix]:
                    raise too_large(path, _MAX_BYTES[suffix])
                place.parent.mkdir(parents=True, exist_ok=True)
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


def _in_form_of(place: Path, path: str, text: str) -> bytes:
    """The text with the encoding and the usual line ending of the file that it replaces, if there is one."""
    try:
        original = read_bytes(place, path, _MAX_BYTES[_suffix_of(path)])
        old_text, encoding = text_and_encoding(original, path)
    except UnreadableError:
        return text.encode()
    ended = text.replace("\n", "\r\n") if 2 * old_text.count("\r\n") > old_text.count("\n") else text
    data = encoded_like(original, encoding, ended)
    # An old encoding has to be guessed when the file is read, and the new text may be guessed otherwise.
    return data if decoded(data, path) == text else ended.encode()


def _ensure_unchanged(place: Path, path: str, version: str | None) -> None:
    if not place.exists():
        return
    if version is None:
        raise RequestError(f"There is a file called {path} already.", 409)
    if _version(read_bytes(place, path, _MAX_BYTES[_suffix_of(path)])) != version:
        raise RequestError(f"{path} has been changed by something else since it was opened.", 409)


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def list_files(folder: Folder) -> tuple[list[ListedFile], str]:
    """The files that the workbench can open, and a hash that changes whenever one of them does."""
    books = {path.resolve() for path in bundled().values()}
    offered = [path for path, place in shipped().items() if place in books or place.suffix != SUFFIX]
    stamps = {}
    own = [path for path in folder.paths() if path not in folder.published]
    for path in own if folder.is_site else (*own, *offered):
        with suppress(OSError):
            status = os.stat(shipped().get(path) or folder.root / path)
            stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
    files = [_describe(folder, path, stamp) for path, stamp in stamps.items()]
    return [*files, *folder.published.values()], _version(ascii(stamps).encode())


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
    heading = heading_of(Source(path, text))
    # Its sender chose the title, which may be that of the club's own rules.
    title = f"From a link: {heading.title}" if path.startswith(FROM_LINK) else heading.title
    return ListedFile(path, heading.word or "library", title, list(heading.bases))
