"""Decides what each column of a list holds, and whether the list is of units or of items."""

from collections.abc import Mapping
from itertools import count
from typing import Literal

from attrs import frozen

from orbat.base.text import fold, listed
from orbat.compiler.syntax.tables import COLUMNS
from orbat.formats.grids import quote
from orbat.formats.text import UnreadableError

from .find_lists import SheetList
from .read_headings import (
    ITEM_WORDS,
    UNIT_WORDS,
    column_of,
    name_score,
    sounds_like_a_rule,
    sounds_like_a_size,
    words_of,
)

# The stat that holds, as text, any equipment that is not among the spreadsheet's items.
UNKNOWN_EQUIPMENT = "Comes with"
_MIN_STATS_OF_A_UNIT = 4

TableSort = Literal["units", "items"]


@frozen
class SheetColumns:
    """`name` is the index of the names. `by_index` has the Orbat column or stat for each one that is read."""

    name: int
    by_index: Mapping[int, str]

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
        column = column_of(heading)
        if index > name and fold(heading) == fold(header.cells[name].text if name in header.cells else ""):
            raise header.refusal(
                index, "heads a second list", "Put it below the first, or on a sheet of its own."
            )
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
    columns = SheetColumns(name, dict(sorted(by_index.items())))
    if rules := [quote(stat) for stat in columns.stats if sounds_like_a_rule(stat)]:
        remarks.append(
            f"What stands under {listed(rules)} is shown on the profile, and is not checked as a rule."
        )
        if "points" in by_index.values() and any(map(sounds_like_a_size, columns.stats)):
            remarks.append(
                "A price is that of a whole entry. If it is for one model, head it `Points per model`."
            )
    return columns


def unused_name(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is among the folded names in `taken`."""
    candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if fold(each) not in taken)


def guess_sort(sheet_list: SheetList, columns: SheetColumns, file: str, remarks: list[str]) -> TableSort:
    """Goes by the heading of the names, then by the titles and the file's name, and last by the columns."""
    heading = sheet_list.headings.cells.get(columns.name)
    for title in (heading.text if heading else "", *sheet_list.titles, file.replace("_", " ")):
        words = set(words_of(title))
        if (of_units := bool(words & UNIT_WORDS)) != bool(words & ITEM_WORDS):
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
    likeliest = max(header.cells, key=lambda index: name_score(header.cells[index].text))
    first = _first_text_column(sheet_list)
    score = name_score(header.cells[likeliest].text)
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
    known = {index for index, cell in headings.items() if column_of(cell.text) not in ("", "has")}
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
