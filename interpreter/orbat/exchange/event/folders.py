"""Finds the rosters in a folder or a zip.

Every file counts unless it is known to be something else, because a list that came in a form which
cannot be read must end up undecided, not missing.
"""

import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from attrs import define, field

from orbat.base import limits
from orbat.formats.text import UnreadableError, read_bytes
from orbat.formats.zips import files_in, is_event, why_not_a_list

_REPORT_REASON = "written by orbat check"
# How the spreadsheet and the page begin; the first also once a spreadsheet program has saved it again.
_REPORT = re.compile(
    rb'(\xef\xbb\xbf)?"?File\W+Army\W+Points\W+Limit\W+Verdict\W'
    rb'|<!doctype html>\s*<html lang="en" data-made-by="orbat check">'
)


@define
class Entries:
    """`refused` says why some of the `rosters` are not to be opened. `passed_over` has names by reason.

    `zipped` has, for each roster that is inside a zip, that zip and the roster's path in it.
    """

    rosters: list[str] = field(factory=list)
    refused: dict[str, str] = field(factory=dict)
    passed_over: dict[str, list[str]] = field(factory=dict)
    zipped: dict[str, tuple[str, str]] = field(factory=dict)
    # Only one zip is held in memory at a time.
    _unpacked: tuple[str, dict[str, bytes]] | None = None

    @property
    def files(self) -> list[str]:
        """Those on disk that the rosters are read from."""
        return list(dict.fromkeys(self.zipped.get(name, (name,))[0] for name in self.rosters))

    def add(self, name: str) -> None:
        """A file, or each list in it if it is a zip of them."""
        try:
            files = self._files_in(name) if is_zip_of_lists(name) else None
        except UnreadableError as error:
            return self.refuse(name, f"{error.message} {error.hint}".rstrip())
        if files is None:
            return self.rosters.append(name)
        before = len(self.rosters)
        for path, content in files.items():
            called = f"{name}/{path}"
            if why := why_not_a_list(path) or _REPORT_REASON * bool(_REPORT.match(content)):
                self.passed_over.setdefault(why, []).append(called)
            else:
                self.rosters.append(called)
                self.zipped[called] = name, path
        if len(self.rosters) == before:
            self.refuse(name, f"{name} holds no rosters.")

    def content(self, name: str) -> bytes | None:
        """Of a roster inside a zip, and None for any other. Raises `Unreadable`."""
        if name not in self.zipped:
            return None
        archive, path = self.zipped[name]
        if (content := self._files_in(archive).get(path)) is None:
            raise UnreadableError(f"{archive} was changed while it was being checked.")
        return content

    def _files_in(self, name: str) -> dict[str, bytes]:
        if not self._unpacked or self._unpacked[0] != name:
            self._unpacked = name, files_in(read_bytes(Path(name), name, limits.EVENT_ZIP_BYTES), name)
        return self._unpacked[1]

    def refuse(self, name: str, why: str) -> None:
        self.rosters.append(name)
        self.refused[name] = why


def gather(names: Iterable[str]) -> Entries:
    """A name that is neither a folder nor a zip of lists is always a roster."""
    entries = Entries()
    for name in names:
        if name == "-" or not os.path.isdir(name):
            entries.add(name)
            continue
        before = len(entries.rosters)
        _walk(name, entries)
        if len(entries.rosters) == before:
            entries.refuse(name, f"The folder {name} holds no rosters.")
    return entries


def is_zip_of_lists(name: str) -> bool:
    """Raises `Unreadable`. A pipe is not looked at, because it can be read only once."""
    if name == "-" or not os.path.isfile(name) or not zipfile.is_zipfile(name):
        return False
    return is_event(read_bytes(Path(name), name, limits.EVENT_ZIP_BYTES), name)


def is_report(path: str) -> bool:
    """Whether `--csv` or `--html` wrote this file."""
    try:
        with open(path, "rb") as stream:
            return bool(_REPORT.match(stream.read(100)))
    except OSError:
        return False


def _walk(top: str, entries: Entries) -> None:
    fence, waiting = os.path.realpath(top), [top]
    while waiting:
        folder = waiting.pop()
        try:
            found = sorted(os.listdir(folder), key=lambda name: (name.casefold(), name))
        except OSError as error:
            entries.refuse(folder, f"The folder {folder} cannot be read: {error.strerror}.")
            continue
        inner = []
        for name in found:
            path = name if folder == "." and name != "-" else os.path.join(folder, name)
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            if why := why_not_a_list(name + "/" * is_folder):
                entries.passed_over.setdefault(why, []).append(path)
            elif is_folder:
                inner.append(path)
            elif refusal := _refusal(path, fence):
                entries.refuse(path, refusal)
            elif is_report(path) or _is_standard_output(path):
                entries.passed_over.setdefault(_REPORT_REASON, []).append(path)
            else:
                entries.add(path)
        waiting += reversed(inner)


def _is_standard_output(path: str) -> bool:
    """As in `orbat check . > results.txt`."""
    try:
        return os.path.samestat(os.stat(path), os.fstat(1))
    except OSError:
        return False


def _refusal(path: str, fence: str) -> str:
    # An unpacked archive can hold links, and what is read may be quoted on a page that is sent back.
    if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(fence):
        return f"{path} is a link to something outside the folder. To have it checked, name it in the call."
    return "" if os.path.isfile(path) else f"{path} is not an ordinary file, so it is not read."
