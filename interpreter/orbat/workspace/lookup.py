"""Finds the file that a name stands for: in a folder, the standard library, a bundled book or a game."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from attrs import frozen

from orbat.base import limits
from orbat.base.advice import advice
from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.base.text import fold, listed
from orbat.formats.text import UnreadableError
from orbat.model.symbols import Symbol
from orbat.workspace.files import read_text
from orbat.workspace.folder_update import finish_update
from orbat.workspace.headings import heading_of
from orbat.workspace.imported_folders import has_ids, is_imported_folder
from orbat.workspace.installed_games import installed_game, installed_name, installed_names, plain_name

SUFFIX = ".orbat"
# Its files are examples and may be renamed, so they cannot be asked for by a bare name.
_UNLISTED_FOLDER = "cookbook"
_DATA_SUFFIXES = (".zip", ".bsr", ".gst", ".gstz", ".cat", ".catz", ".json", ".xlsx", ".csv")


@frozen(slots=False)
class Reference:
    """A rulebook file's name, and the folder to look in first. Bundled files and installed games come next.

    Apart from those, no file outside `confined_to` is read, by this name or by a `use` that follows from it.
    A `companion` is a further book of the same game, from which the roster takes forces.
    """

    name: str
    folder: str | None = ""
    confined_to: str | None = None
    companion: bool = False


@frozen
class FoundFile:
    source: Source
    folder: str | None
    confined_to: str | None

    def beside(self, name: str) -> Reference:
        """What the name refers to when it is written in this file."""
        return Reference(name, self.folder, self.confined_to)


# A rulebook, and then the variants to lay over it.
References = tuple[Reference, ...]
Finder = Callable[[Reference], FoundFile]


def package_folder(name: str) -> Path:
    return Path(import_module(f"orbat.{name}").__path__[0])


@cache
def bundled() -> dict[str, Path]:
    """Every file that can be asked for by its bare name."""
    paths = sorted(package_folder("rulebooks").glob(f"*/*{SUFFIX}"))
    return {path.stem: path for path in paths if path.parent.name != _UNLISTED_FOLDER}


def find(reference: Reference) -> FoundFile:
    """Reads the file. Raises `RulebookError`."""
    stem = reference.name.replace("\\", "/").removesuffix(SUFFIX)
    try:
        if stem.startswith("std/"):
            return _find_standard(stem)
        for path in candidate_paths(reference):
            if not may_read(reference, path):
                raise UnreadableError(
                    f"{reference.name} is outside the roster's folder, so it is not read.",
                    advice(
                        "Put the file beside the roster, or name it with -r or --with.",
                        "Put the file beside the roster.",
                    ),
                )
            finish_update(str(path.parent))
            if os.path.isfile(path):
                _refuse_data(path, reference.name)
                return _read(path, _display_name(path), reference.confined_to)
        if game_folder(reference):
            raise UnreadableError(
                f"{stem} is a whole game, and one of its rulebooks is needed here.",
                advice(f"Write {stem}/BOOK. `orbat show {stem}` lists them.", "Choose one."),
            )
        if folder := installed_folder(reference):
            return _find_installed(stem, folder)
        if stem.casefold() not in bundled() and (book := _only_book_in_folder(stem, reference)):
            return book
        return _find_bundled(stem, reference.folder)
    except UnreadableError as error:
        problem = Problem("unreadable", error.message, hint=error.hint, at_fault=stem)
        raise RulebookError([problem]) from None


def game_folder(reference: Reference) -> str | None:
    """The imported folder, if the name stands for a whole game. A roster may name only an installed one."""
    if reference.folder is not None and reference.confined_to is None and reference.name:
        folder = os.path.join(reference.folder, reference.name)
        if is_imported_folder(folder):
            return folder
    return None if _game_and_book(reference.name)[1] else installed_folder(reference)


def installed_folder(reference: Reference) -> str | None:
    """The installed game that `GAME` or `GAME/BOOK` leads to. Anything nearer with that name hides it."""
    game, book = _game_and_book(reference.name)
    if (not book and game.casefold() in bundled()) or any(map(os.path.isfile, candidate_paths(reference))):
        return None
    # Two releases of a game must never be mixed, so a nearer one hides even the books that it lacks.
    if reference.folder is not None and is_imported_folder(os.path.join(reference.folder, game)):
        return None
    return installed_game(game)


def _game_and_book(name: str) -> tuple[str, str]:
    game, _, book = name.replace("\\", "/").removesuffix(SUFFIX).partition("/")
    return game, book


def candidate_paths(reference: Reference) -> Iterator[Path]:
    """Where in the reference's folder the file could be, in the order in which to look."""
    name = reference.name.replace("\\", "/")
    if reference.folder is None or not name or "\0" in name or name.startswith("std/"):
        return
    if not name.endswith(SUFFIX):
        yield Path(reference.folder, name + SUFFIX)
    # A bare name is never a file without the suffix: a roster called `nippon` must not hide the book.
    if Path(name).suffix:
        yield Path(reference.folder, name)


