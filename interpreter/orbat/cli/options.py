"""The flags and exit statuses that the commands share."""

from typing import Annotated

import typer

from orbat.common.numbers import Exact
from orbat.roster.header import number_in

STATUS = {"legal": 0, "illegal": 1, "undecided": 2}

RulebookOption = Annotated[
    str | None,
    typer.Option(
        "-r", "--rulebook", metavar="BOOK", help="A rulebook's file or bundled name. Wins over the header."
    ),
]
VariantsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="VARIANT",
        help="House rules to lay over it, in place of the header's. May be repeated; `none` is none.",
    ),
]
PointsOption = Annotated[
    str | None, typer.Option("--points", metavar="N", help="The points limit. Wins over the header.")
]


def points_limit(text: str | None) -> Exact | None:
    limit = None if text is None else number_in(text)
    if text is not None and (limit is None or limit < 0):
        raise typer.BadParameter("it must be a number of points, such as 2000.", param_hint="--points")
    return limit
