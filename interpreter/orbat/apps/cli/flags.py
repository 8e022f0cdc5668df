"""The flags and exit statuses that the commands share."""

import click

from orbat.base.numbers import Exact
from orbat.roster.header import number_in

EXIT_STATUS = {"legal": 0, "illegal": 1, "undecided": 2}


def _points(context: click.Context, flag: click.Parameter, text: str | None) -> Exact | None:
    limit = None if text is None else number_in(text)
    if text is not None and (limit is None or limit < 0):
        raise click.BadParameter("it must be a number of points, such as 2000.")
    return limit


rulebook_flag = click.option(
    "-r", "--rulebook", metavar="BOOK", help="A rulebook's file or bundled name. Wins over the header."
)
variants_flag = click.option(
    "--with",
    "variants",
    metavar="VARIANT",
    multiple=True,
    help="House rules to lay over it, in place of the header's. May be repeated; `none` is none.",
)
points_flag = click.option(
    "--points", metavar="N", callback=_points, help="The points limit. Wins over the header."
)
