"""Finds the lists on a sheet by their headings, in several languages, and decides what each column holds."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, pairwise
from typing import Literal

from attrs import evolve, frozen

from orbat.base.text import fold
from orbat.compiler.syntax.tables import COLUMNS, RULED
from orbat.formats.grids import Grid, GridRow, quote
from orbat.formats.text import UnreadableError

# These words are as `words_of` leaves them, so `has` is `ha` and `alias` is `alia`.
_UNIT_WORDS = {"unit", "troop", "regiment", "character", "model", "einheit", "unité", "unidad", "unità"}
_ITEM_WORDS = {"item", "equipment", "wargear", "gear", "upgrade", "option"}
_ITEM_WORDS |= {"weapon", "armour", "armor", "armoury"}
_NAMES = {"name", "entry", "nom", "nombre", "nome", "naam", "nazwa", "namn"}
_POINTS = {"point", "pt", "cost", "price", "pv"}
_POINTS |= {"punkte", "punto", "punti", "punten", "punkty", "kosten", "coût"}
_BESIDE_POINTS = {"value", "in", "base", "basic", "per", "unit", "item"}
_PER_MODEL = {"model", "figure", "fig", "each", "man"}
_COLUMNS = {
    "in": {"in", "category", "section", "slot", "role", "kategorie", "catégorie", "categoría", "categoria"},
    "is": {"is", "kind", "type", "keyword", "unit type", "troop type", "item type", "weapon type"},
    "aka": {"aka", "alia", "aliase", "also known a", "other name"},
    "has": {"ha", "come with", "equipment", "wargear", "gear", "weapon"},
    "limit": {"limit", "army limit", "max per army", "maximum per army"},
    "note": {"note", "description", "comment", "remark"},
}

# The stat that holds, as text, any equipment that is not among the spreadsheet's items.
UNKNOWN_EQUIPMENT = "Comes with"
_MIN_STATS_OF_A_UNIT = 4

TableSort = Literal["units", "items"]


def words_of(heading: str) -> list[str]:
    """The words in lower case, each without a final `s`."""
    return [word.removesuffix("s") if len(word) > 2 else word for word in re.findall(r"\w+", fold(heading))]


def _name_score(heading: str) -> int:
    """How surely this heads the names: 4 for `Name`, 3 for `Unit`, 2 for `Weapons`, 1 for `Unit type`."""
    words = set(words_of(heading))
    if not words or not words <= _NAMES | _UNIT_WORDS | _ITEM_WORDS | {"type", "magic"}:
        return 0
    if words & _NAMES:
        return 4
    if not words & (_UNIT_WORDS | _ITEM_WORDS):
        return 0
    if "type" in words:
        return 1
    return 3 if words & (_UNIT_WORDS - {"model"} | {"item"}) else 2


def _column_of(heading: str) -> str:
    """The column of an Orbat table that the heading stands for. Empty for a stat."""
    words = words_of(heading)
    if words == ["ppm"] or (set(words) & _POINTS and set(words) <= _POINTS | _BESIDE_POINTS | _PER_MODEL):
        return "points per model" if words == ["ppm"] or set(words) & _PER_MODEL else "points"
    return next((column for column, known in _COLUMNS.items() if " ".join(words) in known), "")


def _is_price(heading: str) -> bool:
    return _column_of(heading).startswith("points")


def heading_score(row: GridRow) -> int:
    """2 for a row that heads both names and prices, 1 for one that heads either, and otherwise 0."""
    texts = [cell.text for cell in row.cells.values()]
    found = any(map(_name_score, texts)) + any(map(_is_price, texts))
    return found if found == 2 or not any(text[0].isdigit() for text in texts) else 0


@frozen
class SheetList:
    """`titles` are the cells above its headings, nearest first, and then the name of its sheet."""

    titles: tuple[str, ...]
    sheet: str
    headings: GridRow
    rows: tuple[GridRow, ...]


def find_lists(grid: Grid, remarks: list[str]) -> Iterator[SheetList]:
    rows = [row for row in grid.rows if not all(RULED.fullmatch(cell.text) for cell in row.cells.values())]
    starts = _heading_rows(rows)
    if rows and not starts:
        remarks.append(
            f"The sheet {grid.title} has no headings such as Name and Points, and was passed over."
        )
        return
    above = rows[: starts[0]] if starts else []
    for start, end in pairwise([*starts, len(rows)]):
        headings, below = _merge_second_heading_row(rows[start], rows[start + 1 : end])
        next_title = []
        while end < len(rows) and below and len(below[-1].cells) == 1:
            next_title.append(below.pop())
        if not below:
            above += [headings, *reversed(next_title)]
            continue
        remarks += (f"{passed_over(row)}: it is above the headings." for row in above)
        titles = (cell.text for row in reversed(above) for cell in row.cells.values())
        yield SheetList((*titles, grid.title), grid.title, headings, tuple(below))
        above = next_title[::-1]
    remarks += (f"{passed_over(row)}: no entries stand below it." for row in above)


def passed_over(row: GridRow) -> str:
    """The start of a remark. A row's place begins with `row`."""
    return f"R{row.place[1:]}, {row.quote}, was passed over"


