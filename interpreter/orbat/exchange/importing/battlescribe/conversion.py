"""Runs the stages of a BattleScribe import, and adds the index by which saved rosters are read."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import frozen

from orbat.workspace.cached_load import without_collection
from orbat.workspace.imported_folders import IDS, INDEX
from orbat.workspace.lookup import SUFFIX

from .conversion_log import ConversionLog
from .plan_game import GamePlan
from .plan_layout import PlacedEntry, PlacedGroup
from .plan_modules import ModulePlan
from .read_files import find_data_files, group_into_games, parse_file
from .write_modules import ModuleWriter

# Iterates over the names of some steps, and may show a progress bar with the given title.
Progress = Callable[[Sequence[str], str], Iterable[str]]
# For each path of BattleScribe ids: the entries that it can mean, each as its name and its declarer's name.
_IdPaths = dict[str, list[list[str]]]


@frozen
class Conversion:
    """`files` holds each file's text by its path in the output folder. `books` names the playable ones."""

    files: dict[str, str]
    books: list[str]
    log: ConversionLog


@without_collection()
def convert(paths: Sequence[Path], progress: Progress = lambda names, title: names) -> Conversion:
    """Raises `UnreadableError`."""
    contents, log = find_data_files(paths), ConversionLog()
    steps = progress([name for name, _ in contents], "Reading")
    # Popping frees each file's bytes as soon as it is parsed.
    files = [parse_file(name, contents.pop(0)[1]) for name in steps]
    games = group_into_games(files, log)
    slugs, texts = {file.slug for file in files}, dict[str, str]()
    index: dict[str, Any] = {"volumes": [], "currencies": {}}
    for game in games:
        plan = GamePlan(game, ModulePlan(game, slugs), log)
        writer = ModuleWriter(plan)
        by_slug = {file.slug: file for file in game.files}
        for slug in progress(list(by_slug), "Converting"):
            writer.convert_file(by_slug[slug])
        texts |= {module.slug + SUFFIX: text for module, text in writer.texts().items()}
        texts |= {IDS.format(slug): _format_ids(ids) for slug, ids in _id_paths(plan, writer).items()}
        index["volumes"] += _volumes(plan.modules)
        index["currencies"][game.system.root.id] = plan.currencies
        log.counts["entries"] += len(plan.layout.sources)
    log.count_outcomes(files)
    texts[INDEX] = json.dumps(index, ensure_ascii=False, indent=1) + "\n"
    return Conversion(texts, [each["file"] for each in index["volumes"] if each["playable"]], log)


def _volumes(modules: ModulePlan) -> Iterator[dict[str, object]]:
    """The index's record of each game system and catalogue."""
    for file, shared in modules.shared.items():
        module = modules.playable.get(file, shared)
        yield {
            "id": file.root.id,
            "title": file.title,
            "revision": file.root.get("revision", ""),
            "game": modules.system.file.root.id,
            "file": module.slug,
            "uses": sorted(each.slug for each in module.visible if each is not module),
            "playable": module.is_rulebook,
        }


def _id_paths(plan: GamePlan, writer: ModuleWriter) -> dict[str, _IdPaths]:
    """By the slug of each module: the paths of ids by which a saved roster can name its entries."""
    found: dict[str, _IdPaths] = {module.slug: defaultdict(list) for module in plan.modules.all}
    for body in plan.layout.bodies:
        for path, member in _paths_in(body.top, ()):
            meanings = found[body.module.slug]["::".join(path)]
            if (meaning := [member.entry.name, writer.declarer_of(member.entry)]) not in meanings:
                meanings.append(meaning)
    # The model of a sized unit is no entry in Orbat, so its id has no name.
    for unit, model in plan.layout.sized_units.items():
        found[plan.modules.shared[unit.file].slug][model.id].append(["", ""])
    return found


def _paths_in(group: PlacedGroup, links: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], PlacedEntry]]:
    links = (*links, *(link.id for link in reversed(group.nodes[1:])))
    for member in group.members:
        yield (*links, *(node.id for node in reversed(member.nodes))), member
    for inner in group.groups:
        yield from _paths_in(inner, links)


def _format_ids(ids: _IdPaths) -> str:
    """JSON with one path to a line, so that a new release of the data changes few lines."""
    lines = [json.dumps({key: ids[key]}, ensure_ascii=False, separators=(",", ":")) for key in sorted(ids)]
    return "{\n" + ",\n".join(line[1:-1] for line in lines) + "\n}\n"
