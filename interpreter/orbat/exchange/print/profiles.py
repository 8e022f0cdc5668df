"""What a sheet and a book both print of an entry: tables of stats, named rules and plain notes.

A hand-written entry is printed as written. `orbat import` can keep named rules, further profiles and its own
bookkeeping only in kinds and notes, so for an imported game these are taken apart again.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.describe.names import is_made_up, shown_name, without_qualifier
from orbat.describe.notes import Note, Printed, Stats, read_note
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.workspace.imported.source_tree import SourceTree
from orbat.workspace.imported_folders import is_imported_folder

ColumnSets = Sequence[tuple[str, ...]]

_NONE = "–"
_BELOW = "see below"
# A longer value would crush the columns beside it. A list, such as a weapon's special rules, may be longer.
_LONGEST_CELL = 36
_LONGEST_LIST = 80
_NARROW_TABLE = 45
FEW_STATS = 2
# A stat that is too long for a cell is printed below its table, and a longer text may go to the glossary.
_LONGEST_STAT = 120
_LONGEST_FIGURE = 8
_LONGEST_ABBREVIATION = 4
_BLANK = ("-", _NONE, "N/A")
# New Recruit's marks for bold type and small capitals, and the arrow before one of a weapon's profiles.
_MARKUP = re.compile(r"\*\*+|\^\^|^➤ ?")
_BOOKKEEPING = re.compile(r"(Allowed|Any|Giver of) .*|.* (entry|Force)|Only")
# The data also has categories that are only there to be counted, such as "0-1 Giant per 1,000 points".
_NO_KEYWORD = re.compile(r"[0-9].*|.*_.*|(?!Faction: ).{33,}")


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


@frozen
class SortedNotes:
    """`rows` are named profiles, `texts` the notes that have a title, and `notes` the others."""

    name: str
    kinds: tuple[Symbol, ...]
    rows: tuple[tuple[str, Stats], ...]
    texts: tuple[NamedText, ...]
    notes: tuple[str, ...]


class NoteSorter:
    def __init__(self, ruleset: Ruleset) -> None:
        folder, file = os.path.split(ruleset.main.symbol.span.source.place)
        self.imported = is_imported_folder(folder)
        self._categories = _source_categories(folder, os.path.splitext(file)[0]) if self.imported else None
        names = sorted((stat.name for stat in ruleset.stats), key=len, reverse=True)
        self._stat = re.compile(f"({'|'.join(map(re.escape, names)) or '(?!)'}) (.+)")

    def of(self, resolved: ResolvedEntry, printed: Printed) -> SortedNotes:
        kinds, profile = sorted(resolved.kinds, key=lambda kind: kind.name), printed.profile
        if size := resolved.symbol.size:
            # Its name says these already.
            kinds = [kind for kind in kinds if kind is not size.unit and fold(kind.name) != fold(size.name)]
        if not self.imported:
            own = [
                (each.title, each.stats)
                for each in (profile, *printed.notes)
                if each is profile or each.stats
            ]
            written = tuple(str(note) for note in printed.notes if not note.stats)
            return SortedNotes(printed.name, tuple(kinds), tuple(own), (), written)
        # A game's stats are declared in one list, which mixes those of troops and weapons.
        order = {value.stat.name: place for place, value in enumerate(resolved.profile)}
        stats = sorted(profile.stats, key=lambda pair: order.get(pair[0], len(order)))
        row_name = shown_name(resolved.symbol) if profile.title == resolved.symbol.name else profile.title
        rows, texts, notes = list[tuple[str, Stats]](), [], []
        for note in (evolve(profile, title=row_name, stats=stats), *map(self._read, printed.notes)):
            title, text = _plain(note.title), _plain(note.text)
            cells = [(self.label(name), _plain(value)) for name, value in note.stats]
            row = [cell for cell in cells if len(cell[1]) <= _LONGEST_STAT]
            if not _is_row(row):
                row = []
            rest = (
                f"{name}: {value}"
                for name, value in cells
                if (name, value) not in row and value not in _BLANK
            )
            text = " · ".join(filter(None, (*rest, text)))
            if row:
                rows.append((title, row))
            if not title:
                notes.append(text)
            elif text or not (cells or note.title == row_name):
                texts.append(NamedText(title, text))
        titles = {resolved.symbol.name, *(read_note(note.text).title for note in resolved.notes)}
        titles |= {note.text for note in resolved.notes}
        shown = (kind for kind in kinds if not self._is_bookkeeping(kind, titles))
        name = shown_name(resolved.symbol) if printed.name == resolved.symbol.name else printed.name
        return SortedNotes(name, tuple(shown), tuple(rows), tuple(texts), tuple(notes))

    def label(self, name: str) -> str:
        """A kind's or a category's name, without the suffix that the importer added to make it unique."""
        return without_qualifier(name) if self.imported else name

    def labels(self, kinds: tuple[Symbol, ...]) -> str:
        return ", ".join(dict.fromkeys(self.label(kind.name) for kind in kinds))

    def rule_name(self, name: str) -> str:
        """It is empty if the importer made the name up, since that only repeats what the rule says."""
        return "" if self.imported and is_made_up(name) else name

    def may_be_named(self, kind: Symbol) -> bool:
        """Whether a reader can tell from the book which entries are of this kind."""
        return not self._is_bookkeeping(kind, set()) or kind.name.startswith("Any ")

    def _is_bookkeeping(self, kind: Symbol, titles: set[str]) -> bool:
        if not self.imported:
            return False
        name = self.label(kind.name)
        if self._categories is not None and kind.name not in self._categories:
            return True
        is_a_note = not titles.isdisjoint((kind.name, name, kind.name.rpartition(" (")[0]))
        return is_a_note or bool(_BOOKKEEPING.fullmatch(name) or _NO_KEYWORD.fullmatch(name))

    def _read(self, note: Note) -> Note:
        """Earlier imports wrote a profile as `Ogre: M 6; S 4; T 4; Eats a lot`: three stats and a text."""
        if note.stats or not note.title:
            return note
        parts, cells = note.text.split("; "), dict[str, str]()
        for part in parts:
            if (
                not (found := self._stat.fullmatch(part))
                or found[1] in cells
                or len(found[2]) > _LONGEST_CELL
            ):
                break
            cells[found[1]] = found[2]
        row = tuple(cells.items()) if len(cells) > FEW_STATS else ()
        last = self._stat.fullmatch("; ".join(parts[len(row) :]))
        if row and last and len(last[1]) > 1 and last[1] not in cells and len(last[2]) <= _LONGEST_STAT:
            return Note(note.title, stats=(*row, (last[1], last[2])))
        rest = map(self._with_colon, parts[len(row) :]) if cells and len(parts) > 1 else parts
        return Note(note.title, "; ".join(rest), row)

    def _with_colon(self, part: str) -> str:
        """`Range 12` as `Range: 12`. A stat of one letter is left alone: it may be a word such as "A"."""
        found = self._stat.fullmatch(part)
        return f"{found[1]}: {found[2]}" if found and len(found[1]) > 1 else part


def _source_categories(folder: str, book: str) -> set[str] | None:
    """The kinds that are categories in the game's data. None for an import that did not keep them."""
    tree = SourceTree(folder)
    try:
        return {each.kind for file in tree.file(book).visible for each in tree.file(file).categories}
    except UnreadableError:
        return None


