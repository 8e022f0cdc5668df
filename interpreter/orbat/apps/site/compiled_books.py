"""Compiles a site's books beforehand, by loading them into a cache that is then published with them.

The work is done in other processes, which see the files as the site's worker will.
"""

import gc
import json
import multiprocessing
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve, frozen

from orbat.apps.site import index
from orbat.apps.site.contents import Contents
from orbat.apps.site.settings import Settings
from orbat.apps.workbench.folder import BUNDLED, Folder, list_files
from orbat.apps.workbench.replies import ListedFile
from orbat.apps.workbench.routes import Workbench
from orbat.base.progress import Progress, Step
from orbat.model.lazy_entries import LazyEntries
from orbat.workspace import disk_cache, lookup
from orbat.workspace.cached_load import cache_file_of, load_lazily
from orbat.workspace.games import books_of, find_game
from orbat.workspace.installed_games import installed_names
from orbat.workspace.lookup import Reference, References
from orbat.workspace.named_rules import covered_by
from orbat.workspace.uncached_load import grammar

_MAX_PROCESSES = 8


@frozen
class CompiledBooks:
    """`cache` has each file of the cache by its name. `books` says which book and variant a file is of."""

    settings: Settings
    cache: dict[str, bytes]
    books: dict[str, str]
    replies: dict[str, str]


def compile_books(contents: Contents, progress: Progress) -> CompiledBooks:
    """Compiles each book alone, and under each variant that is for it. Raises `RulebookError`."""
    with TemporaryDirectory() as scratch:
        folder, games, cache = (Path(scratch, name).resolve() for name in ("folder", "games", "cache"))
        for top, files in ((folder, contents.files), (games, contents.games), (cache, {})):
            top.mkdir()
            for path, file in files.items():
                (top / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, top / path)
        processes, context = min(os.cpu_count() or 1, _MAX_PROCESSES), multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(processes, context, partial(_use_only, folder, games, cache)) as pool:
            published, replies, loads = pool.submit(_survey, folder, contents.bundled).result()
            if (terms := contents.terms) and terms.books:
                # An event's own site never loads a book under any other rules.
                loads = [tuple(map(Reference, (book, *(terms.variants or ())))) for book in terms.books]
            books = {}
            for done, (load, name) in enumerate(zip(loads, pool.map(_compile, loads), strict=True), 1):
                if name:
                    books[name] = " + ".join(_name_of(reference, games) for reference in load)
                progress(Step("Compiling the books", done, len(loads)))
        compiled = {path.name: path.read_bytes() for path in cache.iterdir()}
    return CompiledBooks(Settings(published, contents.terms), compiled, books, replies)


def _use_only(folder: Path, games: Path, cache: Path) -> None:
    # An error then names a file by its path in the club's folder, and not by that of this copy.
    os.chdir(folder)
    os.environ["ORBAT_GAMES"] = str(games)
    disk_cache.pin(cache)


def _survey(
    folder: Path, bundled: tuple[str, ...]
) -> tuple[list[ListedFile], dict[str, str], list[References]]:
    """The published files, the replies to a first visit, and what there is to compile."""
    # Once here, and not in each process.
    grammar()
    listed = list_files(Folder(folder))[0]
    offered = (each for each in listed if each.path in bundled or not each.path.startswith(BUNDLED))
    published = [evolve(each, published=True) for each in offered]
    workbench = Workbench(folder, published)
    replies = {route: workbench.answer(route, b"{}")[1] for route in ("about", "files", "games")}
    replies["about"]["folder"] = index.FOLDER
    texts = {route: json.dumps(reply, separators=(",", ":")) for route, reply in replies.items()}
    return published, texts, list(_loads(published))


def _loads(published: list[ListedFile]) -> Iterator[References]:
    for name in installed_names():
        if game := find_game(Reference(name, None)):
            yield from ((book,) for book in books_of(game))
    for file in published:
        path = Path(file.path.removeprefix(BUNDLED))
        is_bundled = file.path.startswith(BUNDLED)
        reference = Reference(path.name, None if is_bundled else str(path.parent))
        if file.kind == "rulebook":
            yield (reference,)
        elif file.kind == "variant":
            for covered in covered_by([reference], lookup.find):
                yield from ((book, reference) for book in books_of(covered))


def _name_of(reference: Reference, games: Path) -> str:
    """The same whenever and wherever the site is written."""
    place = Path(reference.folder or "", reference.name)
    return (place.relative_to(games) if place.is_relative_to(games) else place).as_posix()


def _compile(references: References) -> str | None:
    """Returns the name of the cache's file."""
    _resolve_all(references)
    # What was resolved lazily is stored when the ruleset is let go.
    gc.collect()
    return cache_file_of(references)


def _resolve_all(references: References) -> None:
    for book in load_lazily(references).books.values():
        if isinstance(book.entries, LazyEntries):
            book.entries.resolve_all()
