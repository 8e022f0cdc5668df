"""`orbat check`."""

import json
import sys
from typing import Annotated

import typer

from orbat.cli.console import Console
from orbat.cli.desk import Desk
from orbat.cli.options import STATUS, PointsOption, RulebookOption, VariantsOption, points_limit
from orbat.cli.report import print_report


def check(
    rosters: Annotated[
        list[str], typer.Argument(metavar="ROSTER...", help="Roster files; - is standard input.")
    ],
    rulebook: RulebookOption = None,
    variants: VariantsOption = None,
    points: PointsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Price rosters and say whether they are legal.

    The exit status is 0 if all are legal, 1 if some are illegal, and 2 if some are undecided.

    \b
    Examples:
      orbat check my-army.roster
      orbat check my-army.txt -r nippon --points 2000
      orbat check *.roster -r nippon --with club-night --json
    """
    desk, console, status = Desk(rulebook, variants, points_limit(points)), Console(), 0
    reported: set[str] = set()
    for place, name in enumerate(rosters):
        checked = desk.check(name)
        status = max(status, STATUS[checked.outcome.verdict])
        if as_json:
            print(json.dumps(checked.outcome.to_dict(name)))
            continue
        if place:
            console.line()
        if checked.error and str(checked.error) not in reported:
            reported.add(str(checked.error))
            Console(sys.stderr).lines(f"{checked.error}\n")
        print_report(checked, console)
    raise typer.Exit(status)
