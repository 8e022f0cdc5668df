"""Decides what each column of a list holds, and whether the list is of units or of items."""

from collections.abc import Mapping
from itertools import count

from attrs import frozen

from orbat.base.text import fold, listed
from orbat.compiler.syntax.tables import COLUMNS
from orbat.exchange.importing.spreadsheets import headings
from orbat.exchange.importing.spreadsheets.lists import List
from orbat.formats.grids import quote
from orbat.formats.text import UnreadableError

# The column for equipment that names no item.
UNLINKED = "Comes with"
_LEAST_STATS_OF_A_UNIT = 4


@frozen
class Columns:
    """`by_place` has the Orbat column, or the stat, of each column that is read."""

    name: int
    by_place: Mapping[int, str]

    @property
    def stats(self) -> list[str]:
        return [column for column in self.by_place.values() if column not in COLUMNS]


def columns_of(found: List, remarks: list[str]) -> Columns:
    top = found.headings
    _refuse_split_cells(found)
    name = _name_column(found, remarks)
    by_place = {name: "name"}
    filled = {at for row in found.rows if len(row.cells) > 1 for at in row.cells}
    for at in sorted(filled - {name}):
        cells = [row.cells[at] for row in found.rows if at in row.cells]
        if at not in top.cells:
            remarks.append(
                f"All of {top.column(at)}, from {quote(cells[0].text)}, was passed over: it has no heading."
            )
            continue
        heading = top.cells[at].text.removesuffix(":").strip()
        column = headings.column_of(heading)
        if at > name and fold(heading) == fold(top.cells[name].text if name in top.cells else ""):
            raise top.refusal(at, "heads a second list", "Put it below the first, or on a sheet of its own.")
        if column.startswith("points") and column in by_place.values():
            raise top.refusal(at, "heads a second column of prices", "Delete or rename one of the two.")
        if column and column not in by_place.values():
            by_place[at] = column
        elif heading in ("#", "") or fold(heading) in ("no", "no.", "nr", "nr.", "id"):
            remarks.append(f"{quote(heading)} in {top.column(at)} was passed over: it only numbers the rows.")
        elif all(cell.is_date for cell in cells):
            remarks.append(f"{quote(heading)} in {top.column(at)} was passed over: it holds dates.")
        else:
            by_place[at] = unused(heading, {*COLUMNS, fold(UNLINKED), *map(fold, by_place.values())})
    columns = Columns(name, dict(sorted(by_place.items())))
    if rules := [quote(stat) for stat in columns.stats if headings.sounds_like_a_rule(stat)]:
        remarks.append(
            f"What stands under {listed(rules)} is shown on the profile, and is not checked as a rule."
        )
        if "points" in by_place.values() and any(map(headings.sounds_like_a_size, columns.stats)):
            remarks.append(
                "A price is that of a whole entry. If it is for one model, head it `Points per model`."
            )
    return columns


def unused(name: str, taken: set[str]) -> str:
    """`taken` are folded."""
    candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if fold(each) not in taken)


def sort_of(found: List, columns: Columns, file: str, remarks: list[str]) -> str:
    """By the heading of the names, then by the titles, and last by the other columns."""
    heading = found.headings.cells.get(columns.name)
    for title in (heading.text if heading else "", *found.titles, file.replace("_", " ")):
        words = set(headings.words_of(title))
        if (of_units := bool(words & headings.UNITS)) != bool(words & headings.ITEMS):
            return "units" if of_units else "items"
    said = {*columns.by_place.values()} & {"in", "has", "points per model"}
    sort, other = (
        ("units", "Item") if said or len(columns.stats) >= _LEAST_STATS_OF_A_UNIT else ("items", "Unit")
    )
    remarks.append(
        f"The entries below {found.headings.place} were taken for {sort}. "
        f"If they are not, head the column of names `{other}`."
    )
    return sort


def _name_column(found: List, remarks: list[str]) -> int:
    top = found.headings
    likeliest = max(top.cells, key=lambda at: headings.naming(top.cells[at].text))
    first = _first_words(found)
    sureness = headings.naming(top.cells[likeliest].text)
    # In `Warrior | Weapons | Points`, the weapons are not the entries.
    if first is None or sureness > 2 or (sureness and first >= likeliest):
        return likeliest
    remarks.append(
        f"The names below {top.place} were taken from {top.column(first)}. "
        "If that is wrong, head the right column `Name`."
    )
    return first


def _first_words(found: List) -> int | None:
    """The first column of words that is not known to hold something else."""
    known = {
        at for at, cell in found.headings.cells.items() if headings.column_of(cell.text) not in ("", "has")
    }
    rows = (row for row in found.rows if len(row.cells) > 1)
    places = (at for row in rows for at, cell in row.cells.items() if cell.text[0].isalpha())
    return min((at for at in places if at not in known), default=None)


def _refuse_split_cells(found: List) -> None:
    """A delimiter inside a cell pushes the rest of its row to the right, under the wrong headings."""
    width = found.headings.fields
    uneven = len({row.fields for row in found.rows}) > 1
    for row in (row for row in found.rows if row.fields > width and len(row.cells) > 1):
        digits = {at for at, cell in row.cells.items() if cell.text.isdecimal()}
        if max(row.cells) >= width or (uneven and any(at + 1 in digits for at in digits)):
            raise UnreadableError(
                f"There are more cells in {row.place}, {row.quote}, than in the row of headings.",
                "If a comma has split a cell such as 4,5, put that cell in quotes. "
                "Give every column a heading.",
            )
