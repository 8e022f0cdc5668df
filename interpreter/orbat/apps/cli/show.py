"""`orbat show`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import click

from orbat.apps.cli.console import Console, counted, padded, screen_width, width
from orbat.apps.cli.flags import variants_flag
from orbat.apps.cli.show_unit import category_of, price_of, print_unit, size_of
from orbat.base.text import did_you_mean, fold, joined, listed
from orbat.check.checker import Checker
from orbat.exchange.print.profiles import NoteSorter
from orbat.formats.text import UnreadableError
from orbat.menus.samples import Listing, Samples
from orbat.roster.names import key_of, short_key, words_of
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.game_books import book_names, books_with_unit
from orbat.workspace.installed_games import plain_name
from orbat.workspace.lookup import Reference, named_variants

_WIDEST_NAME = 56
_WIDEST_PRICE = 12


class _Row(NamedTuple):
    """`force` is named if it is not the one that most units go in. `place` is that of the category."""

    force: str
    place: int
    category: str
    listing: Listing
    size: str
    price: str


@click.command("show")
@click.argument("book", metavar="GAME|BOOK")
@click.argument("words", nargs=-1, metavar="[UNIT]")
@click.option("--all", "in_full", is_flag=True, help="Leave nothing out of long lists and texts.")
@variants_flag("House rules to lay over it. May be repeated.")
def show(book: str, words: Sequence[str], in_full: bool, variants: Sequence[str]) -> None:
    """Say what a game, a rulebook or a unit has, and what it costs.

    For a game it lists the rulebooks, and for a rulebook the units. For a unit it gives the profile, the
    options and a line to paste into a roster. UNIT is a name, part of one, or a line of a roster.

    \b
    Examples:
      orbat show nippon
      orbat show nippon samurai
      orbat show old-world
      orbat show old-world/skaven "20 Clanrats: Shield"
    """
    console, unit = Console(), " ".join(words).strip()
    if (books := book_names(book)) is not None:
        found, unit = _books_meant(book, books, unit)
        if len(found) != 1:
            _print_books(book, found, unit, console)
            return
        [book] = found
    ruleset = load_ruleset([Reference(name) for name in (book, *named_variants(variants))])
    samples, sorter = Samples(Checker(ruleset)), NoteSorter(ruleset)
    if not unit:
        _print_book(book, samples, sorter, in_full, console)
        return
    whole, partly = _named(unit, samples.listings)
    if whole or len(partly) == 1:
        chosen, *others = whole or partly
        print_unit(samples.smallest(chosen), samples, sorter, in_full, console)
        if others:
            console.line()
            console.paragraph(f"See also: {listed(each.option.name for each in others)}.", screen_width())
    elif partly:
        console.line(f"{len(partly)} names in {ruleset.main.symbol.name} fit {unit}.")
        _print_rows(_rows(partly, samples, sorter), console)
    elif typed := samples.typed(unit):
        print_unit(typed, samples, sorter, in_full, console)
    else:
        hint = did_you_mean(unit, (each.option.name for each in samples.listings))
        raise UnreadableError(
            f"{ruleset.main.symbol.name} has no unit called {unit}, nor is that a line of a roster.",
            hint or f"`orbat show {shlex.quote(book)}` lists its units.",
        )


def _books_meant(game: str, books: dict[str, str], words: str) -> tuple[dict[str, str], str]:
    """The words after a game's name may be a rulebook or a unit. Gives the books, and the unit if any."""
    if not words or len(books) == 1:
        return books, words
    first, _, rest = words.partition(" ")
    for start, unit in ((words, ""), (first, rest)):
        for name, title in books.items():
            if plain_name(start) in (name.rpartition("/")[2], plain_name(title)):
                return {name: title}, unit
    if titled := {
        name: title for name, title in books.items() if set(words_of(words)) <= set(words_of(title))
    }:
        return titled, ""
    return books_with_unit(game, words), words


