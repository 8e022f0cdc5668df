"""Finds the game systems and catalogues in folders, zips and files, and groups them into games."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from orbat.base import limits
from orbat.base.text import fold
from orbat.formats import archives, xml
from orbat.formats.text import UnreadableError, decoded
from orbat.workspace.files import read_bytes

from .conversion_log import ConversionLog
from .read_nodes import DataFile, GameData

_SUFFIXES = (".gst", ".cat", ".gstz", ".catz")
_MAX_ZIP_DEPTH = 3
_MAX_SLUG_LENGTH = 60


def find_data_files(paths: Sequence[Path]) -> list[tuple[str, bytes]]:
    """The name and the unzipped content of each file."""
    budget, found = archives.ByteBudget(limits.DATA_SET_BYTES), list[tuple[str, bytes]]()
    for path in paths:
        before = len(found)
        for file in _files_in(path) if path.is_dir() else [path]:
            data = read_bytes(file, str(file), limits.DATA_SET_BYTES)
            budget.spend(0 if archives.is_zip(data) else len(data), str(path))
            found += _unzip(file.name, data, budget, 0)
        if len(found) == before:
            hint = "That is files that end in .gst and .cat."
            raise UnreadableError(f"{path} holds no BattleScribe data.", hint)
    return found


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
        is_one_file = name.lower().endswith(_SUFFIXES)
        for path, content in archives.unpack(data, name, ("",) if is_one_file else _SUFFIXES, budget):
            if not path.endswith("/"):
                inner_name = name if is_one_file else PureWindowsPath(path).name
                yield from _unzip(inner_name, content, budget, depth + 1)


def parse_file(name: str, data: bytes) -> DataFile:
    file = DataFile(name, xml.parse(decoded(data, name), name))
    if file.root.tag not in ("gameSystem", "catalogue"):
        hint = "A roster goes to `orbat check`." if file.root.tag == "roster" else ""
        raise UnreadableError(f"{name} is neither a BattleScribe game system nor a catalogue.", hint)
    if archives.leads_upwards(file.title):
        raise UnreadableError(f"{name} is called {file.title}, a name that leads outside its folder.")
    if not (version := file.root.get("battleScribeVersion", "2")).startswith("2"):
        hint = "Save it with a newer editor."
        raise UnreadableError(f"{name} is in format {version}, and Orbat reads 2.x.", hint)
    return file


def group_into_games(files: list[DataFile], log: ConversionLog) -> list[GameData]:
    files = sorted(_newest_copies(files, log), key=lambda each: (fold(each.file_name), each.root.id))
    _assign_slugs(files)
    systems = {file.root.id: file for file in files if file.root.tag == "gameSystem"}
    if not systems:
        hint = "Import the .gst file together with its catalogues."
        raise UnreadableError("The game system is missing.", hint)
    catalogues: dict[str, list[DataFile]] = {id: [] for id in systems}
    for file in (each for each in files if each.root.tag == "catalogue"):
        if (game := file.root.get("gameSystemId", "")) in systems:
            catalogues[game].append(file)
        else:
            log.broken(file.root, "its game system is not among the files")
    for id, system in systems.items():
        system.is_playable = not any(each.is_playable for each in catalogues[id])
    return [GameData(system, catalogues[id]) for id, system in systems.items()]


def _newest_copies(files: list[DataFile], log: ConversionLog) -> list[DataFile]:
    newest: dict[tuple[str, str, str], DataFile] = {}
    revisions = {file: xml.number(file.root.get("revision")) or 0 for file in files}
    for file in sorted(files, key=lambda each: (-revisions[each], each.file_name)):
        # A catalogue that began as a copy of another may still have its id, so its title counts too.
        title = file.title if file.root.tag == "catalogue" else ""
        kept = newest.setdefault((file.root.id, file.root.get("gameSystemId", ""), title), file)
        if kept is not file:
            log.broken(file.root, f"it is another copy of {kept.file_name}, and no newer")
    return list(newest.values())


def _assign_slugs(files: list[DataFile]) -> None:
    taken = set()
    for file in files:
        words = re.findall(r"[^\W_]+", fold(file.file_name.rpartition(".")[0]))
        stem = "-".join(words)[:_MAX_SLUG_LENGTH] or "book"
        file.slug, number = stem, 1
        while file.slug in taken:
            number += 1
            file.slug = f"{stem}-{number}"
        taken.add(file.slug)
