"""Unpacks zips in memory, up to a limit. Nothing in one is ever written to disk."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from orbat.base import limits
from orbat.formats.text import UnreadableError, too_complex

_UPWARDS = re.compile(r"(^|[/\\])\.\.[/\\]")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
# Other methods can unpack far more than is asked for in one step.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class ByteBudget:
    """How many more bytes may be unpacked. Zips inside a zip share one budget."""

    def __init__(self, max_bytes: int) -> None:
        self._maximum = self.left = max_bytes

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise UnreadableError(
                f"{name} unpacks to more than the limit of {self._maximum // 1_000_000} MB."
            )


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def leads_upwards(name: str) -> bool:
    return bool(_UPWARDS.search(name))


def file_names(data: bytes, name: str) -> list[str]:
    """The paths of the files in a zip. Nothing is unpacked."""
    with _opened(data, name) as archive:
        return [each for each in archive.namelist() if not each.endswith("/")]


def unpack(
    data: bytes, name: str, suffixes: tuple[str, ...], budget: ByteBudget, with_hidden: bool = False
) -> Iterator[tuple[str, bytes]]:
    """Yields the path and content of each file that has one of these suffixes, in order of path."""
    with _opened(data, name) as archive:
        wanted = []
        for member in sorted(archive.infolist(), key=lambda each: each.filename):
            path = member.filename
            if leads_upwards(path) or _ABSOLUTE.match(path):
                raise UnreadableError(f"{name} holds {path}, a name that leads outside its folder.")
            budget.spend(member.file_size, name)
            is_file = not path.endswith("/")
            if is_file and path.lower().endswith(suffixes) and (with_hidden or not is_hidden(path)):
                wanted.append(member)
        for member in wanted:
            if member.compress_type not in _METHODS or member.flag_bits & 1:
                hint = "Unpack it first."
                raise UnreadableError(f"{name} has a password, or is packed in an unusual way.", hint)
            with archive.open(member) as stream:
                yield member.filename, stream.read(member.file_size + 1)


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        hint = "Save or download it again."
        raise UnreadableError(f"{name} is a zip that is cut short or damaged.", hint) from None


def is_hidden(path: str) -> bool:
    """Whether the file or a folder above it is hidden, like the `._Army.cat` that a Mac adds to a zip."""
    return any(part.startswith((".", "__MACOSX")) and part != "." for part in re.split(r"[/\\]", path))


def repacked(data: bytes, name: str) -> BytesIO:
    """Unpacks a .docx or .odt within the limits and zips it again, as their libraries set no limits."""
    tags = 0
    with zipfile.ZipFile(stored := BytesIO(), "w") as archive:
        parts = unpack(data, name, ("",), ByteBudget(limits.DOCUMENT_BYTES), with_hidden=True)
        for path, content in dict(parts).items():
            if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                tags += content.count(b"<")
            if tags > limits.DOCUMENT_TAGS:
                raise too_complex(name)
            archive.writestr(path, content)
    return stored
