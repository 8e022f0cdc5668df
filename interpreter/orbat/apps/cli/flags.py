"""The flags and exit statuses that the commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from orbat.base.numbers import Exact
from orbat.roster.header import number_in

EXIT_STATUS = {"legal": 0, "illegal": 1, "undecided": 2}


def _points(context: click.Context, flag: click.Parameter, text: str | None) -> Exact | None:
    limit = None if text is None else number_in(text)
    if text is not None and (limit is None or limit < 0):
        raise click.BadParameter("it must be a number of points, such as 2000.")
    return limit


points_flag = click.option(
    "--points", metavar="N", callback=_points, help="The points limit. Wins over the header."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def variants_flag(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--with", "variants", metavar="VARIANT", multiple=True, help=purpose)


def checker_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `-r`, `--with` and `--points`, which the command gets as one `FileChecker` called `checker`."""
    # Imported here, because `orbat lint` has no use for it.
    from orbat.workspace.check_files import FileChecker

    @click.option("-r", "--rulebook", metavar="BOOK", help="A rulebook or a game. Wins over the header.")
    @variants_flag("House rules to lay over it, in place of the header's. May be repeated; `none` is none.")
    @points_flag
    @wraps(command)
    def with_checker(rulebook: str | None, variants: list[str], points: Exact | None, **others: Any) -> None:
        command(checker=FileChecker(rulebook, variants, points), **others)

    return with_checker