def _plain(text: str) -> str:
    return _MARKUP.sub("", text)


def _is_row(cells: Stats) -> bool:
    """Whether several are figures. An ability with a timing and an effect reads better as a sentence."""
    return sum(len(value) <= _LONGEST_FIGURE for _, value in cells) > FEW_STATS


def one_of_each_name(texts: Mapping[NamedText, int]) -> set[NamedText]:
    """A glossary has one text under each name, so this keeps the one that saves most, by its count."""
    by_name: dict[str, NamedText] = {}
    for text in sorted(texts, key=lambda text: (-texts[text] * len(text.text), text.text)):
        by_name.setdefault(text.name, text)
    return set(by_name.values())


def column_sets(entries: Iterable[SortedNotes]) -> ColumnSets:
    """The sets of columns in a whole document, widest first."""
    found = {tuple(_cells(stats)) for entry in entries for _, stats in entry.rows}
    return sorted(found, key=lambda columns: (-len(columns), columns))


def stat_block(
    named: Iterable[tuple[str, Stats]], known: ColumnSets, texts: Iterable[NamedText]
) -> StatBlock:
    """Rows share a table if the stats of one are among those of the other, so weapons get their own."""
    groups: list[tuple[list[str], list[tuple[str, Stats]]]] = []
    remarks = []
    for name, stats in _without_repeats(named):
        remarks += [NamedText(f"{name}, {stat}", value) for stat, value in stats if not _fits_a_cell(value)]
        if not (cells := _cells(stats)):
            continue
        for columns, rows in groups:
            if cells.keys() <= set(columns) or cells.keys() >= set(columns):
                if len(cells) > len(columns):
                    columns[:] = cells
                rows.append((name, stats))
                break
        else:
            groups.append((list(cells), [(name, stats)]))
    tables = tuple(_table(columns, rows, known) for columns, rows in groups)
    return StatBlock(tables, (*remarks, *texts), any(_width(table) > _NARROW_TABLE for table in tables))


def _without_repeats(named: Iterable[tuple[str, Stats]]) -> list[tuple[str, Stats]]:
    """Leaves out a row if another of the same name says all that it does."""
    rows = {
        (name, frozenset(cell for cell in stats if cell[1] not in _BLANK)): stats for name, stats in named
    }
    return [
        (name, stats)
        for (name, said), stats in rows.items()
        if not any(name == other and said < more for other, more in rows)
    ]


def _cells(stats: Stats) -> dict[str, str]:
    return {stat: value for stat, value in stats if _fits_a_cell(value)}


def _fits_a_cell(value: str) -> bool:
    return len(value) <= (_LONGEST_CELL if value.endswith(".") else _LONGEST_LIST)


def _table(needed: list[str], named: list[tuple[str, Stats]], known: ColumnSets) -> StatTable:
    """A table that lacks only a stat or two gets them as blanks, and so lines up with its neighbours."""
    fuller = (each for each in known if set(needed) <= set(each) and 3 * len(each) <= 4 * len(needed))
    columns, rows = next(fuller, tuple(needed)), []
    filled = {stat for _, stats in named for stat, value in stats if value not in _BLANK}
    # A last column for remarks, such as a weapon's Notes, is often empty.
    while len(columns) > 1 and columns[-1] not in filled and len(columns[-1]) > _LONGEST_ABBREVIATION:
        columns = columns[:-1]
    for name, stats in named:
        row = dict.fromkeys(dict(stats), _BELOW) | _cells(stats)
        rows.append((name, *(row.get(column, _NONE) for column in columns)))
    return StatTable(columns, tuple(rows))


def _width(table: StatTable) -> int:
    """In characters, without the column of names."""
    columns = zip(table.columns, *(row[1:] for row in table.rows), strict=True)
    return sum(max(2, *map(len, column)) + 2 for column in columns)
