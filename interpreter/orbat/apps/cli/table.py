"""Prints several rosters' results as a table, with the count beneath it."""

import shutil
import sys

from orbat.apps.cli.columns import padded, width, wrapped
from orbat.apps.cli.console import Console
from orbat.apps.cli.report import VERDICT_STYLES
from orbat.exchange.event.register import Register
from orbat.exchange.event.remarks import shortened
from orbat.exchange.event.results import Result

_LONGEST_ARMY = 28
_WIDEST_COLUMN = 48
_NARROWEST_REASON = 36
_PROSE = 100


def print_table(register: Register, console: Console) -> None:
    headings = ["File", "Army", "Points", *["Rules"] * register.rules_differ, "Verdict"]
    widths = list(map(width, headings))
    for result in register:
        cells = _cells(result, register)
        widths = [
            max(maximum, min(width(cell), _WIDEST_COLUMN))
            for maximum, cell in zip(widths, cells, strict=True)
        ]
    # In a pipe each roster is one line, for grep. A terminal too narrow for that has reasons beneath rows.
    columns = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
    indent = " " * (sum(widths) + 2 * len(widths))
    beside = columns - len(indent) >= _NARROWEST_REASON
    console.line(("".join(_aligned(headings, widths)) + "First reason" * beside, "bold"))
    for result in register:
        *row, verdict = _aligned(_cells(result, register), widths)
        reason, margin = _reason(result), indent if beside else "    "
        lines = list(wrapped(reason, columns, margin, margin)) if reason else []
        first = lines.pop(0).lstrip() if beside and lines else ""
        console.line("".join(row), (verdict, VERDICT_STYLES[result.verdict]), first)
        for line in lines:
            console.line(line)
    console.line()
    for rules in register.rules_used():
        console.line((rules, "dim"))
    for caution in register.cautions():
        first, *rest = wrapped(caution, min(columns, _PROSE), "note: ", "  ")
        console.line(("note", "doubt"), first.removeprefix("note"))
        for line in rest:
            console.line(line)
    console.line((register.count, "bold"))


def _cells(result: Result, register: Register) -> list[str]:
    label = [register.label(result)] * register.rules_differ
    return [result.file, shortened(result.army, _LONGEST_ARMY), result.spent, *label, result.verdict]


def _aligned(cells: list[str], widths: list[int]) -> list[str]:
    file, army, points, *rest = cells
    cells = [file, army, points.rjust(widths[2]), *rest]
    return [f"{padded(cell, maximum)}  " for cell, maximum in zip(cells, widths, strict=True)]


def _reason(result: Result) -> str:
    more = result.errors + result.warnings - 1
    parts = [result.first_reason, f"(+{more} more)" * (more > 0), *(f"[{each}]" for each in result.choices)]
    return " ".join(filter(None, parts))
