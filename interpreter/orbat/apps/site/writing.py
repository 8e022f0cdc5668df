"""Puts a site's files together, and writes them."""

import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

import jinja2
from attrs import evolve
from cattrs import unstructure

from orbat.apps.site import index, web_app
from orbat.apps.site.assets import Assets, digest_of
from orbat.apps.site.bytecode import NoBytecodeError, bytecode_of
from orbat.apps.site.compiled_books import CompiledBooks, compile_books
from orbat.apps.site.contents import Contents
from orbat.apps.site.index import SiteIndex
from orbat.apps.site.python_files import example_lists, library_notices, python_files
from orbat.apps.site.solver_files import solver_files, solver_notice
from orbat.base.progress import Progress, Step, unwatched
from orbat.workspace.game_origin import ORIGIN
from orbat.workspace.imported_folders import INDEX, TREE
from orbat.workspace.lookup import package_folder

# Some hosts do not know that a .mjs file is a script.
_RUNTIME_FILES = {
    "pyodide.js": "pyodide.mjs",
    "pyodide.asm.js": "pyodide.asm.mjs",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
}
_PAGE_FILES = ("workbench.js", "workbench.css", "worker.js", "icon.svg")
_NOTICES = "third-party-notices.txt"
_RUNTIME_NOTICE = (
    "== Pyodide ==\n\nMozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide.\n"
    "It includes Python, whose licence is at https://docs.python.org/3/license.html."
)
_EMPTY_ZIP = b"PK\5\6" + bytes(18)
# Listing the games reads these files of each.
_GAME_LISTING = (Path(INDEX).as_posix(), Path(ORIGIN).as_posix())
# A smaller file of the cache is not worth a request of its own.
_MIN_BYTES_FETCHED_ALONE = 4000


def write_site(
    contents: Contents,
    runtime: Path,
    solver: Path | None,
    out: Path,
    progress: Progress = unwatched,
    warn: Callable[[str], None] = warnings.warn,
) -> SiteIndex:
    """`runtime` and `solver` are the folders of the npm packages `pyodide` and `or-tools-wasm`.

    Files in `out` that the site does not have are left there. Raises `RulebookError` if a book does not load.
    """
    assets, built = Assets(), _read_folder(package_folder("apps.workbench") / "static")
    if solver:
        built[_NOTICES] += f"\n{solver_notice(solver)}".encode()
    compiled = compile_books(contents, progress)
    first_archives = [_add_python(assets, runtime, progress, warn), _add_rules(assets, contents, compiled)]
    site = SiteIndex(
        version="",
        title=contents.title,
        terms=contents.terms,
        page=assets.add_folder(
            "page", {name: built[name] for name in _PAGE_FILES} | web_app.icons(), "start"
        ),
        runtime=assets.add_folder("pyodide", _runtime_files(runtime), "start"),
        solver=assets.add_folder("solver", solver_files(solver), "asked") if solver else None,
        archives=assets.add_file("archives.json", _json(assets.archives).encode(), "start"),
        first_archives=first_archives,
        assets=assets.listed,
        replies=compiled.replies,
    )
    site = evolve(site, version=digest_of(_top_files(site, built)))
    for url, content in (assets.contents | _top_files(site, built)).items():
        (out / url).parent.mkdir(parents=True, exist_ok=True)
        (out / url).write_bytes(content)
    return site


def _top_files(site: SiteIndex, built: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files whose names stay the same from one version to the next."""
    templates = jinja2.Environment(loader=jinja2.PackageLoader("orbat.apps.site"), autoescape=True)
    page = templates.get_template("index.html").render(site=unstructure(site), web_app=web_app)
    notices = [built[_NOTICES].decode().rstrip(), _RUNTIME_NOTICE, *library_notices()]
    served = {"index.html": page, web_app.MANIFEST: web_app.manifest(site.title, site.page)}
    constants = f"const SITE = {_json(site)};\nconst TOP_FILES = {_json(served)};\n"
    return {name: text.encode() for name, text in served.items()} | {
        "service-worker.js": constants.encode() + built["service-worker.js"],
        _NOTICES: "\n\n".join(notices).encode() + b"\n",
    }


def _runtime_files(runtime: Path) -> dict[str, bytes]:
    """The standard library is among the archives, and no package is ever loaded, so those two are empty."""
    lock = {"info": json.loads((runtime / "pyodide-lock.json").read_bytes())["info"], "packages": {}}
    emptied = {"pyodide-lock.json": _json(lock).encode(), "python_stdlib.zip": _EMPTY_ZIP}
    return {name: (runtime / source).read_bytes() for name, source in _RUNTIME_FILES.items()} | emptied


def _add_python(assets: Assets, runtime: Path, progress: Progress, warn: Callable[[str], None]) -> str:
    """Returns the URL of the archive that Python starts with."""
    files = python_files(runtime)
    for name, group in files.asked.items():
        assets.add_archive(name, group, "asked", role=name)
    progress(Step("Compiling the interpreter"))
    try:
        compiled = bytecode_of(files.start, runtime)
    except NoBytecodeError as reason:
        warn(f"{reason}, so the site will take longer to start than it need.")
        return assets.add_archive("python", files.start, "start")
    data = {place: content for place, content in files.start.items() if not place.endswith(".py")}
    done = data.keys() | compiled.keys()
    assets.add_archive(
        "more-python", {key: each for key, each in files.start.items() if key not in done}, "start"
    )
    return assets.add_archive(
        "python", {f"{place}c": code for place, code in compiled.items()} | data, "start"
    )


def _add_rules(assets: Assets, contents: Contents, compiled: CompiledBooks) -> str:
    """Returns the URL of the archive that Python starts with.

    An imported game's text is one download, because a pack for the game depends on all of it.
    """
    places = {f"{index.FOLDER}/{path}": file for path, file in contents.files.items()}
    places |= {f"{index.GAMES}/{path}": file for path, file in contents.games.items()}
    places |= example_lists(contents.bundled)
    game_index, tree_suffix = _GAME_LISTING[0], TREE.rpartition("{}")[2]
    games = [place.removesuffix(game_index) for place in places if place.endswith(f"/{game_index}")]
    start = {index.SETTINGS: _json(compiled.settings).encode()}
    asked: dict[tuple[str, str], dict[str, bytes]] = defaultdict(dict)
    for place, file in sorted(places.items()):
        game = max((each for each in games if place.startswith(each)), key=len, default=None)
        if game is None or place in (game + name for name in _GAME_LISTING):
            start[place] = file.read_bytes()
        else:
            asked["game-tree" if place.endswith(tree_suffix) else "game", game][place] = file.read_bytes()
    for (name, game), files in asked.items():
        # Printing needs the tree, so a player who has a game is to have that offline too.
        assets.add_archive(name, files, "asked", role=f"game {game}")
    for name, content in sorted(compiled.cache.items()):
        file_in_cache = {str(PurePosixPath(index.CACHE, name)): content}
        if len(content) < _MIN_BYTES_FETCHED_ALONE:
            start |= file_in_cache
        else:
            assets.add_archive("compiled", file_in_cache, "asked", compiled.books.get(name), optional=True)
    return assets.add_archive("rules", start, "start")


def _read_folder(folder: Path) -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _json(value: object) -> str:
    return json.dumps(unstructure(value), separators=(",", ":"))
