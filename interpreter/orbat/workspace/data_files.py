"""Finds the game systems and catalogues to import in folders, zips and files."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from orbat.base import limits
from orbat.formats import archives, json_data
from orbat.formats.text import UnreadableError
from orbat.workspace.files import read_bytes

_XML_SUFFIXES = (".gst", ".cat", ".gstz", ".catz")
_SUFFIXES = (*_XML_SUFFIXES, ".json")
_MAX_ZIP_DEPTH = 3


class Download(NamedTuple):
    """A file that is only in memory."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


def find_data_files(paths: Sequence[Path | Download]) -> list[tuple[str, bytes]]:
    """The name and the unzipped content of each file."""
    budget, found = archives.ByteBudget(limits.DATA_SET_BYTES), list[tuple[str, bytes]]()
    for path in paths:
        before = len(found)
        for name, data in [path] if isinstance(path, Download) else _read(path):
            budget.spend(0 if archives.is_zip(data) else len(data), str(path))
            found += _unzip(name, data, budget, 0)
        if len(found) == before:
            hint = "That is files that end in .gst and .cat, or New Recruit's .json files."
            raise UnreadableError(f"{path} holds no BattleScribe data.", hint)
    return found


def is_game_data(file: Download) -> bool:
    """Whether it is a game system or a catalogue, or a zip that has one. Raises `UnreadableError`."""
    name = file.name.lower()
    if name.endswith(_XML_SUFFIXES):
        return True
    if not archives.is_zip(file.content):
        return name.endswith(".json") and json_data.is_game_data(file.content)
    budget = archives.ByteBudget(limits.DATA_SET_BYTES)
    return next(_unzip(file.name, file.content, budget, 0), None) is not None


def _read(path: Path) -> Iterator[tuple[str, bytes]]:
    for file in _files_in(path) if path.is_dir() else [path]:
        data = read_bytes(file, str(file), limits.DATA_SET_BYTES)
        if file == path or not _is_other_json(file.name, data):
            yield file.name, data


def _files_in(folder: Path) -> list[Path]:
    files = (each for each in folder.rglob("*") if each.suffix.lower() in _SUFFIXES and each.is_file())
    return [each for each in sorted(files) if not archives.is_hidden(str(each.relative_to(folder)))]


def _unzip(name: str, data: bytes, budget: archives.ByteBudget, depth: int) -> Iterator[tuple[str, bytes]]:
    if not archives.is_zip(data):
        yield name, data
    elif depth == _MAX_ZIP_DEPTH:
        raise UnreadableError(f"{name} is a zip inside {depth} others.", "Unpack it first.")
    else:
        # A .catz or .gstz holds a single file, whose own name does not matter.
        is_one_file = name.lower().endswith(_XML_SUFFIXES)
        for path, content in archives.unpack(data, name, ("",) if is_one_file else _SUFFIXES, budget):
            if not _is_other_json(path, content):
                inner_name = name if is_one_file else PureWindowsPath(path).name
                yield from _unzip(inner_name, content, budget, depth + 1)


def _is_other_json(name: str, data: bytes) -> bool:
    return name.lower().endswith(".json") and not json_data.is_game_data(data)
