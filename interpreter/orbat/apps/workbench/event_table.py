"""The table of the Organiser tab: the results of an event's rosters, with a summary and cautions."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import PurePosixPath

from orbat.apps.workbench.folder import Folder
from orbat.apps.workbench.replies import EventFinding, EventReply, EventRow
from orbat.base.text import listed
from orbat.exchange.event.csv_report import format_csv
from orbat.exchange.event.results import EventResults, RosterResult
from orbat.formats.text import UnreadableError
from orbat.workspace.lookup import SUFFIX, bundled


def event_table(
    results: Iterable[RosterResult], variants_given: bool, folder: Folder, skipped: list[str]
) -> EventReply:
    """`skipped` names the files in zips that are not rosters. It is read after `results` is exhausted."""
    with closing(EventResults(variants_given)) as register:
        for result in results:
            register.add(result)
        cautions = [*_hidden_bundled_books(folder), *register.cautions(suggest_flags=False)]
        if skipped:
            cautions.append(f"Not taken for rosters: {listed(skipped)}.")
        rows = [_row(result, register) for result in register]
        summary = [register.count, *register.rules_used()]
        return EventReply(rows, summary, cautions, "".join(format_csv(register)))


def _hidden_bundled_books(folder: Folder) -> Iterator[str]:
    """A player may have sent their own house rules under the file name of the event's pack."""
    books = bundled()
    for path in folder.paths():
        book = books.get(PurePosixPath(path).stem.casefold()) if path.endswith(SUFFIX) else None
        with suppress(UnreadableError):
            if book and folder.read(path)[0] != book.read_text("utf-8"):
                yield f"{path} has the name of a bundled file but other rules, and is used in its place."


def _row(result: RosterResult, register: EventResults) -> EventRow:
    rules = register.label(result) if register.rules_differ else ""
    findings = [EventFinding(*remark) for remark in result.remarks]
    return EventRow(
        result.file, result.army, result.verdict, result.spent, rules, result.first_reason, findings
    )
