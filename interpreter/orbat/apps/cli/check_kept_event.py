"""`orbat check` for an event that is kept in a folder, with its own terms and a row for each player."""

import os
import sys
from contextlib import closing
from pathlib import Path

import click

from orbat.apps.cli.check_event import guard_outputs, report_results
from orbat.apps.cli.progress import with_progress
from orbat.apps.cli.report import CheckOutput
from orbat.exchange.event.players import event_table, player_result
from orbat.formats.text import UnreadableError
from orbat.workspace.check_files import CheckedFile, FileChecker
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.checker import EventChecker
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.rulebook_store import RulebookStore

_BOOKS_KEPT = 16


def check_kept_event(
    folder: str, flags: FileChecker, output: CheckOutput, csv: str | None, html: str | None
) -> None:
    if flags.names_rules or flags.points is not None:
        # The file may have come from a player, so it is never mixed with what the organiser asks for.
        raise click.UsageError(
            f"{folder} is an event with terms of its own, in its {EVENT_FILE}. "
            "Leave out -r, --with and --points. If that file is not yours, move it away."
        )
    try:
        event = EventFolder(Path(folder))
    except UnreadableError as error:
        raise click.UsageError(error.full_message) from None
    guard_outputs(csv, html, event.files)
    # The page that is sent to players names the files of the rules, and should not show their full paths.
    home = event.path if os.path.isabs(folder) else Path(os.path.relpath(event.path))
    checker = EventChecker(RulebookStore(_BOOKS_KEPT, watch=False), home, event.record.terms)
    players, results = {each.name: each for each in event.players}, []
    one_by_one = output.explain or output.as_json
    with closing(with_progress(list(players), not (one_by_one and sys.stdout.isatty()))) as names:
        for name in names:
            checked = checker.check(event, players[name])
            show = output.report if one_by_one else output.count
            show(CheckedFile(name, checked.text, checked.outcome, checked.error))
            results.append(player_result(name, checked))
    with closing(event_table(event, results)) as table:
        report_results(table, output, not output.as_json, csv, html)
