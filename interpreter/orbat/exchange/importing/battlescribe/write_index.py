"""Writes the index of an imported folder, by which saved rosters are read and written."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from orbat.workspace.imported_folders import IDS, INDEX, TREE

from .plan_game import GamePlan
from .plan_layout import PlacedEntry, PlacedGroup
from .plan_modules import ModulePlan
from .write_modules import ModuleWriter
from .write_source_tree import SourceTreeWriter

# For each path of BattleScribe ids: the entries that it can mean, each as its name and its declarer's name.
_IdPaths = dict[str, list[list[str]]]


class IndexWriter:
    """Call `add` for each game once it is converted, and then `texts`."""

    def __init__(self) -> None:
        self._volumes: list[dict[str, object]] = []
        self._currencies: dict[str, dict[str, str]] = {}
        self._texts: dict[str, str] = {}

    def add(self, plan: GamePlan, writer: ModuleWriter, trees: SourceTreeWriter) -> None:
        self._texts |= {IDS.format(slug): _format_ids(ids) for slug, ids in _id_paths(plan, writer).items()}
        self._texts |= {TREE.format(file.slug): trees.text(file, plan.categories) for file in plan.game.files}
        self._volumes += _volumes(plan.modules)
        self._currencies[plan.game.system.root.id] = plan.currencies

    @property
    def books(self) -> list[str]:
        """The slugs of the playable files."""
        return [str(each["file"]) for each in self._volumes if each["playable"]]

    def texts(self) -> dict[str, str]:
        index = {
            "volumes": self._volumes,
            "currencies": self._currencies,
        }
        return self._texts | {INDEX: json.dumps(index, ensure_ascii=False, indent=1) + "\n"}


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
    def links_to(option: PlacedEntry | PlacedGroup) -> tuple[str, ...]:
        """An option that a link adds to the group is reached without crossing that link."""
        outside_in = reversed(group.nodes[1:])
        crossed = takewhile(lambda link: link is not option.nodes[-1].parent, outside_in)
        return (*links, *(link.id for link in crossed))

    for member in group.members:
        yield (*links_to(member), *(node.id for node in reversed(member.nodes))), member
    for inner in group.groups:
        yield from _paths_in(inner, links_to(inner))


def _format_ids(ids: _IdPaths) -> str:
    """JSON with one path to a line, so that a new release of the data changes few lines."""
    lines = [json.dumps({key: ids[key]}, ensure_ascii=False, separators=(",", ":")) for key in sorted(ids)]
    return "{\n" + ",\n".join(line[1:-1] for line in lines) + "\n}\n"
