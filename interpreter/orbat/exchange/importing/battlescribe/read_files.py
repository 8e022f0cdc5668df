"""Finds the game systems and catalogues in folders, zips and files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from orbat.base import limits
from orbat.base.text import fold
from orbat.exchange.importing.battlescribe.conversion_log import Tally
from orbat.exchange.importing.battlescribe.read_nodes import File, Game
from orbat.formats import archives, xml
from orbat.formats.text import UnreadableError, decoded, read_bytes

_DATA = (".gst", ".cat", ".gstz", ".catz")
_ZIPS_IN_ZIPS = 3
_LONGEST_SLUG = 60


def data_files(paths: Sequence[Path]) -> list[tuple[str, bytes]]:
    room, found = archives.Allowance(limits.DATA_SET_BYTES), list[tuple[str, bytes]]()
    for path in paths:
        files = [path]
        if path.is_dir():
            inside = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in _DATA)
            files = [
                each
                for each in inside
                if each.is_file() and not archives.is_hidden(str(each.relative_to(path)))
            ]
        before = len(found)
        for file in files:
            data = read_bytes(file, str(file), limits.DATA_SET_BYTES)
            room.spend(0 if archives.is_zip(data) else len(data), str(path))
            found += _unpacked(file.name, data, room, 0)
        if len(found) == before:
            raise UnreadableError(
                f"{path} holds no BattleScribe data.", "That is files that end in .gst and .cat."
            )
    return found


def _unpacked(name: str, data: bytes, room: archives.Allowance, depth: int) -> Iterator[tuple[str, bytes]]:
    if not archives.is_zip(data):
        yield name, data
    elif depth == _ZIPS_IN_ZIPS:
        raise UnreadableError(f"{name} is a zip inside {depth} others.", "Unpack it first.")
    else:
        is_one_file = name.lower().endswith(_DATA)
        for inner, content in archives.members(data, name, ("",) if is_one_file else _DATA, room):
            if not inner.endswith("/"):
                yield from _unpacked(
                    name if is_one_file else PureWindowsPath(inner).name, content, room, depth + 1
                )


def read(name: str, data: bytes) -> File:
    file = File(name, xml.parse(decoded(data, name), name))
    if file.root.tag not in ("gameSystem", "catalogue"):
        hint = "A roster goes to `orbat check`." if file.root.tag == "roster" else ""
        raise UnreadableError(f"{name} is neither a BattleScribe game system nor a catalogue.", hint)
    if archives.climbs(file.title):
        raise UnreadableError(f"{name} is called {file.title}, a name that leads outside its folder.")
    if not (version := file.root.get("battleScribeVersion", "2")).startswith("2"):
        raise UnreadableError(
            f"{name} is in format {version}, and Orbat reads 2.x.", "Save it with a newer editor."
        )
    return file


def games(files: list[File], tally: Tally) -> list[Game]:
    newest: dict[tuple[str, str, str], File] = {}
    for file in sorted(files, key=lambda each: (-(xml.number(each.root.get("revision")) or 0), each.source)):
        # An army that began as a copy of another may still have its id.
        key = (file.root.id, file.root.get("gameSystemId", ""), file.title * (file.root.tag == "catalogue"))
        if (kept := newest.setdefault(key, file)) is not file:
            tally.broken(file.root, f"it is another copy of {kept.source}, and no newer")
    files = sorted(newest.values(), key=lambda each: (fold(each.source), each.root.id))
    _give_slugs(files)
    systems = {file.root.id: file for file in files if file.root.tag == "gameSystem"}
    if not systems:
        raise UnreadableError(
            "The game system is missing.", "Import the .gst file together with its catalogues."
        )
    catalogues: dict[str, list[File]] = {id: [] for id in systems}
    for file in files:
        if file.root.tag == "catalogue":
            if (game := file.root.get("gameSystemId", "")) in systems:
                catalogues[game].append(file)
            else:
                tally.broken(file.root, "its game system is not among the files")
    for id, system in systems.items():
        system.is_playable = not any(each.is_playable for each in catalogues[id])
    return [Game(system, catalogues[id]) for id, system in systems.items()]


def _give_slugs(files: list[File]) -> None:
    taken = set()
    for file in files:
        stem = (
            "-".join(re.findall(r"[^\W_]+", fold(file.source.rpartition(".")[0])))[:_LONGEST_SLUG] or "book"
        )
        file.slug = next(
            slug
            for place in range(len(files))
            if (slug := f"{stem}-{place + 1}" if place else stem) not in taken
        )
        taken.add(file.slug)
