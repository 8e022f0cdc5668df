"""Opens a zip of an event's lists, which may hold further zips."""

import re
from collections.abc import Iterator

from orbat.base import limits
from orbat.formats.archives import ByteBudget, file_names, unpack
from orbat.formats.detect import Format, format_of
from orbat.formats.text import UnreadableError

_SYSTEM_FILES = ("desktop.ini", "thumbs.db", "__macosx")
_MAX_DEPTH = 4


def why_not_a_list(path: str) -> str:
    """Why the file at this path is not a player's list, or an empty string if it may be one."""
    parts = [part for part in re.split(r"[/\\]", path.casefold()) if part != "."]
    if any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts):
        return "hidden or the system's own"
    return "rules" if path.casefold().endswith(".orbat") else ""


def is_event(data: bytes, name: str) -> bool:
    """Whether it is a zip of lists, and not a document, a `.rosz` or one zipped `.ros`."""
    if name.casefold().endswith(".rosz") or format_of(data, name) is not Format.ZIP:
        return False
    lists = [each for each in file_names(data, name) if not why_not_a_list(each)]
    return not (len(lists) == 1 and lists[0].casefold().endswith(".ros"))


def files_in(data: bytes, name: str) -> dict[str, bytes]:
    """Every file by its path in the zip, including those in inner zips. Raises `UnreadableError`."""
    files: dict[str, bytes] = {}
    copies: dict[str, int] = {}
    for path, content in _unpacked(data, name, ByteBudget(limits.EVENT_ZIP_BYTES), 1):
        # A zip may hold one name twice.
        unique = path
        while unique in files:
            copies[path] = copies.get(path, 1) + 1
            unique = f"{path} ({copies[path]})"
        files[unique] = content
        if len(files) > limits.EVENT_ZIP_FILES:
            raise UnreadableError(f"{name} holds more than the limit of {limits.EVENT_ZIP_FILES:,} files.")
    return files


def _unpacked(data: bytes, name: str, budget: ByteBudget, depth: int) -> Iterator[tuple[str, bytes]]:
    found = unpack(data, name, ("",), budget, with_hidden=True)
    for path, content in sorted(found, key=lambda each: each[0].casefold()):
        try:
            is_inner = depth < _MAX_DEPTH and not why_not_a_list(path) and is_event(content, path)
            inner = list(_unpacked(content, name, budget, depth + 1)) if is_inner else []
        except UnreadableError:
            if budget.left < 0:
                raise
            # One player's bad zip stays a file, and says what is wrong when it is checked.
            inner = []
        yield from [(f"{path}/{each}", content) for each, content in inner] or [(path, content)]
