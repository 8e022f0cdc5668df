"""Finds the lists on a sheet: each row of headings, and the rows below it."""

from collections.abc import Iterator
from itertools import pairwise

from attrs import evolve, frozen

from orbat.compiler.syntax.tables import RULED
from orbat.formats.grids import Grid, GridRow

from .read_headings import heading_score, is_price, name_score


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
    scores = {
        index: score
        for index, row in enumerate(rows)
        if (is_one_column or len(row.cells) > 1) and (score := heading_score(row))
    }
    if is_one_column:
        texts = {index: cell.text for index in scores for cell in rows[index].cells.values()}
        return [max(texts, key=lambda index: name_score(texts[index]))] if texts else []
    # `Name: | Bob` is part of a title, if better headings follow.
    likely = (index for index, score in scores.items() if score == 2 or len(rows[index].cells) > 2)
    if (first := next(likely, min(scores, default=None))) is None:
        return []
    return [first, *(each for each in scores if each > first and _starts_new_list(rows, each, rows[first]))]


def _starts_new_list(rows: list[GridRow], index: int, first: GridRow) -> bool:
    """Below the first headings, a word such as `Weapon` is not enough, since it may be an entry's kind."""
    row = rows[index]
    if row.cells == first.cells or any(is_price(cell.text) for cell in row.cells.values()):
        return True
    set_apart = row.number > rows[index - 1].number + 1 or len(rows[index - 1].cells) == 1
    return set_apart and name_score(row.cells[min(row.cells)].text) > 2


def _merge_second_heading_row(headings: GridRow, below: list[GridRow]) -> tuple[GridRow, list[GridRow]]:
    """`Profile` may be merged across columns whose own headings stand in the next row."""
    if not below or any(cell.text[0].isdigit() for cell in below[0].cells.values()):
        return headings, below
    second = below[0].cells
    names = [index for index, cell in headings.cells.items() if name_score(cell.text)]
    if names and names[0] not in second and len(second) > 1 and second.keys() - headings.cells.keys():
        return evolve(headings, cells=dict(sorted({**headings.cells, **second}.items()))), below[1:]
    return headings, below