def may_read(reference: Reference, path: Path) -> bool:
    if reference.confined_to is None:
        return True
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(reference.confined_to))


def unreadable_rulebook(message: str, hint: str = "") -> RulebookError:
    return RulebookError([Problem("unreadable", message, hint=hint)])


def _find_standard(stem: str) -> FoundFile:
    paths = {f"std/{path.stem}": path for path in sorted(package_folder("stdlib").glob(f"*{SUFFIX}"))}
    if stem not in paths:
        raise _not_found(stem, "in the standard library", list(paths))
    return _read(paths[stem], stem + SUFFIX, None)


def _refuse_data(path: Path, name: str) -> None:
    if path.suffix.lower() in _DATA_SUFFIXES:
        game = plain_name(path.stem)
        raise UnreadableError(
            f"{name} is not a rulebook. If it is a game's data, it has to be imported first.",
            advice(
                f'Run `orbat import "{name}" -o {game}`, and use what that writes.', "Drop it on the page."
            ),
        )


def _find_installed(stem: str, folder: str) -> FoundFile:
    game, book = os.path.basename(folder), plain_name(_game_and_book(stem)[1])
    paths = {plain_name(path.stem): path for path in sorted(Path(folder).glob(f"*{SUFFIX}"))}
    if book in paths:
        return _read(paths[book], _display_name(paths[book]), folder)
    hint = advice(f"`orbat show {game}` lists its rulebooks.", "Choose another.")
    problem = Problem("unreadable", f"{game} has no rulebook called {book}.", hint=hint, at_fault=stem)
    known = [name for name in paths if book in name] or paths
    raise RulebookError([problem.with_suggestion(stem, [f"{game}/{name}" for name in known])])


def _only_book_in_folder(name: str, reference: Reference) -> FoundFile | None:
    """A folder stands for its one rulebook, as the folder that the import of a spreadsheet wrote does."""
    if reference.folder is None or not name or not os.path.isdir(os.path.join(reference.folder, name)):
        return None
    paths = sorted(Path(reference.folder, name).glob(f"*{SUFFIX}"))
    readable = (path for path in paths if may_read(reference, path))
    files = {path.stem: _read(path, _display_name(path), reference.confined_to) for path in readable}
    books = {stem: file for stem, file in files.items() if heading_of(file.source).word == "rulebook"}
    if len(books) == 1:
        return books.popitem()[1]
    if files:
        choices = listed((f"{name.rstrip('/')}/{stem}" for stem in books or files), "or")
        what = "several rulebooks" if books else "no rulebook, only libraries or house rules"
        raise UnreadableError(f"The folder {name} has {what}.", f"Name one file: {choices}.")
    return None


def _find_bundled(stem: str, folder: str | None) -> FoundFile:
    if path := bundled().get(stem.casefold()):
        return _read(path, path.name, None)
    beside = [] if folder is None else [path.stem for path in Path(folder).glob(f"*{SUFFIX}")]
    raise _not_found(stem, "here or among the bundled ones", [*bundled(), *installed_names(), *beside])