def _print_books(game: str, books: dict[str, str], unit: str, console: Console) -> None:
    if unit and not books:
        raise UnreadableError(f"No rulebook of {game} has a unit called {unit}.", "Try a part of the name.")
    having = f" with {unit}" if unit else ""
    having = having or ("" if books == book_names(game) else " of that name")
    console.line((game, "bold"), f" has {counted(len(books), 'rulebook')}{having}.")
    cells = max(map(width, books), default=0)
    for name in sorted(books):
        console.line(f"  {padded(name, cells)}  {books[name]}")
    if books:
        console.line(f"To see one: {shlex.join(['orbat', 'show', min(books), *filter(None, [unit])])}")


def _print_book(book: str, samples: Samples, sorter: NoteSorter, in_full: bool, console: Console) -> None:
    ruleset, cells = samples.checker.ruleset, screen_width()
    console.line((" + ".join(each.name for each in (ruleset.main.symbol, *ruleset.variants)), "bold"))
    offered = sorted((each for each, is_offered in samples.forces.items() if each and is_offered), key=len)
    # Each of a game's kinds of army may have its own copies of the inner forces.
    offered = [each for each in offered if len(each) == 1 or each[:1] == offered[0] or in_full]
    if forces := list(dict.fromkeys(each[-1].name for each in offered)):
        console.paragraph(
            f"Forces: {joined(forces, 'and') if in_full else listed(forces)}.", cells, rest="  "
        )
    console.paragraph("Each price is for the smallest unit, with only what it must have.", cells)
    shown = [each for each in samples.listings if each.usual or in_full]
    rows = _rows(shown, samples, sorter)
    _print_rows(rows, console)
    console.line()
    if hidden := len(samples.listings) - len(shown):
        console.paragraph(f"{hidden} more can be taken only in some armies. --all lists them too.", cells)
    if rows:
        console.line(f'To see one: orbat show {shlex.quote(book)} "{rows[0].listing.option.name}"')


def _rows(listings: list[Listing], samples: Samples, sorter: NoteSorter) -> list[_Row]:
    order = {sorter.label(each.name): at for at, each in enumerate(samples.checker.ruleset.main.categories)}
    counts = Counter(each.forces for each in samples.listings if each.usual and each.option.compiled.is_unit)
    usual_forces = max(counts, key=counts.__getitem__, default=())
    rows = []
    for listing in listings:
        sample, category = samples.smallest(listing), category_of(listing.option, sorter)
        force = next((each.name for each in listing.forces if each not in usual_forces), "")
        rows.append(
            _Row(force, order.get(category, len(order)), category, listing, size_of(sample), price_of(sample))
        )
    with_units = {row.category for row in rows if row.listing.option.compiled.is_unit and row.price != "free"}
    # Imported data is in no order, and starts with the settings of its app.
    if sorter.imported:
        rows.sort(key=lambda row: fold(row.listing.option.name))
    return sorted(rows, key=lambda row: (row.force, row.category not in with_units, row.place, row.category))


def _print_rows(rows: list[_Row], console: Console) -> None:
    names = min(_WIDEST_NAME, max((width(row.listing.option.name) for row in rows), default=0))
    sizes = max((len(row.size) for row in rows), default=0)
    prices = max((len(row.price) for row in rows if len(row.price) <= _WIDEST_PRICE), default=0)
    for (force, category), own in groupby(rows, key=lambda row: (row.force, row.category)):
        console.line()
        console.line((category, "bold"), f", in {force}" if force else "")
        for row in own:
            name, remark = padded(row.listing.option.name, names), "  (only in some armies)"
            console.line(
                f"  {name}  {row.size:>{sizes}}  {row.price:>{prices}}",
                ("" if row.listing.usual else remark, "dim"),
            )


def _named(words: str, listings: list[Listing]) -> tuple[list[Listing], list[Listing]]:
    """The units that have exactly this name, best first, and those whose name has all these words."""
    key, wanted = key_of(words), set(words_of(words))
    whole = [
        each
        for each in listings
        if key
        in (
            key_of(each.option.name),
            short_key(each.option.entry.name),
            *map(key_of, each.option.resolved.akas),
        )
    ]
    whole.sort(key=lambda each: (fold(each.option.name) != fold(words), not each.usual))
    partly = [
        each
        for each in listings
        if fold(words) in fold(each.option.name) or (wanted and wanted <= set(words_of(each.option.name)))
    ]
    return whole, partly
