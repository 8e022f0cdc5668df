"""`orbat import`."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import click

from orbat.apps.cli.console import Console, counted
from orbat.apps.cli.progress import with_progress
from orbat.exchange.importing import spreadsheets
from orbat.formats.text import UnreadableError
from orbat.workspace import import_output
from orbat.workspace.lookup import SUFFIX

_MAX_LISTED = 20
_REPORT = "not-converted.txt"


@click.command("import")
@click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write to.")
@click.option("--force", is_flag=True, help="Overwrite files there even if they have been edited.")
def import_data(data: tuple[Path, ...], output: str, force: bool) -> None:
    """Turn BattleScribe data or a spreadsheet into Orbat files.

    DATA is a folder, a .zip or .bsr, or .gst and .cat files, zipped or not; or else .csv or .xlsx files.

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
    from orbat.exchange.importing.battlescribe import conversion

    with ExitStack() as bars:

        def watch(names: Sequence[str], title: str) -> Iterable[str]:
            return bars.enter_context(closing(with_progress(names, True, title)))

        done = conversion.convert(paths, watch)
    left_out = done.log.left_out()
    report = {_REPORT: "".join(f"{line}\n" for line in left_out)} if left_out else {}
    removed = import_output.write_files(folder, done.files | report, force)

    console, counts = Console(), done.log.counts
    for name in (each for each in removed if each.endswith(SUFFIX)):
        console.line(f"Removed {folder / name}, which the data no longer has.")
    kept = counts["converted"] + counts["noted"]
    console.line((f"Wrote {counted(len(done.books), 'rulebook')} to {folder}", "bold"), ".")
    console.line(
        f"Converted {counts['entries']:,} entries, and {kept:,} of {kept + counts['missed']:,} "
        "constraints and modifiers."
    )
    if counts["noted"]:
        console.line(f"Of those, {counts['noted']:,} change only what is shown, and became notes.")
    if counts["broken"]:
        console.line(f"Another {counts['broken']:,} are broken in the source.")
    for line in left_out[:_MAX_LISTED]:
        console.line("  ", (line, "doubt"))
    if len(left_out) > _MAX_LISTED:
        console.line(f"  {len(left_out) - _MAX_LISTED:,} more are listed in {folder / _REPORT}.")
    console.line(f"Check a roster with: orbat check ROSTER -r {folder}")
