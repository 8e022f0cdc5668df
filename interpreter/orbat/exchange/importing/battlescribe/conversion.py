"""Runs the stages of a BattleScribe import, and adds the index by which saved rosters are read."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from attrs import frozen

from orbat.workspace.cached_load import without_collection
from orbat.workspace.data_files import Download, find_data_files
from orbat.workspace.lookup import SUFFIX

from .conversion_log import ConversionLog
from .plan_game import GamePlan
from .plan_modules import ModulePlan
from .read_files import group_into_games, parse_file
from .write_index import IndexWriter
from .write_modules import ModuleWriter
from .write_source_tree import SourceTreeWriter

# Iterates over the names of some steps, and may show a progress bar with the given title.
Progress = Callable[[Sequence[str], str], Iterable[str]]


@frozen
class Conversion:
    """`files` holds each file's text by its path in the output folder. `books` names the playable ones."""

    files: dict[str, str]
    books: list[str]
    log: ConversionLog


@without_collection()
def convert(
    paths: Sequence[Path | Download],
    progress: Progress = lambda names, title: names,
    *,
    simplifies: bool = True,
) -> Conversion:
    """Raises `UnreadableError`. Tests turn `simplifies` off, to compare the result with the plain text."""
    contents, log = find_data_files(paths), ConversionLog()
    steps = progress([name for name, _ in contents], "Reading")
    # Popping frees each file's bytes as soon as it is parsed.
    files = [parse_file(name, contents.pop(0)[1]) for name in steps]
    games = group_into_games(files, log)
    slugs, texts = {file.slug for file in files}, dict[str, str]()
    index = IndexWriter()
    for game in games:
        trees = SourceTreeWriter(game)
        plan = GamePlan(game, ModulePlan(game, slugs), log, simplifies=simplifies)
        writer = ModuleWriter(plan)
        by_slug = {file.slug: file for file in game.files}
        for slug in progress(list(by_slug), "Converting"):
            writer.convert_file(by_slug[slug])
        texts |= {module.slug + SUFFIX: text for module, text in writer.texts().items()}
        index.add(plan, writer, trees)
        log.counts["entries"] += len(plan.layout.sources)
    log.count_outcomes(files)
    return Conversion(texts | index.texts(), index.books, log)
