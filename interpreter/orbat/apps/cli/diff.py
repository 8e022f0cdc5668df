"""`orbat diff`."""

import sys
from collections.abc import Sequence
from contextlib import closing, suppress

import click

from orbat.apps.cli.console import Console, counted
from orbat.apps.cli.flags import points_flag, variants_flag
from orbat.apps.cli.progress import with_progress
from orbat.apps.cli.report import VERDICT_STYLES
from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.check.checker import Checker
from orbat.formats.detect import is_saved_roster
from orbat.formats.text import UnreadableError
from orbat.tools.diff.changes import RulesetDiff
from orbat.tools.diff.properties import grouped
from orbat.tools.diff.rosters import effect_on_roster, house_rules_left_out
from orbat.tools.diff.summary import summarise
from orbat.tools.diff.versions import (
    BookPair,
    References,
    book_by_book,
    compare_one_book,
    versions,
    with_game_of_variants,
)
from orbat.workspace.author_files import FileLoader
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.check_files import read_roster
from orbat.workspace.game_checker import GameChecker
from orbat.workspace.games import find_game
from orbat.workspace.lookup import Reference, named_variants


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.argument("rosters", nargs=-1, metavar="[ROSTER]...")
@click.option("-r", "--rulebook", metavar="BOOK", help="Lay OLD and NEW, both variants, over this.")
@variants_flag("House rules to lay over both. May be repeated.")
@points_flag
def diff(
    old: str,
    new: str,
    rosters: Sequence[str],
    rulebook: str | None,
    variants: Sequence[str],
    points: Exact | None,
) -> None:
    """Say what changed in prices, options and rules, and what that does to rosters.

    OLD and NEW are files or bundled names: two versions of a rulebook, or one and a variant to lay over it.
    Games and imported folders are compared book by book.

    Order, comments and layout are no change. The exit status is 0 if nothing changed, 1 if something
    did, and 2 if a rulebook or a roster cannot be read.

    \b
    Examples:
      orbat diff nippon club-night
      orbat diff last-year/my-army.orbat my-army.orbat *.roster
      orbat diff club-night spring-open -r empire
      orbat diff old-world winter-gt
    """
    console, differ, all_judged = Console(), False, True
    names = with_game_of_variants(old, new, rulebook)
    games = sum(find_game(Reference(name)) is not None for name in names)
    pairs = book_by_book(names, _texts(rosters)) if games else [BookPair("", names, [], list(rosters))]
    if games == 1 and not rosters:
        sys.exit(int(_print_changes_to_game(pairs, named_variants(variants), console)))
    for title, (before, after, book), missing, own in pairs:
        if missing:
            console.line((title, "bold"), f" is not in {missing[0]}.")
            differ, all_judged = True, all_judged and not own
            continue
        stacks = versions(before, after, book, named_variants(variants))
        comparison = RulesetDiff(load_ruleset(stacks[0]), load_ruleset(stacks[1]))
        differ |= _print_changes(comparison, (before, after), console)
        all_judged &= _print_rosters(own, comparison, stacks, points)
    sys.exit(int(differ) if all_judged else 2)


def _texts(rosters: Sequence[str]) -> dict[str, str]:
    texts = dict.fromkeys(rosters, "")
    for name in rosters:
        with suppress(UnreadableError):
            texts[name] = read_roster(name)
    return texts


def _print_changes_to_game(pairs: list[BookPair], variants: list[str], console: Console) -> bool:
    """A variant changes many books alike, so each change is told once. Returns whether there are any."""
    titles_by_change: dict[str, list[str]] = {}
    loader = FileLoader()
    with closing(with_progress([pair.title for pair in pairs], True)) as titles:
        for title, pair in zip(titles, pairs, strict=True):
            for change in summarise(compare_one_book(pair, variants, loader)):
                titles_by_change.setdefault(change, []).append(title)
    groups = grouped(titles_by_change, lambda change: tuple(titles_by_change[change]))
    for books, changes in sorted(groups.items(), key=lambda group: -len(group[0])):
        console.line(("Every rulebook" if 1 < len(books) == len(pairs) else listed(books), "bold"))
        for change in changes:
            console.line("  ", change)
    console.line(f"{counted(len(titles_by_change), 'change')}." if groups else "No changes.")
    return bool(groups)


def _print_changes(comparison: RulesetDiff, names: tuple[str, str], console: Console) -> bool:
    """Returns whether anything changed."""
    titles = [
        " + ".join(each.name for each in (ruleset.main.symbol, *ruleset.variants))
        for ruleset in (comparison.old, comparison.new)
    ]
    console.line((" → ".join(titles if titles[0] != titles[1] else names), "bold"))
    lines = summarise(comparison)
    for line in lines:
        console.line("  ", line)
    console.line(f"{counted(len(lines), 'change')}." if lines else "No changes.")
    return bool(lines)


def _print_rosters(
    names: Sequence[str], comparison: RulesetDiff, stacks: Sequence[References], points: Exact | None
) -> bool:
    """Prints what the changes do to each roster. Returns False if neither version can judge one."""
    typed, folders = [Checker(comparison.old), Checker(comparison.new)], list[GameChecker]()
    console, all_judged = Console(), True
    for name in names:
        console.line()
        try:
            text = read_roster(name)
        except UnreadableError as error:
            console.line((name, "bold"), f": {error.full_message}")
            all_judged = False
            continue
        # A typed roster is checked against the very rulesets compared, so that it follows their renames.
        outcomes = [] if is_saved_roster(text) else [each.check(text, points) for each in typed]
        # In an imported game it may have allies from other books, which only the folder can find.
        undecided = all(each.verdict == "undecided" for each in outcomes)
        if not outcomes or (undecided and typed[0].reader.matcher.imported):
            folders = folders or list(map(GameChecker, stacks))
            outcomes = [each.check(text, points) for each in folders]
        before, after = outcomes
        found = effect_on_roster(before, after, comparison.counterparts)
        summary = found.summary if found.changed else f"unchanged ({found.summary})"
        console.line((name, "bold"), ": ", (summary, VERDICT_STYLES[after.verdict]))
        for reason in found.reasons:
            console.line("  ", reason)
        if left_out := house_rules_left_out(text, comparison.old, comparison.new):
            flags = " ".join(f"--with {each}" for each in left_out)
            note = f"Checked without its own house rules. To lay them over both, add {flags}."
            console.line((f"  {note}", "doubt"))
        all_judged &= (before.verdict, after.verdict) != ("undecided", "undecided")
    return all_judged
