"""`orbat check`."""

import gc
import os
import sys

import click

from orbat.apps.cli.console import warn
from orbat.apps.cli.flags import checker_flags, json_flag
from orbat.apps.cli.report import CheckOutput
from orbat.formats.text import UnreadableError
from orbat.workspace.check_files import FileChecker
from orbat.workspace.lookup import Reference, hides_bundled

# The process ends after one check, so searching an imported book's objects for garbage would only slow it.
_OBJECTS_BEFORE_COLLECTING = 1_000_000


@click.command("check")
@click.argument("rosters", metavar="ROSTER...", nargs=-1, required=True)
@checker_flags
@click.option(
    "--explain", is_flag=True, help="Also show how each price and each rule's figures were reached."
)
@json_flag
@click.option("--csv", metavar="FILE", help="Write the table for a spreadsheet.")
@click.option("--html", metavar="FILE", help="Write a page with each player's findings.")
def check(
    rosters: tuple[str, ...],
    checker: FileChecker,
    explain: bool,
    as_json: bool,
    csv: str | None,
    html: str | None,
) -> None:
    """Price rosters and say whether they are legal.

    A ROSTER is a file, a folder or a zip of them, or - for standard input. A file may be text, .docx, .odt,
    .rtf, .pdf, .html, .xlsx, .csv, or saved by BattleScribe or New Recruit. One roster gets a report, and
    several get a table. If you give -r, --with and --points, then no roster's header can change the
    rulebook, the house rules, the points limit, or a setting that the house rules fix with `set`.

    A folder with an event.toml is an event, as the workbench keeps one, and is checked under its own terms.

    The exit status is 0 if all are legal, 1 if some are illegal, and 2 if some are undecided.

    \b
    Examples:
      orbat check my-army.roster
      orbat check my-army.txt -r nippon --points 2000 --explain
      orbat check entries -r nippon --with club-night --points 1500 --html results.html
      orbat check *.roster --json
    """
    output = CheckOutput(as_json, explain)
    if len(rosters) == 1 and (folder := _kept_event(rosters[0])):
        # Imported here, to keep the check of one roster quick.
        from orbat.apps.cli.check_kept_event import check_kept_event

        check_kept_event(folder, checker, output, csv, html)
        sys.exit(output.status)
    alone = len(rosters) == 1 and not _is_event(rosters[0])
    for name in (each for each in checker.books_given if hides_bundled(Reference(each))):
        # At an event, this may be a player's own house rules under the name of the event's.
        message = f"{name} is a bundled name, but {name}.orbat in this folder has it too, with other rules."
        if not alone:
            raise click.UsageError(f"{message} Move that file away, or write {name}.orbat to mean it.")
        # Beside the roster it is not used at all, and the report says so.
        if os.path.realpath(os.path.dirname(rosters[0])) != os.path.realpath("."):
            warn(f"{message} That file is used.")
    if alone and csv is None and html is None:
        gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
        output.report(checker.check(rosters[0]))
    else:
        # Imported here, to keep the check of one roster quick.
        from orbat.apps.cli.check_event import check_event

        check_event(rosters, checker, output, tabled=not (alone or as_json), csv=csv, html=html)
    sys.exit(output.status)


def _kept_event(name: str) -> str | None:
    if not (os.path.isdir(name) or name.endswith(".toml")):
        return None
    # Imported here, so that checking a text file does not wait for `zipfile`.
    from orbat.workspace.event_files import kept_event

    return kept_event(name)


def _is_event(name: str) -> bool:
    """Whether it is a folder or a zip of rosters."""
    if name != "-" and os.path.isdir(name):
        return True
    if not name.casefold().endswith(".zip"):
        return False
    # Imported here, so that checking a text file does not wait for `zipfile`.
    from orbat.workspace.event_files import is_zip_of_lists

    try:
        return is_zip_of_lists(name)
    except UnreadableError:
        # Checking it as an event reports why it cannot be read.
        return True
