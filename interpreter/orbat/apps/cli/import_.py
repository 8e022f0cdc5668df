"""`orbat import`."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orbat.apps.cli.console import Console, counted
from orbat.apps.cli.progress import progress_bar
from orbat.exchange.importing import spreadsheets
from orbat.formats.text import UnreadableError
from orbat.workspace import import_output
from orbat.workspace.lookup import SUFFIX

if TYPE_CHECKING:
    from orbat.exchange.importing.battlescribe.conversion_log import ConversionLog

_MAX_LISTED = 20


@click.command("import")
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write to.")
@click.option("--force", is_flag=True, help="Overwrite files there even if they have been edited.")
def import_data(data: tuple[Path, ...], output: str, force: bool) -> None:
    """Turn BattleScribe data or a spreadsheet into Orbat files.

    DATA is a folder, a .zip or .bsr, or .gst, .cat and .json files; or else .csv or .xlsx files.

    The exit status is 0 if the files were written, even with things left unconverted, and otherwise 2.

    \b
    Examples:
      orbat import my-game.zip -o my-game
      orbat check my-army.rosz -r my-game
      orbat import units.xlsx -o my-book
    """
    sheets = [path for path in data if path.suffix.lower() in spreadsheets.SUFFIXES]
    if sheets and len(sheets) < len(data):
        raise click.UsageError("Import spreadsheets and BattleScribe data one after the other.")
    if sheets:
        _import_sheets(data, Path(output), force)
    else:
        _import_game(data, Path(output), force)


def _import_sheets(paths: Sequence[Path], folder: Path, force: bool) -> None:
    files: dict[str, str] = {}
    remarks: dict[Path, list[str]] = {path: [] for path in paths}
    for path, said in remarks.items():
        for name, text in spreadsheets.convert(path, said.append).items():
            if files.setdefault(name, text) != text:
                raise UnreadableError(f"Two of these would be written as {name}.", "Rename one of them.")
    import_output.write_files(folder, files, force)
    for name in files:
        Console().line(f"Wrote {folder / name}.")
    for path, said in remarks.items():
        for remark in said:
            Console().line(f"{path.name}: {remark}")


def _import_game(paths: Sequence[Path], folder: Path, force: bool) -> None:
    # Imported here, so that a spreadsheet does not wait for it.
    from orbat.exchange.importing import write_game
    from orbat.workspace.cached_load import without_collection

    with progress_bar() as progress, without_collection():
        done = write_game.convert_game(paths, progress)
        # The command is about to end, so collecting the game's data would be time lost.
        gc.freeze()
        removed = write_game.write_game(done, folder, force)
    console = Console()
    for name in (each for each in removed if each.endswith(SUFFIX)):
        console.line(f"Removed {folder / name}, which the data no longer has.")
    console.line((f"Wrote {counted(len(done.books), 'rulebook')} to {folder}", "bold"), ".")
    print_conversion(done.log, folder / write_game.REPORT, console)
    console.line(f"Check a roster with: orbat check ROSTER -r {folder}")


def print_conversion(log: "ConversionLog", report: Path, console: Console, most: int = _MAX_LISTED) -> None:
    """Says how much was converted, and lists at `most` so many of the things that were not."""
    counts, left_out = log.counts, log.left_out()
    kept = counts["converted"] + counts["noted"]
    console.line(
        f"Converted {counts['entries']:,} entries, and {kept:,} of {kept + counts['missed']:,} "
        "constraints and modifiers."
    )
    if counts["noted"]:
        console.line(f"Of those, {counts['noted']:,} change only what is shown.")
    if counts["broken"]:
        console.line(f"Another {counts['broken']:,} are broken in the source.")
    for line in left_out[:most]:
        console.line("  ", (line, "doubt"))
    if len(left_out) > most:
        console.line(f"  {len(left_out) - most:,} more are listed in {report}.")
