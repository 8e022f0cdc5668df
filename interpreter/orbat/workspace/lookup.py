"""Finds the file that a name stands for: beside its user, in the standard library, or bundled."""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from attrs import frozen

from orbat.base import limits
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.base.text import did_you_mean
from orbat.formats.text import UnreadableError
from orbat.workspace.files import read_text
from orbat.workspace.imported.index import has_ids

SUFFIX = ".orbat"
# Its files are examples, so their names are not kept for good as those of the games are.
_UNLISTED_FOLDER = "cookbook"


@frozen(slots=False)
class Reference:
    """A name, and the folder to look in first. With a `fence`, no file outside that folder is read.

    With no folder, only bundled files are found. A `companion` is no variant, but a further book of the
    same game from which the roster takes forces.
    """

    name: str
    folder: str | None = ""
    fence: str | None = None
    companion: bool = False


@frozen
class Found:
    source: Source
    folder: str | None
    fence: str | None

    def beside(self, name: str) -> Reference:
        return Reference(name, self.folder, self.fence)


def package_folder(name: str) -> Path:
    return Path(str(files(f"orbat.{name}")))


def bundled() -> dict[str, Path]:
    """Every file that can be asked for by its bare name."""
    paths = sorted(package_folder("rulebooks").glob(f"*/*{SUFFIX}"))
    return {path.stem: path for path in paths if path.parent.name != _UNLISTED_FOLDER}


def find(reference: Reference) -> Found:
    name = reference.name.replace("\\", "/")
    stem = name.removesuffix(SUFFIX)
    try:
        if name.startswith("std/"):
            return _shipped(stem, _standard().get(stem), "in the standard library", _standard())
        for path in _beside(reference, name):
            if reference.fence is not None and not _inside(path, reference.fence):
                hint = "Put the file beside the roster, or name it with -r or --with."
                raise UnreadableError(
                    f"{reference.name} is outside the roster's folder, so it is not read.", hint
                )
            if os.path.isfile(path):
                return _read(path, _shown(path), reference.fence)
        books = bundled()
        return _shipped(
            stem, books.get(stem.casefold()), "here or among the bundled ones", _known(reference, books)
        )
    except UnreadableError as error:
        raise RulebookError([Problem("unreadable", error.message, hint=error.hint)]) from None


def hides_bundled(name: str) -> bool:
    try:
        bare = not Path(name).suffix
        return bare and find(Reference(name, None)).source.text != find(Reference(name)).source.text
    except RulebookError:
        return False


def _beside(reference: Reference, name: str) -> Iterator[Path]:
    if reference.folder is None or "\0" in name or not name:
        return
    if not name.endswith(SUFFIX):
        yield Path(reference.folder, name + SUFFIX)
    # A bare name is never a file without the suffix: a roster called `nippon` must not hide the book.
    if Path(name).suffix:
        yield Path(reference.folder, name)


def _inside(path: Path, fence: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(fence))


def _standard() -> dict[str, Path]:
    return {f"std/{path.stem}": path for path in sorted(package_folder("stdlib").glob(f"*{SUFFIX}"))}


def _known(reference: Reference, books: dict[str, Path]) -> dict[str, Path]:
    beside = Path(reference.folder).glob(f"*{SUFFIX}") if reference.folder is not None else ()
    return books | {path.stem: path for path in beside}


def _shipped(stem: str, path: Path | None, where: str, known: dict[str, Path]) -> Found:
    if path is None:
        hint = did_you_mean(stem, known) or "`orbat list` names the bundled rulebooks."
        raise UnreadableError(f"There is no rulebook file called {stem} {where}.", hint)
    return _read(path, stem + SUFFIX if stem.startswith("std/") else path.name, None)


def _shown(path: Path) -> str:
    """A bundled file goes by its bare name, not by where Orbat happens to be installed."""
    shipped = path.is_absolute() and path.is_relative_to(package_folder("rulebooks"))
    return path.name if shipped else os.path.normpath(path)


def _read(path: Path, name: str, fence: str | None) -> Found:
    text = read_text(path, name, limits.RULEBOOK_BYTES)
    if not text.strip():
        raise UnreadableError(f"{name} is empty.")
    place = os.path.realpath(path)
    return Found(Source(name, text, place, has_ids(place)), str(path.parent), fence)
