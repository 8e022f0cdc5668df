"""`orbat check`."""

import os
from typing import Annotated

import typer

from orbat.cli.answers import Answers
from orbat.cli.desk import Desk
from orbat.cli.options import PointsOption, RulebookOption, VariantsOption, points_limit


def check(
    rosters: Annotated[
        list[str],
        typer.Argument(metavar="ROSTER...", help="Roster files, or folders of them; - is standard input."),
    ],
    rulebook: RulebookOption = None,
    variants: VariantsOption = None,
    points: PointsOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also show how each price and each rule's figures were reached.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    csv: Annotated[
        str | None, typer.Option("--csv", metavar="FILE", help="Write the table for a spreadsheet.")
    ] = None,
    html: Annotated[
        str | None, typer.Option("--html", metavar="FILE", help="Write a page with each player's findings.")
    ] = None,
) -> None:
    """Price rosters and say whether they are legal.

    One roster gets a report, and several get a table. With -r, --with and --points all given, no header
    can change the rules. `--with none` allows no house rules.

    The exit status is 0 if all are legal, 1 if some are illegal, and 2 if some are undecided.

    \b
    Examples:
      orbat check my-army.roster
      orbat check my-army.txt -r nippon --points 2000 --explain
      orbat check entries -r nippon --with club-night --points 1500 --html results.html
      orbat check *.roster --json
    """
    desk, answers = Desk(rulebook, variants, points_limit(points)), Answers(as_json, explain)
    alone = len(rosters) == 1 and (rosters[0] == "-" or not os.path.isdir(rosters[0]))
    if alone and csv is None and html is None:
        answers.give(desk.check(rosters[0]))
    else:
        from orbat.cli.event import check_event

        check_event(rosters, desk, answers, tabled=not (alone or as_json), csv=csv, html=html)
    raise typer.Exit(answers.status)
