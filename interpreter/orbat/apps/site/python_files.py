"""The Python that a site runs: the standard library, Orbat and the libraries that its workbench imports."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from attrs import frozen

from orbat.apps.site.index import PYTHON
from orbat.apps.workbench.folder import BUNDLED, ROSTER, shipped
from orbat.workspace.lookup import package_folder

# All are pure Python, or work without their compiled parts, so they are copied from this installation.
_LIBRARIES = (
    "attrs",
    "cattrs",
    "defusedxml",
    "et_xmlfile",
    "ftfy",
    "jinja2",
    "lark",
    "markupsafe",
    "openpyxl",
    "platformdirs",
    "tomli_w",
    "typing_extensions",
    "wcwidth",
)
_LIBRARY_SUFFIXES = (".py", ".lark")
_ORBAT_SUFFIXES = (".py", ".lark", ".orbat", ".toml")
_DATA_PACKAGES = ("grammar", "rulebooks", "stdlib")
_OTHER_FRONT_ENDS = ("apps/cli/", "apps/lsp/", "apps/server/")

# Modules that few players need are fetched when they are imported. Each group is one download.
_FETCHED_WHEN_USED = {
    "spreadsheets": re.compile(r"(openpyxl|et_xmlfile)/"),
    "seldom-used": re.compile(
        r"""(_pydatetime | _pyio | _pyrepl | argparse | bdb | cProfile | configparser | ctypes | doctest
        | email | ftplib | http | imaplib | mailbox | modulefinder | multiprocessing | optparse | pdb
        | pickletools | plistlib | poplib | profile | pstats | pydoc | smtplib | socketserver | sqlite3
        | tarfile | trace | unittest | wave | wsgiref | xmlrpc
        | wcwidth/table_grapheme_overrides/_known_\w+)[./]""",
        re.VERBOSE,
    ),
}


@frozen
class PythonFiles:
    """Each file's content, by its place in the worker. `asked` has a group for each later download."""

    start: dict[str, bytes]
    asked: dict[str, dict[str, bytes]]


def python_files(runtime: Path) -> PythonFiles:
    files = PythonFiles({}, {name: {} for name in _FETCHED_WHEN_USED})
    for path, content in sorted([*_standard_files(runtime), *_library_files(), *_orbat_files()]):
        groups = (files.asked[name] for name, modules in _FETCHED_WHEN_USED.items() if modules.match(path))
        next(groups, files.start)[f"{PYTHON}/{path}"] = content
    return files


def example_lists(offered: Iterable[str]) -> dict[str, Path]:
    """The bundled lists by place. Only those on offer go, since a clone may have its owner's among them."""
    paths = (path for path in offered if path.endswith(ROSTER))
    return {f"{PYTHON}/orbat/rulebooks/{path.removeprefix(BUNDLED)}": shipped()[path] for path in paths}


def library_notices() -> Iterator[str]:
    """The name, the version and the licence of each library."""
    for name in _LIBRARIES:
        library = metadata.distribution(name)
        licences = [each for each in library.files or () if each.name.upper().startswith("LICEN")]
        texts = [each.read_text("utf-8").strip() for each in licences] or [library.metadata["License"]]
        yield "\n\n".join([f"== {name} {library.version} ==", *texts])


def _standard_files(runtime: Path) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(runtime / "python_stdlib.zip") as archive:
        return [(each.filename, archive.read(each)) for each in archive.infolist() if not each.is_dir()]


def _library_files() -> Iterator[tuple[str, bytes]]:
    for name in _LIBRARIES:
        for file in metadata.distribution(name).files or ():
            if file.suffix in _LIBRARY_SUFFIXES and ".." not in file.parts:
                yield file.as_posix(), file.read_binary()


def _orbat_files() -> Iterator[tuple[str, bytes]]:
    # In a clone, the data is beside the package. Once installed, it is inside.
    folders = {"": package_folder("base").parent} | {
        f"{name}/": package_folder(name) for name in _DATA_PACKAGES
    }
    found = {
        prefix + path.relative_to(folder).as_posix(): path
        for prefix, folder in folders.items()
        for path in folder.rglob("*")
        if path.suffix in _ORBAT_SUFFIXES or path.parent.name == "templates"
    }
    for name, path in found.items():
        if not name.startswith(_OTHER_FRONT_ENDS) and "node_modules" not in name:
            yield f"orbat/{name}", path.read_bytes()
