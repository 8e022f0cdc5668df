"""`orbat check` for several rosters: the table of results, and the files for `--csv` and `--html`."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing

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
    _guard_outputs(csv, html, [*entries.files, *checker.books_given])
    with printing(sys.stderr) as console:
        for why, names in entries.passed_over.items():
            console.line(("note", "doubt"), f": not taken for rosters ({why}): {', '.join(names)}")
    one_by_one = output.explain or not tabled
    wants_bar = not (one_by_one and sys.stdout.isatty())
    with closing(EventResults(checker.variants_given)) as register:
        with closing(with_progress(entries.rosters, wants_bar)) as rosters:
            for name in rosters:
                checked = _check(name, entries, checker)
                if one_by_one:
                    output.report(checked)
                else:
                    output.count(checked)
                if tabled or csv or html:
                    _keep(checked, register)
        if tabled:
            with printing(sys.stdout) as console:
                if one_by_one:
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


def _guard_outputs(csv: str | None, html: str | None, inputs: list[str]) -> None:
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
    headings = ["File", "Army", "Points", *(["Rules"] if register.rules_differ else []), "Verdict"]
    widths = list(map(width, headings))
    for result in register:
        for column, cell in enumerate(_cells(result, register)):
            widths[column] = max(widths[column], min(width(cell), _MAX_COLUMN_WIDTH))
    # In a pipe each roster takes one line, for grep. On a narrow terminal its reason goes under the row.
    columns = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
    indent = " " * (sum(widths) + 2 * len(widths))
    beside = columns - len(indent) >= _MIN_REASON_WIDTH
    console.line(("".join(_aligned(headings, widths)) + ("First reason" if beside else ""), "bold"))
    for result in register:
        *row, verdict = _aligned(_cells(result, register), widths)
        reason, margin = _reason(result), indent if beside else "    "
        lines = wrapped(reason, columns, margin, margin) if reason else []
        first = lines.pop(0).lstrip() if beside and lines else ""
        console.line("".join(row), (verdict, VERDICT_STYLES[result.verdict]), first)
        for line in lines:
            console.line(line)
    console.line()
    for rules in register.rules_used():
        console.line((rules, "dim"))
    for caution in register.cautions():
        console.labelled("note", "doubt", caution, min(columns, _NOTE_WIDTH))
    console.line((register.count, "bold"))


def _cells(result: RosterResult, register: EventResults) -> list[str]:
    label = [register.label(result)] if register.rules_differ else []
    return [result.file, shortened(result.army, _MAX_ARMY_WIDTH), result.spent, *label, result.verdict]


def _aligned(cells: list[str], widths: list[int]) -> list[str]:
    file, army, points, *rest = cells
    cells = [file, army, points.rjust(widths[2]), *rest]
    return [f"{padded(cell, column_width)}  " for cell, column_width in zip(cells, widths, strict=True)]


def _reason(result: RosterResult) -> str:
    more = result.errors + result.warnings - 1
    choices = [f"[{each}]" for each in result.choices]
    parts = [result.first_reason, f"(+{more} more)" if more > 0 else "", *choices]
    return " ".join(filter(None, parts))
