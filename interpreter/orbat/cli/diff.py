"""`orbat diff`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from orbat.cli.console import Console
from orbat.cli.options import PointsOption, points_limit
from orbat.common.numbers import Exact
from orbat.common.problems import RulebookError

if TYPE_CHECKING:
    from orbat.comparing.changes import Comparison


def diff(
    old: Annotated[
        str, typer.Argument(metavar="OLD", help="A rulebook or a variant: a file or a bundled name.")
    ],
    new: Annotated[
        str, typer.Argument(metavar="NEW", help="Another version of it, or a variant to lay over it.")
    ],
    rosters: Annotated[
        list[str] | None, typer.Argument(metavar="[ROSTER]...", help="Rosters to check under both.")
    ] = None,
    rulebook: Annotated[
        str | None,
        typer.Option("-r", "--rulebook", metavar="BOOK", help="Lay OLD and NEW, both variants, over this."),
    ] = None,
    variants: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="VARIANT", help="House rules to lay over both. May be repeated."),
    ] = None,
    points: PointsOption = None,
) -> None:
    """Say what changed in prices, options and rules, and what that does to rosters.

    Order, comments and layout are no change. The exit status is 0 if nothing changed, 1 if something
    did, and 2 if a rulebook or a roster cannot be read.

    \b
    Examples:
      orbat diff nippon club-night
      orbat diff last-year/my-army.orbat my-army.orbat *.roster
      orbat diff club-night spring-open -r empire
    """
    from orbat.comparing.changes import Comparison
    from orbat.comparing.telling import told
    from orbat.comparing.versions import versions

    console, limit = Console(), points_limit(points)
    try:
        comparison = Comparison(*versions(old, new, rulebook, variants or ()))
    except RulebookError as error:
        Console(sys.stderr).lines(str(error))
        raise typer.Exit(2) from None
    titles = [
        " + ".join(each.name for each in (ruleset.main.thing, *ruleset.variants))
        for ruleset in (comparison.old, comparison.new)
    ]
    console.line((" → ".join(titles if titles[0] != titles[1] else (old, new)), "bold"))
    lines = told(comparison)
    for line in lines:
        console.line("  ", line)
    console.line(f"{len(lines)} change{'s' * (len(lines) > 1)}." if lines else "No changes.")
    all_read = _print_rosters(rosters or [], comparison, limit, console)
    raise typer.Exit(int(bool(lines)) if all_read else 2)


def _print_rosters(names: list[str], comparison: "Comparison", limit: Exact | None, console: Console) -> bool:
    """Whether each could be judged under at least one of the two."""
    from orbat.checking.checker import Checker
    from orbat.cli.desk import read_roster
    from orbat.cli.report import VERDICT_STYLES
    from orbat.comparing.rosters import effect, house_rules_left_out
    from orbat.loading.files import Unreadable

    checkers, all_read = (Checker(comparison.old), Checker(comparison.new)), True
    for name in names:
        console.line()
        try:
            text = read_roster(name)
        except Unreadable as error:
            console.line((name, "bold"), f": {error.message} {error.hint}")
            all_read = False
            continue
        before, after = (checker.check(text, limit) for checker in checkers)
        found = effect(before, after, comparison.identities)
        summary = found.summary if found.changed else f"unchanged ({found.summary})"
        console.line((name, "bold"), ": ", (summary, VERDICT_STYLES[after.verdict]))
        for reason in found.reasons:
            console.line("  ", reason)
        if left_out := house_rules_left_out(text, comparison.old, comparison.new):
            flags = " ".join(f"--with {each}" for each in left_out)
            console.line(
                (f"  Checked without its own house rules. To lay them over both, add {flags}.", "doubt")
            )
        all_read &= (before.verdict, after.verdict) != ("undecided", "undecided")
    return all_read
