"""From BattleScribe data to the text of every file that an import writes."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import frozen

from orbat.exchange.importing.battlescribe import read_files
from orbat.exchange.importing.battlescribe.conversion_log import Tally
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_modules import Part, Parts
from orbat.exchange.importing.battlescribe.plan_types import Group, Member
from orbat.exchange.importing.battlescribe.write_modules import Writer
from orbat.workspace.imported.index import IDS, INDEX
from orbat.workspace.loader import without_collection
from orbat.workspace.lookup import SUFFIX

# Goes through the names of some steps, and may show how far it has come under this title.
Watch = Callable[[Sequence[str], str], Iterable[str]]


@frozen
class Conversion:
    """`files` are by their path inside the folder, and `books` are the names of the playable ones."""

    files: dict[str, str]
    books: list[str]
    tally: Tally


@without_collection()
def convert(paths: Sequence[Path], watch: Watch = lambda names, title: names) -> Conversion:
    """Raises `Unreadable`."""
    found, tally = read_files.data_files(paths), Tally()
    steps = watch([name for name, _ in found], "Reading")
    files = [read_files.read(name, found.pop(0)[1]) for name in steps]
    games = read_files.games(files, tally)
    slugs, written = {file.slug for file in files}, dict[str, str]()
    index: dict[str, Any] = {"volumes": [], "currencies": {}}
    for game in games:
        parts = Parts(game, slugs)
        words = Vocabulary(game, parts, tally)
        writer = Writer(words)
        by_slug = {file.slug: file for file in game.files}
        for slug in watch(list(by_slug), "Converting"):
            writer.work_out(by_slug[slug])
        written |= {part.slug + SUFFIX: text for part, text in writer.texts().items()}
        written |= {IDS.format(part.slug): _lines(ids) for part, ids in _ids(words, writer).items()}
        index["volumes"] += _volumes(parts)
        index["currencies"][game.system.root.id] = words.currencies
        tally.counts["entries"] += len(words.layout.shapes)
    tally.close(files)
    written[INDEX] = json.dumps(index, ensure_ascii=False, indent=1) + "\n"
    return Conversion(written, [each["file"] for each in index["volumes"] if each["playable"]], tally)


def _volumes(parts: Parts) -> Iterator[dict[str, object]]:
    for file, shared in parts.shared.items():
        part = parts.fronts.get(file, shared)
        yield {
            "id": file.root.id,
            "title": file.title,
            "revision": file.root.get("revision", ""),
            "game": parts.system.file.root.id,
            "file": part.slug,
            "uses": sorted(each.slug for each in part.sees if each is not part),
            "playable": part.is_book,
        }


def _ids(words: Vocabulary, writer: Writer) -> dict[Part, dict[str, list[list[str]]]]:
    """For each path of ids by which a saved roster can name a pick: its entry, and where that is declared."""
    found = {part: defaultdict[str, list[list[str]]](list) for part in words.parts.all}
    for body in words.layout.bodies:
        for path, member in _paths(body.top, ()):
            called, place = found[body.part]["::".join(path)], [member.entry.name, writer.owner(member.entry)]
            called += [place] * (place not in called)
    for unit, model in words.layout.models.items():
        found[words.parts.shared[unit.file]][model.id].append(["", ""])
    return {part: dict(ids) for part, ids in found.items()}


def _paths(group: Group, links: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Member]]:
    links = (*links, *(link.id for link in reversed(group.nodes[1:])))
    for member in group.members:
        yield (*links, *(node.id for node in reversed(member.nodes))), member
    for inner in group.groups:
        yield from _paths(inner, links)


def _lines(ids: dict[str, list[list[str]]]) -> str:
    """One to a line, so that a new release changes few of them."""
    pairs = (
        json.dumps({key: ids[key]}, ensure_ascii=False, separators=(",", ":"))[1:-1] for key in sorted(ids)
    )
    return "{\n" + ",\n".join(pairs) + "\n}\n"
