"""Finds the rosters in a folder.

Every file counts unless it is known to be something else, because a list that came in a form which
cannot be read must end up undecided, not missing.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from attrs import define, field

from orbat.loading.shelf import SUFFIX

_SYSTEM_FILES = ("desktop.ini", "thumbs.db", "__macosx")
# How the spreadsheet and the page begin; the first also once a spreadsheet program has saved it again.
_REPORT = re.compile(
    rb'(\xef\xbb\xbf)?"?File\W+Army\W+Points\W+Limit\W+Verdict\W'
    rb'|<!doctype html>\s*<html lang="en" data-made-by="orbat check">'
)


@define
class Entries:
    """`refused` says why some of the `rosters` are not to be opened. `passed_over` has names by reason."""

    rosters: list[str] = field(factory=list)
    refused: dict[str, str] = field(factory=dict)
    passed_over: dict[str, list[str]] = field(factory=dict)

    def refuse(self, name: str, why: str) -> None:
        self.rosters.append(name)
        self.refused[name] = why


def gather(names: Iterable[str]) -> Entries:
    """A name that is no folder is always a roster."""
    entries = Entries()
    for name in names:
        if name == "-" or not os.path.isdir(name):
            entries.rosters.append(name)
            continue
        before = len(entries.rosters)
        _walk(name, entries)
        if len(entries.rosters) == before:
            entries.refuse(name, f"The folder {name} holds no rosters.")
    return entries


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
            if name.startswith((".", "~$")) or name.casefold() in _SYSTEM_FILES:
                entries.passed_over.setdefault("hidden or the system's own", []).append(path)
            elif os.path.isdir(path) and not os.path.islink(path):
                inner.append(path)
            elif name.casefold().endswith(SUFFIX):
                entries.passed_over.setdefault("rules", []).append(path)
            elif refusal := _refusal(path, fence):
                entries.refuse(path, refusal)
            elif is_report(path) or _is_standard_output(path):
                entries.passed_over.setdefault("written by orbat check", []).append(path)
            else:
                entries.rosters.append(path)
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
