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
from orbat.formats.event_zips import files_in, is_event, why_not_a_list
from orbat.formats.text import UnreadableError
from orbat.workspace.files import read_bytes

# A folder that has this file is an event with terms of its own. workspace/events/ reads it.
EVENT_FILE = "event.toml"

_REPORT_REASON = "written by orbat check"
# How the CSV and the HTML report begin. The CSV may have been saved again with other quotes and delimiters.
_REPORT = re.compile(
    rb'(\xef\xbb\xbf)?"?(File|Player)\W+Army\W+Points\W+Limit\W+Verdict\W'
    rb'|<!doctype html>\s*<html lang="en" data-made-by="orbat check">'
)


@define
class RosterFiles:
    rosters: list[str] = field(factory=list)
    # Why each of some of the rosters must not be opened.
    refused: dict[str, str] = field(factory=dict)
    # The files that are no rosters, by the reason.
    passed_over: dict[str, list[str]] = field(factory=dict)
    # For a roster inside a zip: the zip, and the roster's path in it.
    zipped: dict[str, tuple[str, str]] = field(factory=dict)
    # Only one zip is held in memory at a time.
    _unpacked: tuple[str, dict[str, bytes]] | None = None

    @property
    def files(self) -> list[str]:
        """The files on disk that the rosters are read from."""
        return list(dict.fromkeys(self.zipped.get(name, (name,))[0] for name in self.rosters))

    def add(self, name: str) -> None:
        """Adds a file, or each roster in it if it is a zip of rosters."""
        try:
            files = self._files_in(name) if is_zip_of_lists(name) else None
        except UnreadableError as error:
            return self.refuse(name, error.full_message)
        if files is None:
            return self.rosters.append(name)
        before = len(self.rosters)
        for path, content in files.items():
            inner_name = f"{name}/{path}"
            if why := why_passed_over(path, content):
                self.pass_over(inner_name, why)
            else:
                self.rosters.append(inner_name)
                self.zipped[inner_name] = name, path
        if len(self.rosters) == before:
            self.refuse(name, f"{name} holds no rosters.")

    def content(self, name: str) -> bytes | None:
        """The bytes of a roster inside a zip, and None for any other. Raises `UnreadableError`."""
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

    def refuse_event(self, name: str) -> None:
        """Its earlier lists would count as players, and its own terms would be left out."""
        self.refuse(name, f"{name} is an event with terms of its own, so it has to be checked by itself.")

    def pass_over(self, name: str, why: str) -> None:
        self.passed_over.setdefault(why, []).append(name)


def find_rosters(names: Iterable[str]) -> RosterFiles:
    """A name that is neither a folder nor a zip of lists is always a roster."""
    found = RosterFiles()
    for name in names:
        if kept_event(name):
            found.refuse_event(name)
            continue
        if name == "-" or not os.path.isdir(name):
            found.add(name)
            continue
        before = len(found.rosters)
        _walk(name, found)
        if len(found.rosters) == before:
            found.refuse(name, f"The folder {name} holds no rosters.")
    return found


def why_passed_over(path: str, content: bytes) -> str:
    """Why this file is not a player's list, or an empty string if it may be one."""
    return why_not_a_list(path) or (_REPORT_REASON if _REPORT.match(content) else "")


def kept_event(name: str) -> str | None:
    """The event's folder, if the name is that of a folder with an `event.toml`, or of that file."""
    folder = (os.path.dirname(name) or ".") if os.path.basename(name) == EVENT_FILE else name
    return folder if name != "-" and os.path.isfile(os.path.join(folder, EVENT_FILE)) else None


def is_zip_of_lists(name: str) -> bool:
    """Raises `UnreadableError`. A pipe is not looked at, because it can be read only once."""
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


def _walk(top: str, found: RosterFiles) -> None:
    real_top, waiting = os.path.realpath(top), [top]
    while waiting:
        folder = waiting.pop()
        try:
            names = sorted(os.listdir(folder), key=lambda name: (name.casefold(), name))
        except OSError as error:
            found.refuse(folder, f"The folder {folder} cannot be read: {error.strerror}.")
            continue
        inner = []
        for name in names:
            path = name if folder == "." and name != "-" else os.path.join(folder, name)
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            if why := why_not_a_list(f"{name}/" if is_folder else name):
                found.pass_over(path, why)
            elif is_folder and kept_event(path):
                found.refuse_event(path)
            elif is_folder:
                inner.append(path)
            elif refusal := _refusal(path, real_top):
                found.refuse(path, refusal)
            elif is_report(path) or _is_standard_output(path):
                found.pass_over(path, _REPORT_REASON)
            else:
                found.add(path)
        waiting += reversed(inner)


def _is_standard_output(path: str) -> bool:
    """Whether the output is being written to this file, as in `orbat check . > results.txt`."""
    try:
        return os.path.samestat(os.stat(path), os.fstat(1))
    except OSError:
        return False


def _refusal(path: str, real_top: str) -> str:
    # An unpacked archive can hold links, and a report that quotes the linked file may be sent to players.
    if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(real_top):
        return f"{path} is a link to something outside the folder. To have it checked, name it in the call."
    return "" if os.path.isfile(path) else f"{path} is not an ordinary file, so it is not read."
