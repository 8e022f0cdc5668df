"""Finds the lists on a sheet: each row of headings, and the rows below it."""

from collections.abc import Iterator
from itertools import pairwise

from attrs import evolve, frozen

from orbat.compiler.syntax.tables import RULED
from orbat.exchange.importing.spreadsheets.headings import is_price, likeness, naming
from orbat.formats.grids import Grid, Row


@frozen
class List:
    """`titles` are what stands above it, the nearest first, and then the name of its sheet."""

    titles: tuple[str, ...]
    sheet: str
    headings: Row
    rows: tuple[Row, ...]


def lists_in(grid: Grid, remarks: list[str]) -> Iterator[List]:
    rows = [row for row in grid.rows if not all(RULED.fullmatch(cell.text) for cell in row.cells.values())]
    starts = _heading_rows(rows)
    if rows and not starts:
        remarks.append(
            f"The sheet {grid.title} has no headings such as Name and Points, and was passed over."
        )
        return
    above = rows[: starts[0]] if starts else []
    for start, end in pairwise([*starts, len(rows)]):
        headings, below = _with_second_line(rows[start], rows[start + 1 : end])
        next_title = []
        while end < len(rows) and below and len(below[-1].cells) == 1:
            next_title.append(below.pop())
        if not below:
            above += [headings, *reversed(next_title)]
            continue
        remarks += (f"{passed_over(row)}: it is above the headings." for row in above)
        titles = (cell.text for row in reversed(above) for cell in row.cells.values())
        yield List((*titles, grid.title), grid.title, headings, tuple(below))
        above = next_title[::-1]
    remarks += (f"{passed_over(row)}: no entries stand below it." for row in above)


def passed_over(row: Row) -> str:
    return f"R{row.place[1:]}, {row.quote}, was passed over"


def _heading_rows(rows: list[Row]) -> list[int]:
    narrow = all(len(row.cells) == 1 for row in rows)
    likely = {
        at: like for at, row in enumerate(rows) if (narrow or len(row.cells) > 1) and (like := likeness(row))
    }
    if narrow:
        return (
            [max(likely, key=lambda at: naming(*(cell.text for cell in rows[at].cells.values())))]
            if likely
            else []
        )
    # `Name: | Bob` is part of a title, if better headings follow.
    first = next(
        (at for at, like in likely.items() if like == 2 or len(rows[at].cells) > 2), min(likely, default=0)
    )
    return [at for at in likely if at == first or (at > first and _starts_again(rows, at, rows[first]))]


def _starts_again(rows: list[Row], at: int, first: Row) -> bool:
    """Among entries, a word such as `Weapon` is not enough: it may be an entry's kind."""
    row = rows[at]
    if row.cells == first.cells or any(is_price(cell.text) for cell in row.cells.values()):
        return True
    set_apart = row.number > rows[at - 1].number + 1 or len(rows[at - 1].cells) == 1
    return set_apart and naming(row.cells[min(row.cells)].text) > 2


def _with_second_line(headings: Row, below: list[Row]) -> tuple[Row, list[Row]]:
    """`Profile` may be merged across columns whose own headings stand in the next row."""
    if not below or any(cell.text[0].isdigit() for cell in below[0].cells.values()):
        return headings, below
    second = below[0].cells
    names = [at for at, cell in headings.cells.items() if naming(cell.text)]
    if names and names[0] not in second and len(second) > 1 and second.keys() - headings.cells.keys():
        return evolve(headings, cells=dict(sorted({**headings.cells, **second}.items()))), below[1:]
    return headings, below
