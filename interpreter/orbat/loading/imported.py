"""Tells whether `orbat import` wrote a rulebook file from BattleScribe data."""

import os

# Beside each file that an import writes: its entries by their BattleScribe ids.
IDS = os.path.join("battlescribe", "{}.ids.json")


def has_ids(path: str) -> bool:
    folder, name = os.path.split(path)
    return os.path.isfile(os.path.join(folder, IDS.format(os.path.splitext(name)[0])))
