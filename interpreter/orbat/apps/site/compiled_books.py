"""Compiles a site's books beforehand, by loading them into a cache that is then published with them."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from attrs import evolve, frozen

from orbat.apps.site import index
from orbat.apps.site.contents import Contents
from orbat.apps.site.settings import Settings
from orbat.apps.workbench.folder import BUNDLED, Folder, list_files
from orbat.apps.workbench.routes import Workbench
from orbat.base.progress import Progress
from orbat.workspace import disk_cache


@frozen
class CompiledBooks:
    """`cache` has each file of the cache by its name."""

    settings: Settings
    cache: dict[str, bytes]
    replies: dict[str, str]


def compile_books(contents: Contents, progress: Progress) -> CompiledBooks:
    with _laid_out(contents) as folder:
        listed = list_files(Folder(folder))[0]
        published = [
            evolve(each, published=True)
            for each in listed
            if each.path in contents.bundled or not each.path.startswith(BUNDLED)
        ]
        workbench = Workbench(folder, published)
        replies = {route: workbench.answer(route, b"{}")[1] for route in ("about", "files", "games")}
        replies["about"]["folder"] = index.FOLDER
        texts = {route: json.dumps(reply, separators=(",", ":")) for route, reply in replies.items()}
        return CompiledBooks(Settings(disk_cache.code_version(), published), {}, texts)


@contextmanager
def _laid_out(contents: Contents) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        folder, games = Path(scratch, "folder"), Path(scratch, "games")
        folder.mkdir()
        for top, files in ((folder, contents.files), (games, contents.games)):
            for path, file in files.items():
                (top / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, top / path)
        with patch.dict(os.environ, ORBAT_GAMES=str(games)):
            yield folder
