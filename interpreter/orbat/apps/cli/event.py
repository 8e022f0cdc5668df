"""`orbat check` for several rosters, or with files to write."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from orbat.apps.cli.answers import Answers, printing
from orbat.apps.cli.output import ensure_writable, refuse_output, same_file, stream_output
from orbat.apps.cli.progress import with_progress
from orbat.apps.cli.table import print_table
from orbat.base.findings import Finding
from orbat.check.outcome import Outcome
from orbat.exchange.event.folders import Entries, gather, is_report
from orbat.exchange.event.register import Register
from orbat.exchange.event.results import result_of
from orbat.exchange.event.spreadsheet import spreadsheet
from orbat.formats.text import UnreadableError
from orbat.workspace.check_files import CheckedFile, FileChecker


def check_event(
    names: Sequence[str], desk: FileChecker, answers: Answers, tabled: bool, csv: str | None, html: str | None
) -> None:
    """With a table, a roster gets a report of its own only if it is to be explained."""
    entries = gather(names)
    _guard_outputs(csv, html, [*entries.files, *desk.books_given])
    _print_passed_over(entries)
    one_by_one = answers.explain or not tabled
    wants_bar = not (one_by_one and sys.stdout.isatty())
    with closing(Register(desk.variants_given)) as register:
        with closing(with_progress(entries.rosters, wants_bar)) as rosters:
            for name in rosters:
                checked = _check(name, entries, desk)
                (answers.give if one_by_one else answers.note)(checked)
                if tabled or csv or html:
                    _keep(checked, register)
        if tabled:
            with printing(sys.stdout) as console:
                if one_by_one:
                    console.line()
                print_table(register, console)
        if csv:
            stream_output(csv, spreadsheet(register))
        if html:
            from orbat.exchange.event.page import page

            stream_output(html, page(register))


def _check(name: str, entries: Entries, desk: FileChecker) -> CheckedFile:
    if name in entries.refused:
        return CheckedFile(name, "", Outcome((Finding("unreadable", entries.refused[name]),)))
    try:
        return desk.check(name, entries.content(name))
    except UnreadableError as error:
        return CheckedFile(name, "", Outcome((Finding("unreadable", error.message),)))


def _keep(checked: CheckedFile, register: Register) -> None:
    try:
        register.add(result_of(checked.name, checked.text, checked.outcome))
    except OSError as error:
        refuse_output("a temporary file", str(error.strerror))


def _guard_outputs(csv: str | None, html: str | None, inputs: list[str]) -> None:
    if csv and html and same_file(csv, html):
        refuse_output(html, "--csv names it too. Give each a file of its own")
    for flag, path, suffixes in (("--csv", csv, (".csv",)), ("--html", html, (".html", ".htm"))):
        if path is None:
            continue
        if not path or path.startswith("-"):
            refuse_output(f"`{path}`", f"{flag} needs the name of a file, such as results{suffixes[0]}")
        ensure_writable(path, map(Path, inputs) if os.path.exists(path) else ())
        # `orbat check --csv *.roster` would otherwise cost the first player their list.
        has_content = os.path.isfile(path) and os.path.getsize(path)
        if has_content and not path.casefold().endswith(suffixes) and not is_report(path):
            why = (
                f"it holds something else. After {flag}, name the file to write, such as results{suffixes[0]}"
            )
            refuse_output(path, why)


def _print_passed_over(entries: Entries) -> None:
    with printing(sys.stderr) as console:
        for why, names in entries.passed_over.items():
            console.line(("note", "doubt"), f": not taken for rosters ({why}): {', '.join(names)}")
