"""Unpacks zips in memory, up to a limit. Nothing in one is ever written to disk."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from orbat.formats.text import UnreadableError

_CLIMBS = re.compile(r"(^|[/\\])\.\.[/\\]")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
# Other methods can unpack far more than is asked for in one step.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class Allowance:
    """How much may still be unpacked, over zips inside zips too."""

    def __init__(self, max_bytes: int) -> None:
        self._most = self.left = max_bytes

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise UnreadableError(f"{name} unpacks to more than the limit of {self._most // 1_000_000} MB.")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def climbs(name: str) -> bool:
    return bool(_CLIMBS.search(name))


def names_in(data: bytes, name: str) -> list[str]:
    """Of its files. Nothing is unpacked."""
    with _opened(data, name) as archive:
        return [each for each in archive.namelist() if not each.endswith("/")]


def members(
    data: bytes, name: str, suffixes: tuple[str, ...], room: Allowance, with_hidden: bool = False
) -> Iterator[tuple[str, bytes]]:
    """The files with these suffixes, in order of name."""
    with _opened(data, name) as archive:
        wanted = []
        for member in sorted(archive.infolist(), key=lambda each: each.filename):
            path = member.filename
            if climbs(path) or _ABSOLUTE.match(path):
                raise UnreadableError(f"{name} holds {path}, a name that leads outside its folder.")
            room.spend(member.file_size, name)
            is_file = not path.endswith("/")
            if is_file and path.lower().endswith(suffixes) and (with_hidden or not is_hidden(path)):
                wanted.append(member)
        for member in wanted:
            if member.compress_type not in _METHODS or member.flag_bits & 1:
                raise UnreadableError(
                    f"{name} has a password, or is packed in an unusual way.", "Unpack it first."
                )
            with archive.open(member) as stream:
                yield member.filename, stream.read(member.file_size + 1)


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        raise UnreadableError(
            f"{name} is a zip that is cut short or damaged.", "Save or download it again."
        ) from None


def is_hidden(path: str) -> bool:
    """Such as the `._Nippon.cat` that a Mac puts beside each file."""
    return any(part.startswith((".", "__MACOSX")) and part != "." for part in re.split(r"[/\\]", path))
