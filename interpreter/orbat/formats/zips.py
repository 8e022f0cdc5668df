"""Zips within the limits: those of an event's lists, and those that office documents are."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO

from orbat.base import limits
from orbat.formats.archives import Allowance, members, names_in
from orbat.formats.formats import Format, format_of
from orbat.formats.lines import too_complex
from orbat.formats.text import UnreadableError
from orbat.workspace.lookup import SUFFIX

_SYSTEM_FILES = ("desktop.ini", "thumbs.db", "__macosx")
_DEEPEST = 4


def why_not_a_list(path: str) -> str:
    """Empty if the file's name and its folders allow it to be one."""
    parts = [part for part in re.split(r"[/\\]", path.casefold()) if part != "."]
    if any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts):
        return "hidden or the system's own"
    return "rules" if path.casefold().endswith(SUFFIX) else ""


def is_event(data: bytes, name: str) -> bool:
    """Whether it is a zip of lists, and not a document, a `.rosz` or one zipped `.ros`."""
    if name.casefold().endswith(".rosz") or format_of(data, name) is not Format.ZIP:
        return False
    lists = [each for each in names_in(data, name) if not why_not_a_list(each)]
    return not (len(lists) == 1 and lists[0].casefold().endswith(".ros"))


def files_in(data: bytes, name: str) -> dict[str, bytes]:
    """Every file by its path inside the zip, with the files of inner zips of lists. Raises `Unreadable`."""
    files: dict[str, bytes] = {}
    copies: dict[str, int] = {}
    for path, content in _unpacked(data, name, Allowance(limits.EVENT_ZIP_BYTES), 1):
        # A zip may hold one name twice.
        unique = path
        while unique in files:
            copies[path] = copies.get(path, 1) + 1
            unique = f"{path} ({copies[path]})"
        files[unique] = content
        if len(files) > limits.EVENT_ZIP_FILES:
            raise UnreadableError(f"{name} holds more than the limit of {limits.EVENT_ZIP_FILES:,} files.")
    return files


def _unpacked(data: bytes, name: str, room: Allowance, depth: int) -> Iterator[tuple[str, bytes]]:
    found = members(data, name, ("",), room, with_hidden=True)
    for path, content in sorted(found, key=lambda each: each[0].casefold()):
        try:
            is_inner = depth < _DEEPEST and not why_not_a_list(path) and is_event(content, path)
            inner = list(_unpacked(content, name, room, depth + 1)) if is_inner else []
        except UnreadableError:
            if room.left < 0:
                raise
            # One player's bad zip stays a file, and says what is wrong when it is checked.
            inner = []
        yield from [(f"{path}/{each}", content) for each, content in inner] or [(path, content)]


def repacked(data: bytes, name: str) -> BytesIO:
    """A document's zip, unpacked within the limits and stored again, because the libraries set none."""
    tags = 0
    with zipfile.ZipFile(stored := BytesIO(), "w") as archive:
        parts = members(data, name, ("",), Allowance(limits.DOCUMENT_BYTES), with_hidden=True)
        for path, content in dict(parts).items():
            tags += content.count(b"<") if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" else 0
            if tags > limits.DOCUMENT_TAGS:
                raise too_complex(name)
            archive.writestr(path, content)
    return stored
