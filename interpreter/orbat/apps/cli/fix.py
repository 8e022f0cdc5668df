"""`orbat fix`."""

import click

from orbat.apps.cli.console import require_extra
from orbat.apps.cli.flags import points_flag, rulebook_flag, variants_flag
from orbat.apps.cli.solving import solve_roster, write_flag
from orbat.apps.cli.time_limit import seconds_flag
from orbat.base.numbers import Exact
from orbat.model.ruleset import Ruleset
from orbat.tools.solve.interface import Answer, SearchControl
from orbat.workspace.check_files import FileChecker


@click.command("fix")
@click.argument("roster")
@rulebook_flag
@variants_flag
@points_flag
@seconds_flag
@write_flag
def fix(
    roster: str,
    rulebook: str | None,
    variants: tuple[str, ...],
    points: Exact | None,
    seconds: float,
    write: bool,
) -> None:
    """Print the legal roster nearest to this one: the fewest changed lines, then the fewest points moved.

    ROSTER is a file, or - for standard input. The changes are listed on standard error. Ctrl-C stops the
    search with the best so far.

    The exit status is 0 if there is a legal roster, 1 if it is proved that there is none, and 2 if none was
    found or the roster cannot be read.

    \b
    Examples:
      orbat fix my-army.roster
      orbat fix my-army.txt -r nippon --points 2000 --write
    """
    require_extra("solve", "orbat fix")

    def solve(ruleset: Ruleset, text: str, control: SearchControl) -> Answer:
        # Imported here, because the solver is an optional extra.
        from orbat.tools.solve.fix import fix as fix_roster

        return fix_roster(ruleset, text, points, control)

    solve_roster(roster, FileChecker(rulebook, variants, points), solve, seconds, write)
