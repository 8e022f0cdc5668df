"""The event's table as CSV. A player's text is escaped, so that no spreadsheet runs it as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from orbat.base.numbers import Exact, for_json
from orbat.base.text import printable
from orbat.exchange.event.results import RosterResult

_HEADINGS = "File,Army,Points,Limit,Verdict,First reason,Errors,Warnings,Rules,Header chose"
# Where a formula could start. In many countries a spreadsheet also begins a new cell at a semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-+=@－＋＝＠])""")


def format_csv(results: Iterable[RosterResult]) -> Iterator[str]:
    # Without a byte order mark, Excel takes UTF-8 for the local code page.
    yield "\ufeff" + _row(_HEADINGS.split(","))
    for each in results:
        summary = each.file, each.army, each.points, each.limit, each.verdict, each.first_reason
        yield _row((*summary, each.errors, each.warnings, each.rules, ", ".join(each.choices)))


def _row(cells: Iterable[str | Exact | None]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(map(_cell, cells))
    return row.getvalue()


def _cell(value: str | Exact | None) -> str | float | None:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", printable(value).replace("\t", " "))
    return None if value is None else for_json(value)
