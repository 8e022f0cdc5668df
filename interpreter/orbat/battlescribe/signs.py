"""Tells BattleScribe's things from Orbat's own. Every check asks, so this imports next to nothing."""

import os

from orbat.loading.imported import IDS as IDS

# `orbat import` leaves this beside the books that it writes.
INDEX = os.path.join("battlescribe", "index.json")


def is_xml(text: str) -> bool:
    return text[:1000].lstrip("\ufeff \t\r\n").startswith(("<?xml", "<roster", "<!"))


def is_imported(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INDEX))