def _heading_rows(rows: list[GridRow]) -> list[int]:
    is_one_column = all(len(row.cells) == 1 for row in rows)
    candidates = [index for index, row in enumerate(rows) if is_one_column or len(row.cells) > 1]
    scores = {index: score for index in candidates if (score := heading_score(rows[index]))}
    if is_one_column:
        texts = {index: cell.text for index in scores for cell in rows[index].cells.values()}
        return [max(texts, key=lambda index: _name_score(texts[index]))] if texts else []
    # `Name: | Bob` is part of a title, if better headings follow.
    likely = (index for index, score in scores.items() if score == 2 or len(rows[index].cells) > 2)
    if (first := next(likely, min(scores, default=None))) is None:
        return []
    return [first, *(each for each in scores if each > first and _starts_new_list(rows, each, rows[first]))]


def _starts_new_list(rows: list[GridRow], index: int, first: GridRow) -> bool:
    """Below the first headings, a word such as `Weapon` is not enough, since it may be an entry's kind."""
    row = rows[index]
    if row.cells == first.cells or any(_is_price(cell.text) for cell in row.cells.values()):
        return True
    set_apart = row.number > rows[index - 1].number + 1 or len(rows[index - 1].cells) == 1
    return set_apart and _name_score(row.cells[min(row.cells)].text) > 2


def _merge_second_heading_row(headings: GridRow, below: list[GridRow]) -> tuple[GridRow, list[GridRow]]:
    """`Profile` may be merged across columns whose own headings stand in the next row."""
    if not below or any(cell.text[0].isdigit() for cell in below[0].cells.values()):
        return headings, below
    second = below[0].cells
    names = [index for index, cell in headings.cells.items() if _name_score(cell.text)]
    if names and names[0] not in second and len(second) > 1 and second.keys() - headings.cells.keys():
        return evolve(headings, cells=dict(sorted({**headings.cells, **second}.items()))), below[1:]
    return headings, below


@frozen
class SheetColumns:
    """`name` is the index of the names. `by_index` has the Orbat column or stat for each one that is read.

    It `prices_whole_units` if a heading such as `Points per unit` says so.
    """

    name: int
    by_index: Mapping[int, str]
    prices_whole_units: bool

    @property
    def stats(self) -> list[str]:
        return [column for column in self.by_index.values() if column not in COLUMNS]


