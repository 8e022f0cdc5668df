"""Writes tables with the declarations that they need, and checks that the text loads."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from orbat.base.spans import Source
from orbat.base.text import fold, listed
from orbat.formats.text import UnreadableError, tidy
from orbat.tools.format.formatter import formatted
from orbat.workspace.lookup import FoundFile, Reference
from orbat.workspace.uncached_load import RulebookReader

from ..quoting import format_name, quoted
from .find_lists import UNKNOWN_EQUIPMENT, unused_name
from .read_entries import SheetEntry, SheetTable

_NEEDS_QUOTES = re.compile(r'[|#"“”„]')
_COUNTED = re.compile(r"(?:([1-9][0-9]*) ?[x×]? )?(.+)")
_LEADING_COLUMNS = ("in", "is", "aka", "points", "points per model", "limit", "has")
_NAMES_IN_A_LINE = 10


def write_tables(title: str, tables: list[SheetTable], army_rules: list[str], remarks: list[str]) -> str:
    """If there are units, the text is a rulebook that can be used at once. Items alone make a library."""
    tables = _without_repeats(tables, remarks)
    entries = [entry for table in tables for entry in table.entries]
    _link_equipment(tables, remarks)
    taken = {fold(entry.name) for entry in entries}
    stats = [each for table in tables for each in _columns(table) if each not in (*_LEADING_COLUMNS, "note")]
    declared = [
        ("category", _declared_names(entries, "in", "Category", taken, remarks)),
        ("kind", _declared_names(entries, "is", "Kind", taken, remarks)),
        ("stat", {fold(stat): stat for stat in stats}.values()),
    ]
    heading = f"rulebook {quoted(title or 'Units')}"
    is_book = any(table.sort == "units" for table in tables)
    lines = [f"# {tidy(each)}" for each in remarks] + ["", "language 1", heading if is_book else "", ""]
    for word, names in declared:
        written = [*map(format_name, names)]
        for start in range(0, len(written), _NAMES_IN_A_LINE):
            lines.append(f"{word} {', '.join(written[start : start + _NAMES_IN_A_LINE])}")
    by_line: dict[int, SheetEntry] = {}
    for table in (each for each in tables if each.entries):
        lines += ["", f"table of {table.sort}", *_rows(table)]
        by_line |= enumerate(table.entries, len(lines) - len(table.entries) + 1)
    for entry in (each for each in entries if each.rules):
        lines += ["", f"amend {format_name(entry.name)}", *(f"  {line}" for line in entry.rules)]
    text = "\n".join([*lines, "", *army_rules, ""])
    # A library can be loaded by itself only if it is given a heading.
    _check_that_it_loads(text if is_book else text + heading, by_line)
    return formatted(text)


def _without_repeats(tables: list[SheetTable], remarks: list[str]) -> list[SheetTable]:
    seen: dict[str, SheetEntry] = {}

    def is_new(entry: SheetEntry) -> bool:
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


def _link_equipment(tables: list[SheetTable], remarks: list[str]) -> None:
    """Fills `has` with the equipment that is among the items. The rest is kept as text."""
    items = {fold(each.name): each for table in tables if table.sort == "items" for each in table.entries}
    unknown: list[str] = []
    for entry in (each for table in tables for each in table.entries):
        linked, others = [], []
        for text in entry.names.pop("has", ()):
            count, what = ("", text) if fold(text) in items else _COUNTED.findall(text)[0]
            if item := items.get(fold(what)):
                linked.append(f"{count} {format_name(item.name)}".strip())
            else:
                others.append(text)
        entry.texts |= {"has": ", ".join(linked), UNKNOWN_EQUIPMENT: ", ".join(others)}
        unknown += others
    if unknown:
        remarks.append(
            "These are not among the spreadsheet's items, "
            f"so they are only text under `{UNKNOWN_EQUIPMENT}`: {listed(dict.fromkeys(unknown))}."
        )


def _declared_names(
    entries: list[SheetEntry], column: str, word: str, taken: set[str], remarks: list[str]
) -> Iterable[str]:
    """The categories or the kinds in a column. Each gets one spelling, and a name that nothing else has."""
    spellings: dict[str, str] = {}
    for entry in entries:
        labels = entry.names.get(column, [])
        for label in labels:
            if fold(label) not in spellings:
                free = unused_name(f"{label} {word}", taken) if fold(label) in taken else label
                if free != label:
                    remarks.append(f"The {word.lower()} {label} is called {free}, because its name is taken.")
                spellings[fold(label)] = free
                taken.add(fold(free))
        entry.names[column] = list(dict.fromkeys(spellings[fold(each)] for each in labels))
    return spellings.values()


def _columns(table: SheetTable) -> list[str]:
    """The columns that at least one entry fills."""
    order = dict.fromkeys((*_LEADING_COLUMNS, *table.columns.stats, UNKNOWN_EQUIPMENT, "note"))
    filled = {key for each in table.entries for key, value in (each.texts | each.names).items() if value}
    return [column for column in order if column in filled]


def _rows(table: SheetTable) -> Iterator[str]:
    columns = _columns(table)
    rows = [["name", *map(_cell, columns)], ["---"] * (1 + len(columns))]
    rows += ([_cell(each.name), *(_value(each, column) for column in columns)] for each in table.entries)
    return (f"  | {' | '.join(row)} |" for row in rows)


def _value(entry: SheetEntry, column: str) -> str:
    if column in entry.names:
        return ", ".join(map(format_name, entry.names[column]))
    text = entry.texts.get(column, "")
    return text if column == "has" else _cell(text)


def _cell(text: str) -> str:
    return quoted(text) if _NEEDS_QUOTES.search(text) else text


def _check_that_it_loads(text: str, by_line: dict[int, SheetEntry]) -> None:
    found = FoundFile(Source("the spreadsheet", text, "spreadsheet"), None, None)
    resolution = RulebookReader(lambda _: found).resolve([Reference("spreadsheet", None)])
    if resolution.ruleset is None:
        problem = next(each for each in resolution.problems if each.severity == "error")
        entry = by_line.get(problem.span.line) if problem.span else None
        where = f"{entry.name}, in {entry.row.place}," if entry else "The spreadsheet"
        raise UnreadableError(f"{where} cannot be written as Orbat: {problem.message}", problem.hint)
