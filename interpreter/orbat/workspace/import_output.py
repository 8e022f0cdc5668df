"""Writes an import's files into their folder: all or none, and never over a file that someone edited.

A record in the folder holds a digest of each file as it was written, which is how an edit is noticed.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orbat.base.advice import advice
from orbat.base.text import listed
from orbat.formats.text import UnreadableError
from orbat.workspace.folder_update import content_of, digest, updating
from orbat.workspace.game_origin import ORIGIN
from orbat.workspace.imported_folders import INDEX, RECORD, recorded_digests

_SPREADSHEET_RECORD = ".imported.json"


def write_files(
    folder: Path, files: Mapping[str, str], overwrite: bool, is_whole_game: bool = False
) -> list[str]:
    """Removes the files that the last import of a game wrote and this one does not, and returns their names.

    Unless it `is_whole_game`, a book that is missing is taken for a mistake. Raises `UnreadableError`.
    """
    is_game = INDEX in files
    record = RECORD if is_game else _SPREADSHEET_RECORD
    contents = {name: text.encode() for name, text in files.items()}
    now = {name: digest(data) for name, data in sorted(contents.items())}
    try:
        with updating(folder) as update:
            before = _read_record(folder / record)
            if not overwrite:
                _refuse_to_overwrite_edits(folder, before, now)
            if is_game and not (overwrite or is_whole_game):
                _refuse_to_lose_books(folder, files[INDEX])
            # Spreadsheets are imported one by one, and add to each other.
            now = now if is_game else before | now
            contents[record] = (json.dumps(now, ensure_ascii=False, indent=1) + "\n").encode()
            dropped = [name for name in before if name not in now]
            stale = [
                name for name in dropped if name == ORIGIN or _digest_on_disk(folder / name) == before[name]
            ]
            update.commit({**contents, **dict.fromkeys(stale)})
    except OSError as error:
        name = error.filename2 or error.filename or folder
        # The hidden files of an update mean nothing to the user.
        name = folder if ".orbat-" in str(name) else name
        raise UnreadableError(f"{name} cannot be written: {error.strerror}.") from None
    return stale


def written_files(folder: Path) -> list[str]:
    """The files that the last import of a game wrote. The user may since have edited or deleted them."""
    return list(_read_record(folder / RECORD))


def _refuse_to_overwrite_edits(folder: Path, before: Mapping[str, str], now: Mapping[str, str]) -> None:
    edited = [
        name for name in now if _digest_on_disk(folder / name) not in (None, now[name], before.get(name))
    ]
    # `orbat get` may note a new version in its record without importing anything.
    if edited := [name for name in edited if name != ORIGIN]:
        raise UnreadableError(
            f"Nothing was written, since it would overwrite changes to {listed(edited)} in {folder}.",
            advice(
                "Move your changes to a variant, choose another folder, or pass --force.",
                "Move your changes to house rules, and delete the files that you changed.",
            ),
        )


def _refuse_to_lose_books(folder: Path, new_index: str) -> None:
    if lost := _books_lost(folder, new_index):
        raise UnreadableError(
            f"Nothing was written, since {folder} would lose {listed(lost)}, which this data lacks.",
            advice(
                "Import all of a game's files together, choose another folder, or pass --force.",
                "Import all of a game's files together, or choose another name.",
            ),
        )


def _books_lost(folder: Path, new_index: str) -> list[str]:
    """The titles of the rulebooks that only the old index has. Ids are compared, since titles can change."""
    kept = {each["id"] for each in json.loads(new_index)["volumes"]}
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        before = json.loads((folder / INDEX).read_bytes())["volumes"]
        return [str(each["title"]) for each in before if each["playable"] and each["id"] not in kept]
    return []


def _digest_on_disk(path: Path) -> str | None:
    content = content_of(path)
    return None if content is None else digest(content)


def _read_record(record: Path) -> dict[str, str]:
    """The named files may be removed, so a name is ignored unless an import could have written it."""
    folders, found = (Path(), Path(RECORD).parent), recorded_digests(record)
    return {name: found[name] for name in found if name.isprintable() and Path(name).parent in folders}