def read_columns(sheet_list: SheetList, remarks: list[str]) -> SheetColumns:
    header = sheet_list.headings
    _refuse_split_cells(sheet_list)
    name = _name_column(sheet_list, remarks)
    by_index = {name: "name"}
    filled = {index for row in sheet_list.rows if len(row.cells) > 1 for index in row.cells}
    for index in sorted(filled - {name}):
        cells = [row.cells[index] for row in sheet_list.rows if index in row.cells]
        place = header.column(index)
        if index not in header.cells:
            remarks.append(
                f"All of {place}, from {quote(cells[0].text)}, was passed over: it has no heading."
            )
            continue
        heading = header.cells[index].text.removesuffix(":").strip()
        column = _column_of(heading)
        if index > name and fold(heading) == fold(header.cells[name].text if name in header.cells else ""):
            hint = "Put it below the first, or on a sheet of its own."
            raise header.refusal(index, "heads a second list", hint)
        if column.startswith("points") and column in by_index.values():
            raise header.refusal(index, "heads a second column of prices", "Delete or rename one of the two.")
        if column and column not in by_index.values():
            by_index[index] = column
        elif heading in ("#", "") or fold(heading) in ("no", "no.", "nr", "nr.", "id"):
            remarks.append(f"{quote(heading)} in {place} was passed over: it only numbers the rows.")
        elif all(cell.is_date for cell in cells):
            remarks.append(f"{quote(heading)} in {place} was passed over: it holds dates.")
        else:
            taken = {*COLUMNS, fold(UNKNOWN_EQUIPMENT), *map(fold, by_index.values())}
            by_index[index] = unused_name(heading, taken)
    prices = [header.cells[index].text for index, column in by_index.items() if column == "points"]
    is_whole = "points per model" in by_index.values() or any("unit" in words_of(each) for each in prices)
    return SheetColumns(name, dict(sorted(by_index.items())), is_whole)


def unused_name(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is among the folded names in `taken`."""
    candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if fold(each) not in taken)


def guess_sort(sheet_list: SheetList, columns: SheetColumns, file: str, remarks: list[str]) -> TableSort:
    """Goes by the heading of the names, then by the titles and the file's name, and last by the columns."""
    heading = sheet_list.headings.cells.get(columns.name)
    for title in (heading.text if heading else "", *sheet_list.titles, file.replace("_", " ")):
        words = set(words_of(title))
        if (of_units := bool(words & _UNIT_WORDS)) != bool(words & _ITEM_WORDS):
            return "units" if of_units else "items"
    has_unit_column = any(each in ("in", "has", "points per model") for each in columns.by_index.values())
    sort: TableSort = "units" if has_unit_column or len(columns.stats) >= _MIN_STATS_OF_A_UNIT else "items"
    other = "Item" if sort == "units" else "Unit"
    remarks.append(
        f"The entries below {sheet_list.headings.place} were taken for {sort}. "
        f"If they are not, head the column of names `{other}`."
    )
    return sort


def _name_column(sheet_list: SheetList, remarks: list[str]) -> int:
    header = sheet_list.headings
    likeliest = max(header.cells, key=lambda index: _name_score(header.cells[index].text))
    first = _first_text_column(sheet_list)
    score = _name_score(header.cells[likeliest].text)
    # In `Warrior | Weapons | Points`, the weapons are not the entries.
    if first is None or score > 2 or (score and first >= likeliest):
        return likeliest
    remarks.append(
        f"The names below {header.place} were taken from {header.column(first)}. "
        "If that is wrong, head the right column `Name`."
    )
    return first


def _first_text_column(sheet_list: SheetList) -> int | None:
    """The first column of words that is not known to hold something else."""
    headings = sheet_list.headings.cells
    known = {index for index, cell in headings.items() if _column_of(cell.text) not in ("", "has")}
    rows = (row for row in sheet_list.rows if len(row.cells) > 1)
    places = (index for row in rows for index, cell in row.cells.items() if cell.text[0].isalpha())
    return min((index for index in places if index not in known), default=None)


def _refuse_split_cells(sheet_list: SheetList) -> None:
    """A delimiter inside a cell pushes the rest of its row to the right, under the wrong headings."""
    width = sheet_list.headings.fields
    uneven = len({row.fields for row in sheet_list.rows}) > 1
    for row in (row for row in sheet_list.rows if row.fields > width and len(row.cells) > 1):
        digits = {index for index, cell in row.cells.items() if cell.text.isdecimal()}
        if max(row.cells) >= width or (uneven and any(index + 1 in digits for index in digits)):
            raise UnreadableError(
                f"There are more cells in {row.place}, {row.quote}, than in the row of headings.",
                "If a comma has split a cell such as 4,5, put that cell in quotes. "
                "Give every column a heading.",
            )
