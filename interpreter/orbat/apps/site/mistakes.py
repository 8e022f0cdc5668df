"""Finds what should stop a folder from being published, before anything is downloaded or compiled."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from orbat.apps.site.published_files import is_list
from orbat.base.problems import Problem, RulebookError
from orbat.formats.roster_text import roster_text
from orbat.formats.text import UnreadableError, decoded
from orbat.workspace.author_files import FileLoader
from orbat.workspace.folder_update import digest
from orbat.workspace.imported_folders import RECORD, recorded_digests
from orbat.workspace.lookup import Reference


def ensure_rules_load(files: Iterable[Path]) -> None:
    """Loads those that were written or edited by hand. Raises `RulebookError`."""
    loader, errors = FileLoader(), dict[str, Problem]()
    for file in files:
        if not _is_as_imported(file):
            loaded = loader.load(Reference(file.name, str(file.parent)), is_lazy=True)
            # A library may name what only the book that uses it declares.
            problems = loaded.file.problems if loaded.role == "library" else loaded.problems
            errors |= {str(each): each for each in problems if each.severity == "error"}
    if errors:
        raise RulebookError(errors.values())


def _is_as_imported(file: Path) -> bool:
    return recorded_digests(file.parent / RECORD).get(file.name) == digest(file.read_bytes())


def ensure_no_local_paths(files: Mapping[str, Path], folder: Path) -> None:
    """A path gives away its owner's name, and how they keep their files. Raises `UnreadableError`."""
    places = {os.path.abspath(folder), os.path.realpath(folder), os.path.expanduser("~")}
    ways = [r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", each))) for each in places if Path(each).name]
    local_path = re.compile(rf"(?<![\w.])(?:{'|'.join(ways)})[/\\]")
    for path, file in files.items():
        text = (roster_text if is_list(path) else decoded)(file.read_bytes(), path)
        if ways and (found := local_path.search(text)):
            line = text.count("\n", 0, found.start()) + 1
            raise UnreadableError(
                f"Line {line} of {path} has a path of this computer, {found[0]}, which everyone would see.",
                "Take it out.",
            )
