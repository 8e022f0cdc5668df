"""Puts the stats of several entries into as few tables as will read well."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

Stats = Sequence[tuple[str, str]]
ColumnSets = Sequence[tuple[str, ...]]

_NONE = "–"
_BELOW = "see below"
# A longer value is a sentence, and would crush the columns beside it.
LONGEST_CELL = 36
_NARROW_TABLE = 45


@frozen
class NamedText:
    name: str
    text: str


@frozen
class StatTable:
    """Each row starts with its name, which has no column heading."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@frozen
class StatBlock:
    """`remarks` are the stats that are prose. A `wide` block needs the page's whole width."""

    tables: tuple[StatTable, ...] = ()
    remarks: tuple[NamedText, ...] = ()
    wide: bool = False


def one_of_each_name(texts: Mapping[NamedText, int]) -> set[NamedText]:
    """A glossary has only one text under each name, so this keeps the commonest. The values are counts."""
    by_name: dict[str, NamedText] = {}
    for text in sorted(texts, key=lambda text: (-texts[text], text.text)):
        by_name.setdefault(text.name, text)
    return set(by_name.values())


def column_sets(profiles: Iterable[Stats]) -> ColumnSets:
    """The sets of columns in a whole document, widest first."""
    found = {tuple(stat for stat, value in stats if len(value) <= LONGEST_CELL) for stats in profiles}
    return sorted(found, key=lambda columns: (-len(columns), columns))


def stat_block(named: Iterable[tuple[str, Stats]], known_columns: ColumnSets) -> StatBlock:
    """Rows share a table if the stats of one are among those of the other, so weapons get their own."""
    groups: list[tuple[list[str], list[tuple[str, dict[str, str]]]]] = []
    remarks = []
    for name, stats in dict.fromkeys((name, tuple(stats)) for name, stats in named):
        remarks += [NamedText(f"{name}, {stat}", value) for stat, value in stats if len(value) > LONGEST_CELL]
        if not (cells := {stat: value for stat, value in stats if len(value) <= LONGEST_CELL}):
            continue
        row = dict.fromkeys(dict(stats), _BELOW) | cells
        for columns, rows in groups:
            if cells.keys() <= set(columns) or cells.keys() >= set(columns):
                if len(cells) > len(columns):
                    columns[:] = cells
                rows.append((name, row))
                break
        else:
            groups.append((list(cells), [(name, row)]))
    for columns, _ in groups:
        # A table that lacks only a stat or two gets them as blanks, and so lines up with its neighbours.
        fuller = (
            each for each in known_columns if set(columns) <= set(each) and 3 * len(each) <= 4 * len(columns)
        )
        columns[:] = next(fuller, columns)
    tables = tuple(
        StatTable(
            tuple(columns), tuple((name, *(row.get(each, _NONE) for each in columns)) for name, row in rows)
        )
        for columns, rows in groups
    )
    return StatBlock(tables, tuple(remarks), any(_width(table) > _NARROW_TABLE for table in tables))


def _width(table: StatTable) -> int:
    """In characters, without the column of names."""
    columns = zip(table.columns, *(row[1:] for row in table.rows), strict=True)
    return sum(max(2, *map(len, column)) + 2 for column in columns)
