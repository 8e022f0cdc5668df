"""Tells BattleScribe's things from Orbat's own. Every check asks, so this imports next to nothing."""

import os

# `orbat import` leaves this beside the books that it writes.
INDEX = os.path.join("battlescribe", "index.json")
# For each file that it writes, the entries by their BattleScribe ids.
IDS = os.path.join("battlescribe", "{}.ids.json")


def is_xml(text: str) -> bool:
    return text[:1000].lstrip("\ufeff \t\r\n").startswith(("<?xml", "<roster", "<!"))


def is_imported(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INDEX))
