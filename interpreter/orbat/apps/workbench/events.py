"""The organiser's table: many rosters, held to the same terms."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import PurePosixPath

from orbat.apps.workbench.asking import Json
from orbat.apps.workbench.folder import Folder
from orbat.exchange.event.register import Register
from orbat.exchange.event.results import Result
from orbat.exchange.event.spreadsheet import spreadsheet
from orbat.formats.text import UnreadableError
from orbat.workspace.lookup import SUFFIX, bundled

_FLAG_ADVICE = re.compile(r" To [^.]*, pass --.*")


def table(results: Iterable[Result], variants_given: bool, folder: Folder) -> Json:
    with closing(Register(variants_given)) as register:
        for result in results:
            register.add(result)
        return {
            "results": [_row(result, register) for result in register],
            "summary": [register.count, *register.rules_used()],
            "cautions": [*_impostors(folder), *(_FLAG_ADVICE.sub("", each) for each in register.cautions())],
            "csv": "".join(spreadsheet(register)),
        }


def _impostors(folder: Folder) -> Iterator[str]:
    """Among players' files may be someone's own house rules, under the name of the event's."""
    books = bundled()
    for path in folder.paths():
        book = books.get(PurePosixPath(path).stem.casefold()) if path.endswith(SUFFIX) else None
        with suppress(UnreadableError):
            if book and folder.read(path)[0] != book.read_text("utf-8"):
                yield f"{path} has the name of a bundled file but other rules, and is used in its place."


def _row(result: Result, register: Register) -> Json:
    return {
        "file": result.file,
        "army": result.army,
        "verdict": result.verdict,
        "spent": result.spent,
        "rules": register.label(result) if register.rules_differ else "",
        "reason": result.first_reason,
        "findings": [remark._asdict() for remark in result.remarks],
    }
