"""The files that `orbat import` writes beside the rulebooks, by which an imported folder is recognised."""

import json
import os
from contextlib import suppress
from pathlib import Path

from orbat.workspace.folder_update import finish_update

# Lists the game's files.
INDEX = os.path.join("battlescribe", "index.json")
# The digest of each file as it was written, by which an edit is noticed.
RECORD = os.path.join("battlescribe", "written.json")
# One for each rulebook file, with its entries by their BattleScribe ids.
IDS = os.path.join("battlescribe", "{}.ids.json")
# One for each data file, with its entries, groups and links. Only saving a roster for the apps needs it.
TREE = os.path.join("battlescribe", "{}.tree.json")


def is_imported_folder(folder: str) -> bool:
    """An import that was cut short is finished first, so that what is then read is of one release."""
    finish_update(folder)
    return os.path.isfile(os.path.join(folder, INDEX))


def recorded_digests(record: Path) -> dict[str, str]:
    """By the name of each file. A record that is missing or damaged has none, so each counts as edited."""
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        return {name: str(digest) for name, digest in json.loads(record.read_bytes()).items() if digest}
    return {}


def has_ids(path: str) -> bool:
    folder, name = os.path.split(path)
    return os.path.isfile(os.path.join(folder, IDS.format(os.path.splitext(name)[0])))
