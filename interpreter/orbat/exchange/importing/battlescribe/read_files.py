"""Parses game systems and catalogues, from XML or JSON, and groups them into games."""

import re

from orbat.base.advice import advice
from orbat.base.text import fold
from orbat.formats import archives, json_data, xml
from orbat.formats.text import UnreadableError, text_and_encoding

from .conversion_log import ConversionLog
from .read_nodes import DataFile, GameData
from .read_old_formats import upgrade
from .read_quirks import rewrite_quirks

_MAX_SLUG_LENGTH = 60


def parse_file(name: str, data: bytes) -> DataFile:
    text = text_and_encoding(data, name)[0]
    is_json = re.match(r"\s*[{\[]", text) or (name.lower().endswith(".json") and not re.match(r"\s*<", text))
    root = json_data.parse(text, name) if is_json else xml.parse(text, name)
    upgrade(root)
    file = DataFile(name, root)
    if file.root.tag not in ("gameSystem", "catalogue"):
        hint = (
            advice("A roster goes to `orbat check`.", "Drop a roster by itself.")
            if file.root.tag == "roster"
            else ""
        )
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
        hint = "Import the .gst file, or the .json that stands for it, together with its catalogues."
        raise UnreadableError("The game system is missing.", hint)
    catalogues: dict[str, list[DataFile]] = {id: [] for id in systems}
    for file in (each for each in files if each.root.tag == "catalogue"):
        if (game := file.root.get("gameSystemId", "")) in systems:
            catalogues[game].append(file)
        else:
            log.broken(file.root, "its game system is not among the files")
    for id, system in systems.items():
        system.is_playable = not any(each.is_playable for each in catalogues[id])
    games = [GameData(system, catalogues[id]) for id, system in systems.items()]
    for file in files:
        rewrite_quirks(file)
    return games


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
