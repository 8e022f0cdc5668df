"""`orbat fill`."""

import click

from orbat.apps.cli.console import refuse, require_extra
from orbat.apps.cli.flags import points_flag, rulebook_flag, variants_flag
from orbat.apps.cli.solving import solve_roster, write_flag
from orbat.apps.cli.time_limit import seconds_flag
from orbat.base.numbers import Exact
from orbat.formats.text import UnreadableError
from orbat.model.ruleset import Ruleset
from orbat.tools.solve.interface import Answer, SearchControl
from orbat.workspace.check_files import FileChecker, read_roster


@click.command("fill")
@click.argument("roster")
@rulebook_flag
@variants_flag
@points_flag
@click.option(
    "--owned", metavar="FILE", help="Use only what this collection lists. It is typed like a roster."
)
@click.option(
    "--seed", metavar="N", type=click.IntRange(0), default=0, help="Another number gives another army."
)
@seconds_flag
@write_flag
def fill(
    roster: str,
    rulebook: str | None,
    variants: tuple[str, ...],
    points: Exact | None,
    owned: str | None,
    seed: int,
    seconds: float,
    write: bool,
) -> None:
    """Spend the points that a roster has left, and print it. From a header alone, build a whole army.

    ROSTER is a file, or - for standard input. What is added is listed on standard error. Ctrl-C stops the
    search with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fill my-army.roster --write
      orbat fill my-army.roster --owned my-models.txt --seed 2
      echo "Points: 2000" | orbat fill - -r nippon
    """
    require_extra("solve", "orbat fill")
    try:
        collection = None if owned is None else read_roster(owned)
    except UnreadableError as error:
        refuse(error.full_message)

    def solve(ruleset: Ruleset, text: str, control: SearchControl) -> Answer:
        # Imported here, because the solver is an optional extra.
        from orbat.tools.solve.fill import fill as fill_roster

        return fill_roster(ruleset, text, points, seed, collection, control)

    solve_roster(roster, FileChecker(rulebook, variants, points), solve, seconds, write)
