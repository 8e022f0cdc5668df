"""Puts the stats of several things into as few tables as will read well."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

Stats = Sequence[tuple[str, str]]
Layouts = Sequence[tuple[str, ...]]

_NONE = "–"
_BELOW = "see below"
# A longer value is a sentence, and would crush the columns beside it.
LONGEST_CELL = 36
_NARROW_TABLE = 45


@frozen
class Note:
    name: str
    text: str


@frozen
class Table:
    """Each row starts with its name, which has no column heading."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@frozen
class Profile:
    """`remarks` are the stats that are prose. A `wide` profile needs the page's whole width."""

    tables: tuple[Table, ...] = ()
    remarks: tuple[Note, ...] = ()
    wide: bool = False


def one_of_each_name(texts: Mapping[Note, int]) -> set[Note]:
    """Of two texts with one name, a glossary can have only the commoner. The values are counts."""
    by_name: dict[str, Note] = {}
    for text in sorted(texts, key=lambda text: (-texts[text], text.text)):
        by_name.setdefault(text.name, text)
    return set(by_name.values())


def layouts_of(profiles: Iterable[Stats]) -> Layouts:
    """The sets of columns in a whole document, widest first."""
    found = {tuple(stat for stat, value in stats if len(value) <= LONGEST_CELL) for stats in profiles}
    return sorted(found, key=lambda columns: (-len(columns), columns))


def profile_of(named: Iterable[tuple[str, Stats]], layouts: Layouts) -> Profile:
    """Rows share a table if the stats of one are among those of the other, so weapons get their own."""
    groups: list[tuple[list[str], list[tuple[str, dict[str, str]]]]] = []
    remarks = []
    for name, stats in dict.fromkeys((name, tuple(stats)) for name, stats in named):
        remarks += [Note(f"{name}, {stat}", value) for stat, value in stats if len(value) > LONGEST_CELL]
        if not (cells := {stat: value for stat, value in stats if len(value) <= LONGEST_CELL}):
            continue
        row = dict.fromkeys(dict(stats), _BELOW) | cells
        for columns, rows in groups:
            if cells.keys() <= set(columns) or cells.keys() >= set(columns):
                columns[:] = cells if len(cells) > len(columns) else columns[:]
                rows.append((name, row))
                break
        else:
            groups.append((list(cells), [(name, row)]))
    for columns, _ in groups:
        # A table that lacks only a stat or two gets them as blanks, and so lines up with its neighbours.
        fuller = (each for each in layouts if set(columns) <= set(each) and 3 * len(each) <= 4 * len(columns))
        columns[:] = next(fuller, columns)
    tables = tuple(
        Table(
            tuple(columns), tuple((name, *(row.get(each, _NONE) for each in columns)) for name, row in rows)
        )
        for columns, rows in groups
    )
    return Profile(tables, tuple(remarks), any(_width(table) > _NARROW_TABLE for table in tables))


def _width(table: Table) -> int:
    """In letters, without the names."""
    columns = zip(table.columns, *(row[1:] for row in table.rows), strict=True)
    return sum(max(2, *map(len, column)) + 2 for column in columns)
