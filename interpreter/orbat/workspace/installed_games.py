"""The games that `orbat get` has fetched. Each is an imported folder, and can be named from anywhere."""

import os
import re
from pathlib import Path

import platformdirs

from orbat.base.text import fold
from orbat.workspace.imported_folders import is_imported_folder


def games_folder() -> Path:
    chosen = os.environ.get("ORBAT_GAMES")
    return Path(os.path.abspath(chosen) if chosen else platformdirs.user_data_path("orbat", False) / "games")


def plain_name(words: str) -> str:
    """`Old Marches` as `old-marches`. It can never lead outside a folder."""
    return "-".join(re.findall(r"[^\W_]+", fold(words)))


def installed_game(name: str) -> str | None:
    """The folder of the game with this name, if the user has it."""
    if re.search(r"[/\\.]", name) or not plain_name(name):
        return None
    folder = str(games_folder() / plain_name(name))
    return folder if is_imported_folder(folder) else None


def installed_names() -> list[str]:
    return sorted(path.name for path in games_folder().glob("*") if installed_game(path.name) == str(path))


def installed_name(path: str) -> str | None:
    """`GAME/FILE` for a file of an installed game, and None for any other."""
    folder, file = os.path.split(path)
    above, game = os.path.split(folder)
    is_installed = os.path.isabs(path) and os.path.realpath(above) == os.path.realpath(games_folder())
    return f"{game}/{file}" if is_installed else None
