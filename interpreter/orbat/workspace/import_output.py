"""Writes an import's files into their folder: all or none, and never over a file that someone edited.

A record in the folder holds a digest of each file as it was written, which is how an edit is noticed.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orbat.base.text import listed
from orbat.formats.text import UnreadableError
from orbat.workspace.imported_folders import INDEX

_GAME_RECORD = os.path.join(os.path.dirname(INDEX), "written.json")
_SPREADSHEET_RECORD = ".imported.json"


def write_files(folder: Path, files: Mapping[str, str], overwrite: bool) -> list[str]:
    """Removes the files that the last import of a game wrote and this one does not, and returns their names.

    Raises `UnreadableError`.
    """
    is_game = INDEX in files
    record = _GAME_RECORD if is_game else _SPREADSHEET_RECORD
    contents = {name: text.encode() for name, text in files.items()}
    try:
        before = _read_record(folder / record)
        now = {name: _digest(data) for name, data in sorted(contents.items())}
        edited = [
            name for name in now if _digest_on_disk(folder / name) not in (None, now[name], before.get(name))
        ]
        if edited and not overwrite:
            raise UnreadableError(
                f"Nothing was written, since it would overwrite changes to {listed(edited)} in {folder}.",
                "Move your changes to a variant, choose another folder, or pass --force.",
            )
        if is_game and not overwrite and (lost := _books_lost(folder, files[INDEX])):
            raise UnreadableError(
                f"Nothing was written, since {folder} would lose {listed(lost)}, which this data lacks.",
                "Import all of a game's files together, choose another folder, or pass --force.",
            )
        # Spreadsheets are imported one by one, and add to each other.
        now = now if is_game else before | now
        contents[record] = (json.dumps(now, ensure_ascii=False, indent=1) + "\n").encode()
        dropped = [name for name in before if name not in now]
        stale = [name for name in dropped if _digest_on_disk(folder / name) == before[name]]
        _swap_in(folder, contents, stale)
    except OSError as error:
        raise UnreadableError(f"{error.filename or folder} cannot be written: {error.strerror}.") from None
    return stale


def _books_lost(folder: Path, new_index: str) -> list[str]:
    """The titles of the rulebooks that only the old index has. Ids are compared, since titles can change."""
    kept = {each["id"] for each in json.loads(new_index)["volumes"]}
    with suppress(OSError, ValueError, LookupError, TypeError):
        before = json.loads((folder / INDEX).read_bytes())["volumes"]
        return [str(each["title"]) for each in before if each["playable"] and each["id"] not in kept]
    return []


def _digest(data: bytes) -> str:
    """Git on Windows may change line endings, which does not count as an edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _digest_on_disk(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.exists() else None


def _read_record(record: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):
        found = json.loads(record.read_bytes())
        # The named files may be removed, so names outside the import's own folders are ignored.
        folders = (Path(), Path(_GAME_RECORD).parent)
        return {name: digest for name, digest in found.items() if Path(name).parent in folders}
    return {}


def _swap_in(folder: Path, contents: Mapping[str, bytes], stale: list[str]) -> None:
    """Writes every file to a staging folder first, and moves the old ones back if any step fails."""
    folders = {above for name in contents for above in (folder / name).parents}
    made = sorted(each for each in folders if not each.exists())
    moves: list[tuple[Path, Path]] = []
    staging = None
    try:
        for each in made:
            each.mkdir(exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".orbat-", dir=folder))
        for index, data in enumerate(contents.values()):
            (staging / f"new-{index}").write_bytes(data)
        for index, name in enumerate([*contents, *stale]):
            steps = [(folder / name, staging / f"old-{index}"), (staging / f"new-{index}", folder / name)]
            for source, target in (step for step in steps if os.path.lexists(step[0])):
                source.replace(target)
                moves.append((source, target))
        # All is in place, so there is nothing to undo.
        moves, made = [], []
    finally:
        for source, target in reversed(moves):
            target.replace(source)
        if staging:
            shutil.rmtree(staging)
        for each in reversed(made):
            with suppress(OSError):
                each.rmdir()
