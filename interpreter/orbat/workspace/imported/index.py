"""Tells BattleScribe's things from Orbat's own. Every check asks, so this imports next to nothing."""

import os
import re

from attrs import frozen

# `orbat import` leaves this beside the books that it writes.
INDEX = os.path.join("battlescribe", "index.json")


def is_saved(text: str) -> bool:
    """Whether it is a roster's tree as an app saved it: XML, or New Recruit's JSON."""
    return bool(re.match(r'<\?xml|<roster|<!|\{\s*"roster"\s*:\s*\{', _start(text)))


def is_json(text: str) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*"', _start(text)))


def _start(text: str) -> str:
    return text[:1000].lstrip("\ufeff \t\r\n")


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
