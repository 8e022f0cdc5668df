"""The event's table as CSV. A player's text is escaped, so that no spreadsheet runs it as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from orbat.base.numbers import Exact, for_json, simplest
from orbat.base.text import printable
from orbat.exchange.event.results import EventResults

_HEADINGS = "Army,Points,Limit,Verdict,First reason,Errors,Warnings,Rules,Header chose"
# Where a formula could start. In many countries a spreadsheet also begins a new cell at a semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-+=@－＋＝＠])""")
_NEGATIVE = re.compile(r"-[0-9]{1,15}(\.[0-9]{1,15})?")


def format_csv(results: EventResults) -> Iterator[str]:
    # Without a byte order mark, Excel takes UTF-8 for the local code page.
    yield "\ufeff" + _row([results.first_heading, *_HEADINGS.split(","), *results.figures])
    for each in results:
        summary = each.file, each.army, each.points, each.limit, each.verdict, each.first_reason
        figures = (_figure(each.shown.get(label, "")) for label in results.figures)
        yield _row((*summary, each.errors, each.warnings, each.rules, ", ".join(each.choices), *figures))


def _figure(text: str) -> str | Exact:
    """A score below 0 is a number, and must not be escaped as if it were a formula."""
    return simplest(Fraction(text)) if _NEGATIVE.fullmatch(text) else text


def _row(cells: Iterable[str | Exact | None]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(map(_cell, cells))
    return row.getvalue()


def _cell(value: str | Exact | None) -> str | float | None:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", printable(value).replace("\t", " "))
    return None if value is None else for_json(value)
