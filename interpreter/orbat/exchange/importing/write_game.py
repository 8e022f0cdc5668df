"""What `orbat import` and `orbat get` share: converting a game's data, and putting it in its folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from attrs import evolve

from orbat.base.progress import Progress, steps
from orbat.exchange.importing.battlescribe.conversion import Conversion, convert
from orbat.workspace.data_files import Download
from orbat.workspace.import_output import write_files
from orbat.workspace.lookup import SUFFIX
from orbat.workspace.uncached_load import prepare

REPORT = "not-converted.txt"


def convert_game(paths: Sequence[Path | Download], progress: Progress) -> Conversion:
    """Its files include the report of what was left out. Raises `UnreadableError`."""
    done = convert(paths, partial(steps, progress=progress))
    report = "".join(f"{line}\n" for line in done.log.left_out())
    return evolve(done, files=done.files | {REPORT: report}) if report else done


def write_game(done: Conversion, folder: Path, overwrite: bool, is_whole_game: bool = False) -> list[str]:
    """Returns the names of the files that it removed. Raises `UnreadableError`."""
    removed = write_files(folder, done.files, overwrite, is_whole_game)
    prepare(text for name, text in done.files.items() if name.endswith(SUFFIX))
    return removed
