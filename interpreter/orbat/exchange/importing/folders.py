"""Puts an import's files into their folder: all or none, and never over a file that someone edited."""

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
from orbat.workspace.imported.index import INDEX

_WRITTEN = os.path.join(os.path.dirname(INDEX), "written.json")
_SHEETS_WRITTEN = ".imported.json"


def write(folder: Path, files: Mapping[str, str], overwrite: bool) -> list[str]:
    """Takes away what the last import of a game wrote and this one does not, and gives those files' names.

    Raises `Unreadable`.
    """
    is_game = INDEX in files
    record = _WRITTEN if is_game else _SHEETS_WRITTEN
    fresh = {name: text.encode() for name, text in files.items()}
    try:
        before = _written_before(folder / record)
        now = {name: _digest(data) for name, data in sorted(fresh.items())}
        edited = [name for name in now if _state(folder / name) not in (None, now[name], before.get(name))]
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
        fresh[record] = (json.dumps(now, ensure_ascii=False, indent=1) + "\n").encode()
        stale = [
            name for name, digest in before.items() if name not in now and _state(folder / name) == digest
        ]
        _swap_in(folder, fresh, stale)
    except OSError as error:
        raise UnreadableError(f"{error.filename or folder} cannot be written: {error.strerror}.") from None
    return stale


def _books_lost(folder: Path, index: str) -> list[str]:
    """By id, since a new release may rename a catalogue."""
    kept = {each["id"] for each in json.loads(index)["volumes"]}
    with suppress(OSError, ValueError, LookupError, TypeError):
        before = json.loads((folder / INDEX).read_bytes())["volumes"]
        return [str(each["title"]) for each in before if each["playable"] and each["id"] not in kept]
    return []


def _digest(data: bytes) -> str:
    """Git on Windows may change the ends of lines, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _state(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.exists() else None


def _written_before(record: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):
        found = json.loads(record.read_bytes())
        homes = (Path(), Path(_WRITTEN).parent)
        return {name: digest for name, digest in found.items() if Path(name).parent in homes}
    return {}


def _swap_in(folder: Path, fresh: Mapping[str, bytes], stale: list[str]) -> None:
    """Everything is written aside first, and the old files are kept until the last new one is in place."""
    homes = {above for name in fresh for above in (folder / name).parents}
    made = sorted(each for each in homes if not each.exists())
    moves: list[tuple[Path, Path]] = []
    aside = None
    try:
        for each in made:
            each.mkdir(exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=".orbat-", dir=folder))
        for place, data in enumerate(fresh.values()):
            (aside / f"new-{place}").write_bytes(data)
        for place, name in enumerate([*fresh, *stale]):
            steps = [(folder / name, aside / f"old-{place}"), (aside / f"new-{place}", folder / name)]
            for source, target in (step for step in steps if os.path.lexists(step[0])):
                source.replace(target)
                moves.append((source, target))
        moves, made = [], []
    finally:
        for source, target in reversed(moves):
            target.replace(source)
        if aside:
            shutil.rmtree(aside)
        for each in reversed(made):
            with suppress(OSError):
                each.rmdir()