def _not_found(stem: str, where: str, known: list[str]) -> RulebookError:
    message = f"There is no rulebook file called {stem} {where}."
    hint = advice(
        "`orbat list` names the rulebooks that you have, and `orbat get` fetches a game.",
        "Choose another, or get its game.",
    )
    problem = Problem("unreadable", message, hint=hint, at_fault=stem)
    return RulebookError([problem.with_suggestion(stem, known)])


def _display_name(path: Path) -> str:
    """A bundled file goes by its bare name, and a game's by `GAME/FILE`, wherever they are kept."""
    is_bundled = path.is_absolute() and path.is_relative_to(package_folder("rulebooks"))
    return path.name if is_bundled else installed_name(str(path)) or os.path.normpath(path)


def _read(path: Path, name: str, confined_to: str | None) -> FoundFile:
    text = read_text(path, name, limits.RULEBOOK_BYTES)
    if not text.strip():
        raise UnreadableError(f"{name} is empty.")
    place = os.path.realpath(path)
    imported = has_ids(place)
    game = os.path.dirname(installed_name(os.path.abspath(path)) or "") if imported else ""
    return FoundFile(Source(name, text, place, imported, game), str(path.parent), confined_to)


def hides_bundled(reference: Reference) -> bool:
    """Whether the reference's folder has a file with this bundled name, but with other content."""
    if Path(reference.name).suffix or not any(map(os.path.isfile, candidate_paths(reference))):
        return False
    try:
        return find(Reference(reference.name, None)).source.text != find(reference).source.text
    except RulebookError:
        return False


def named_variants(names: Sequence[str]) -> list[str]:
    """Leaves out `none`, which a user gives to ask for no house rules."""
    return [name for name in names if fold(name) != "none"]


def name_from(folder: Path, reference: Reference) -> str:
    """The name by which a file in the folder can refer to this one."""
    place = find(reference).source.place
    for name, path in bundled().items():
        if os.path.realpath(path) == place and not (folder / f"{name}{SUFFIX}").exists():
            return name
    if installed := installed_name(place):
        return installed.removesuffix(SUFFIX)
    name = Path(os.path.relpath(place, os.path.realpath(folder))).as_posix().removesuffix(SUFFIX)
    return f"./{name}" if name.startswith("std/") else name


def book_name(book: Symbol, folder: str) -> tuple[str, bool]:
    """What a header in that folder calls the book, and whether the book will be found from there."""
    path, home = Path(book.span.source.place or book.span.source.name), os.path.realpath(folder)
    name, shipped = path.name.removesuffix(SUFFIX), bundled()
    if name in shipped and shipped[name].resolve() == path:
        return name, Path(home, path.name) == path or not Path(home, path.name).exists()
    if installed := installed_name(str(path)):
        return installed.removesuffix(SUFFIX), True
    if path.is_relative_to(home):
        return path.relative_to(home).as_posix().removesuffix(SUFFIX), True
    return name, False


def references_under(name: str) -> list[Reference]:
    """The file with this name, or every rulebook file under the folder with it. Raises `RulebookError`."""
    name = game_folder(Reference(name)) or name
    if not os.path.isdir(name) or os.path.isfile(name + SUFFIX):
        return [Reference(name)]
    # Folder and name are given apart, so that a folder called `std` is not taken for the standard library.
    return [Reference(path.name, str(path.parent)) for path in files_under(name)]


def files_under(folder: str) -> list[Path]:
    """The rulebook files under a folder, except hidden ones. Raises `RulebookError` if there are none."""

    def refuse(error: OSError) -> None:
        raise unreadable_rulebook(f"{error.filename} cannot be read: {error.strerror}.")

    finish_update(folder)
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = [name for name in names if not name.startswith(".")]
        paths += [Path(parent, name) for name in visible if name.lower().endswith(SUFFIX)]
    if not paths:
        raise unreadable_rulebook(f"There is no {SUFFIX} file in the folder {folder}.")
    return sorted(paths)
