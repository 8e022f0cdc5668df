"""`orbat check` for several rosters: the table of results, and the files for `--csv` and `--html`."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from orbat.apps.cli.console import Console, padded, printing, width, wrapped
from orbat.apps.cli.output_files import ensure_writable, refuse_output, same_file, write_output
from orbat.apps.cli.progress import with_progress
from orbat.apps.cli.report import VERDICT_STYLES, CheckOutput
from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.remarks import shortened
from orbat.exchange.event.results import EventResults, RosterResult, result_of
from orbat.formats.text import UnreadableError
from orbat.workspace.check_files import CheckedFile, FileChecker
from orbat.workspace.event_files import RosterFiles, find_rosters, is_report
from orbat.workspace.game_checker import undecided

_MAX_ARMY_WIDTH = 28
_MAX_COLUMN_WIDTH = 48
_MIN_REASON_WIDTH = 36
_NOTE_WIDTH = 100


def check_event(
    names: Sequence[str],
    checker: FileChecker,
    output: CheckOutput,
    tabled: bool,
    csv: str | None,
    html: str | None,
) -> None:
    """If the results are `tabled`, a roster gets a report of its own only with `--explain`."""
    entries = find_rosters(names)
    guard_outputs(csv, html, [*entries.files, *checker.books_given])
    with printing(sys.stderr) as console:
        for why, names in entries.passed_over.items():
            console.line(("note", "doubt"), f": not taken for rosters ({why}): {', '.join(names)}")
    one_by_one = output.explain or not tabled
    wants_bar = not (one_by_one and sys.stdout.isatty())
    with closing(EventResults(checker.names_rules)) as register:
        with closing(with_progress(entries.rosters, wants_bar)) as rosters:
            for name in rosters:
                checked = _check(name, entries, checker)
                if one_by_one:
                    output.report(checked)
                else:
                    output.count(checked)
                if tabled or csv or html:
                    _keep(checked, register)
        report_results(register, output, tabled, csv, html)


def report_results(
    register: EventResults, output: CheckOutput, tabled: bool, csv: str | None, html: str | None
) -> None:
    if tabled:
        with printing(sys.stdout) as console:
            if output.explain:
                console.line()
            _print_table(register, console)
    if csv:
        write_output(csv, format_csv(register))
    if html:
        # Imported here, because jinja2 is slow to import.
        from orbat.exchange.event.html_report import format_html

        write_output(html, format_html(register))


def _check(name: str, entries: RosterFiles, checker: FileChecker) -> CheckedFile:
    if name in entries.refused:
        return CheckedFile(name, "", undecided(UnreadableError(entries.refused[name])))
    try:
        return checker.check(name, entries.content(name))
    except UnreadableError as error:
        return CheckedFile(name, "", undecided(UnreadableError(error.message)))


def _keep(checked: CheckedFile, register: EventResults) -> None:
    try:
        register.add(result_of(checked.name, checked.text, checked.outcome))
    except OSError as error:
        refuse_output("a temporary file", str(error.strerror))


def guard_outputs(csv: str | None, html: str | None, inputs: list[str]) -> None:
    if csv and html and same_file(csv, html):
        refuse_output(html, "--csv names it too. Give each a file of its own")
    for flag, path, suffixes in (("--csv", csv, (".csv",)), ("--html", html, (".html", ".htm"))):
        if path is None:
            continue
        example = f"such as results{suffixes[0]}"
        if not path or path.startswith("-"):
            refuse_output(f"`{path}`", f"{flag} needs the name of a file, {example}")
        ensure_writable(path, inputs if os.path.exists(path) else ())
        # `orbat check --csv *.roster` would otherwise overwrite the first player's list.
        has_content = os.path.isfile(path) and os.path.getsize(path)
        if has_content and not path.casefold().endswith(suffixes) and not is_report(path):
            refuse_output(path, f"it holds something else. After {flag}, name the file to write, {example}")


def _print_table(register: EventResults, console: Console) -> None:
    table = _columns(register)
    widths = [width(column.heading) for column in table]
    for result in register:
        for at, column in enumerate(table):
            widths[at] = max(widths[at], min(width(column.cell(result)), _MAX_COLUMN_WIDTH))

    def aligned(cells: Iterable[str]) -> list[str]:
        return [
            f"{' ' * (size - width(cell)) + cell if column.is_figure else padded(cell, size)}  "
            for cell, column, size in zip(cells, table, widths, strict=True)
        ]

    # In a pipe each roster takes one line, for grep. On a narrow terminal its reason goes under the row.
    columns = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
    indent = " " * (sum(widths) + 2 * len(widths))
    beside = columns - len(indent) >= _MIN_REASON_WIDTH
    headings = aligned(column.heading for column in table)
    console.line(("".join(headings) + ("First reason" if beside else ""), "bold"))
    for result in register:
        *row, verdict = aligned(column.cell(result) for column in table)
        reason, margin = _reason(result), indent if beside else "    "
        lines = wrapped(reason, columns, margin, margin) if reason else []
        first = lines.pop(0).lstrip() if beside and lines else ""
        console.line("".join(row), (verdict, VERDICT_STYLES[result.verdict]), first)
        for line in lines:
            console.line(line)
    console.line()
    for rules in register.rules_used():
        console.line((rules, "dim"))
    for caution in (*register.cautions(), *register.notes):
        console.labelled("note", "doubt", caution, min(columns, _NOTE_WIDTH))
    console.line((register.count, "bold"))


class _Column(NamedTuple):
    heading: str
    cell: Callable[[RosterResult], str]
    is_figure: bool = False


def _columns(register: EventResults) -> list[_Column]:
    def short(text: str) -> str:
        return shortened(text, _MAX_ARMY_WIDTH)

    def figure(label: str) -> _Column:
        return _Column(short(label), lambda result: short(result.shown.get(label, "")), is_figure=True)

    return [
        _Column(register.first_heading, lambda result: result.file),
        _Column("Army", lambda result: short(result.army)),
        *([_Column("Rulebook", lambda result: short(result.book))] if register.shows_books else []),
        _Column("Points", lambda result: result.spent, is_figure=True),
        *map(figure, register.figures),
        *([_Column("Rules", register.label)] if register.rules_differ else []),
        _Column("Verdict", lambda result: result.verdict),
    ]


def _reason(result: RosterResult) -> str:
    more = result.errors + result.warnings - 1
    choices = [f"[{each}]" for each in result.choices]
    parts = [result.first_reason, f"(+{more} more)" if more > 0 else "", *choices]
    return " ".join(filter(None, parts))
