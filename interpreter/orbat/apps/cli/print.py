"""`orbat print`. Each kind of output is imported where it is used, since a run needs only one."""

import os
import sys
from pathlib import Path
from typing import NoReturn

import click
from attrs import AttrsInstance

from orbat.apps.cli.console import Console, require_extra, stop_with, warn
from orbat.apps.cli.flags import EXIT_STATUS, checker_flags
from orbat.apps.cli.output_files import ensure_writable, write_output
from orbat.apps.cli.report import VERDICT_STYLES, print_report
from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.exchange.print.roster_sheet import UnprintableError, roster_sheet
from orbat.workspace.check_files import CheckedFile, FileChecker
from orbat.workspace.game_books import one_book
from orbat.workspace.lookup import Reference
from orbat.workspace.rulebook_store import RulebookStore

_PAGES = (".html", ".pdf")
_TEXTS = (".txt", ".md")
_SAVED = (".rosz", ".ros")


@click.command("print")
@click.argument("roster", metavar="[ROSTER]", required=False)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    help="Ends in .html or .pdf; for a roster also .txt, .md, .rosz or .ros.",
)
@checker_flags
def print_sheet(roster: str | None, output: str, checker: FileChecker) -> None:
    """Print a roster to play from or, with no roster, the army book.

    The exit status is the roster's verdict: 0 legal, 1 illegal, 2 undecided.

    \b
    Examples:
      orbat print my-army.roster -o my-army.pdf
      orbat print my-army.roster -o for-the-forum.md
      orbat print my-army.txt -r imported-game -o my-army.rosz
      orbat print -r nippon --with club-night -o nippon.pdf
    """
    suffixes = _PAGES if roster is None else _PAGES + _TEXTS + _SAVED
    if _suffix(output) not in suffixes:
        what = "an army book" if roster is None else "a roster"
        raise click.BadParameter(f"for {what} it must end in {listed(suffixes, 'or')}.", param_hint="-o")
    if _suffix(output) == ".pdf":
        require_extra("pdf", "A PDF")
    if roster is not None:
        ensure_writable(output, [roster])
        _print_roster(checker.check(roster), output)
    if checker.rulebook is None:
        raise click.UsageError("Name a roster, or a rulebook with -r.")
    if checker.points is not None:
        raise click.BadParameter("an army book is the same at every size.", param_hint="--points")
    ensure_writable(output)
    _print_book(checker.rulebook, checker.variants, output)


def _print_book(rulebook: str, variants: list[str], output: str) -> None:
    from orbat.exchange.print.army_book import army_book

    store = RulebookStore(watch=False)
    ruleset = store.ruleset([Reference(name) for name in (one_book(rulebook), *variants)])
    base = store.ruleset([Reference(ruleset.main.symbol.span.source.place)]) if ruleset.variants else None
    _write_page("book", army_book(ruleset, base), output)
    Console().line(f"Wrote {output}.")


def _print_roster(checked: CheckedFile, output: str) -> NoReturn:
    outcome = checked.outcome
    if checked.error:
        raise checked.error
    is_for_apps = _suffix(output) in _SAVED
    # The apps' format has no place for findings, or for words that were not read.
    has_remarks = outcome.passed_over or any(each.code != "no-limit" for each in outcome.findings)
    if outcome.verdict == "undecided" or (is_for_apps and has_remarks):
        print_report(checked, Console(sys.stderr))
    try:
        if _suffix(output) in _TEXTS:
            _write_text(checked, output)
        elif is_for_apps:
            _write_saved(checked, output)
        else:
            _write_page("roster", roster_sheet(outcome, checked.text), output)
    except UnprintableError as error:
        stop_with(f"error: {output} was not written. {error}")
    ending = "." if outcome.verdict == "legal" or is_for_apps else ", and it says so."
    verdict = (outcome.verdict, VERDICT_STYLES[outcome.verdict])
    Console().line(f"Wrote {output}. The roster is ", verdict, ending)
    sys.exit(EXIT_STATUS[outcome.verdict])


def _write_text(checked: CheckedFile, output: str) -> None:
    from orbat.exchange.print.army_identity import forced_limit
    from orbat.exchange.print.forum import as_text
    from orbat.workspace.lookup import book_name

    outcome, folder = checked.outcome, os.path.dirname(output)
    write_output(output, as_text(outcome, folder, markdown=_suffix(output) == ".md"))
    assert outcome.engine
    for book in (outcome.engine.ruleset.main.symbol, *outcome.engine.ruleset.variants):
        name, found = book_name(book, folder)
        if not found:
            warn(f"{output} names {name}. To check it, keep {book.span.source.name} beside it.")
    if (limit := forced_limit(outcome)) is not None:
        warn(f"These rules set another limit, so check {output} with --points {format_number(limit)}.")


def _write_saved(checked: CheckedFile, output: str) -> None:
    from orbat.exchange.print.saved_roster import as_saved_roster

    name = Path(output).stem
    saved = as_saved_roster(checked.outcome, checked.text, untitled=name)
    write_output(output, saved.zipped(name) if _suffix(output) == ".rosz" else saved.text)
    for warning in saved.warnings:
        warn(warning)


def _write_page(template: str, document: AttrsInstance, output: str) -> None:
    from orbat.exchange.print.render import as_html, as_pdf

    if _suffix(output) == ".html":
        write_output(output, as_html(template, document))
        return
    pdf = as_pdf(template, document)
    write_output(output, pdf.data)
    if pdf.missing:
        letters = listed(f"{letter} (U+{ord(letter):04X})" for letter in pdf.missing)
        warn(
            f"No font on this computer has {letters}, so {output} has a box in the place of each. "
            "Install a font for that script, such as one of the Noto fonts, and print again."
        )


def _suffix(output: str) -> str:
    return Path(output).suffix.lower()
