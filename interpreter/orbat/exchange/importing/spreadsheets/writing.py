"""Writes tables with the declarations that they need, and proves that the text loads."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.base.spans import Source
from orbat.base.text import fold, listed
from orbat.exchange.importing.phrases import name, quoted, tidy
from orbat.exchange.importing.spreadsheets.columns import UNLINKED, unused
from orbat.exchange.importing.spreadsheets.entries import Entry, Table
from orbat.formats.text import UnreadableError
from orbat.tools.format.formatter import formatted
from orbat.workspace.lookup import Found, Reference
from orbat.workspace.reader import Reader

_MARKS = re.compile(r'[|#"“”„]')
_COUNTED = re.compile(r"(?:([1-9][0-9]*) ?[x×]? )?(.+)")
_FIRST = ("in", "is", "aka", "points", "points per model", "limit", "has")
_NAMES_IN_A_LINE = 10


def orbat_text(title: str, tables: list[Table], remarks: list[str]) -> str:
    """With units it is a rulebook, and can be used at once. Items alone are a library."""
    tables = _each_once(tables, remarks)
    entries = [entry for table in tables for entry in table.entries]
    _link_equipment(tables, remarks)
    taken = {fold(entry.name) for entry in entries}
    declared = [
        ("category", _labels(entries, "in", "Category", taken, remarks)),
        ("kind", _labels(entries, "is", "Kind", taken, remarks)),
        (
            "stat",
            {
                fold(stat): stat
                for table in tables
                for stat in _columns(table)
                if stat not in (*_FIRST, "note")
            }.values(),
        ),
    ]
    heading = f"rulebook {quoted(title or 'Units')}"
    is_book = any(table.sort == "units" for table in tables)
    lines = [f"# {tidy(each)}" for each in remarks] + ["", "language 1", heading * is_book, ""]
    for word, names in declared:
        written = [*map(name, names)]
        for start in range(0, len(written), _NAMES_IN_A_LINE):
            lines.append(f"{word} {', '.join(written[start : start + _NAMES_IN_A_LINE])}")
    sources: dict[int, Entry] = {}
    for table in (each for each in tables if each.entries):
        lines += ["", f"table of {table.sort}", *_rows(table)]
        sources |= enumerate(table.entries, len(lines) - len(table.entries) + 1)
    text = "\n".join([*lines, ""])
    _prove(text + heading * (not is_book), sources)
    return formatted(text)


def _each_once(tables: list[Table], remarks: list[str]) -> list[Table]:
    seen: dict[str, Entry] = {}

    def is_new(entry: Entry) -> bool:
        first = seen.setdefault(fold(entry.name), entry)
        if (first.names, first.texts) != (entry.names, entry.texts):
            raise UnreadableError(
                f"{entry.name} is in {first.row.place} and, with other values, in {entry.row.place}.",
                "Give one of them another name, or delete it.",
            )
        if first is not entry:
            remarks.append(
                f"{entry.name} in {entry.row.place} was passed over: it repeats {first.row.place}."
            )
        return first is entry

    return [evolve(table, entries=tuple(filter(is_new, table.entries))) for table in tables]


def _link_equipment(tables: list[Table], remarks: list[str]) -> None:
    """`has` needs an item. What names none is kept as text, since its price and rules are not known."""
    items = {fold(each.name): each for table in tables if table.sort == "items" for each in table.entries}
    unknown: list[str] = []
    for entry in (each for table in tables for each in table.entries):
        linked, others = [], []
        for said in entry.names.pop("has", ()):
            count, what = ("", said) if fold(said) in items else _COUNTED.findall(said)[0]
            if item := items.get(fold(what)):
                linked.append(f"{count} {name(item.name)}".strip())
            else:
                others.append(said)
        entry.texts |= {"has": ", ".join(linked), UNLINKED: ", ".join(others)}
        unknown += others
    if unknown:
        remarks.append(
            f"These are not among the spreadsheet's items, so they are only text under `{UNLINKED}`: "
            f"{listed(dict.fromkeys(unknown))}."
        )


def _labels(
    entries: list[Entry], column: str, word: str, taken: set[str], remarks: list[str]
) -> Iterable[str]:
    """The categories or the kinds. Each gets one spelling, and a name that nothing else has."""
    called: dict[str, str] = {}
    for entry in entries:
        for label in entry.names.get(column, ()):
            if fold(label) not in called:
                free = unused(f"{label} {word}", taken) if fold(label) in taken else label
                if free != label:
                    remarks.append(f"The {word.lower()} {label} is called {free}, because its name is taken.")
                called[fold(label)] = free
                taken.add(fold(free))
        entry.names[column] = list(dict.fromkeys(called[fold(each)] for each in entry.names.get(column, ())))
    return called.values()


def _columns(table: Table) -> list[str]:
    """Those that any entry fills."""
    order = dict.fromkeys((*_FIRST, *table.columns.stats, UNLINKED, "note"))
    return [
        column
        for column in order
        if any(each.texts.get(column) or each.names.get(column) for each in table.entries)
    ]


def _rows(table: Table) -> Iterator[str]:
    columns = _columns(table)
    rows = [["name", *map(_cell, columns)], ["---"] * (1 + len(columns))]
    rows += ([_cell(each.name), *(_value(each, column) for column in columns)] for each in table.entries)
    return (f"  | {' | '.join(row)} |" for row in rows)


def _value(entry: Entry, column: str) -> str:
    if column in entry.names:
        return ", ".join(map(name, entry.names[column]))
    text = entry.texts.get(column, "")
    return text if column == "has" else _cell(text)


def _cell(text: str) -> str:
    return quoted(text) if _MARKS.search(text) else text


def _prove(text: str, sources: dict[int, Entry]) -> None:
    found = Found(Source("the spreadsheet", text, "spreadsheet"), None, None)
    resolution = Reader(lambda _: found).resolve([Reference("spreadsheet", None)])
    if resolution.ruleset is None:
        problem = next(each for each in resolution.problems if each.severity == "error")
        entry = sources.get(problem.span.line) if problem.span else None
        where = f"{entry.name}, in {entry.row.place}," if entry else "The spreadsheet"
        raise UnreadableError(f"{where} cannot be written as Orbat: {problem.message}", problem.hint)
