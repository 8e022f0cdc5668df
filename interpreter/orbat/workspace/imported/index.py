"""Tells BattleScribe's things from Orbat's own. Every check asks, so this imports next to nothing."""

import os

from attrs import frozen

# `orbat import` leaves this beside the books that it writes.
INDEX = os.path.join("battlescribe", "index.json")


def is_imported_folder(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INDEX))


@frozen
class Volume:
    """A game system or a catalogue. `file` has no suffix, and `uses` are all the files that it takes in."""

    id: str
    title: str
    revision: str
    game: str
    file: str
    uses: tuple[str, ...]
    playable: bool


# Beside each file that an import writes: its entries by their BattleScribe ids.
IDS = os.path.join("battlescribe", "{}.ids.json")


def has_ids(path: str) -> bool:
    folder, name = os.path.split(path)
    return os.path.isfile(os.path.join(folder, IDS.format(os.path.splitext(name)[0])))


# BEGIN former names, kept until their users have followed.
from orbat.formats.detect import is_json as is_json  # noqa: E402
from orbat.formats.detect import is_saved_roster as is_saved_roster  # noqa: E402

is_saved = is_saved_roster

# END former names
