"""Writes the text of a new rulebook or variant from a template."""

import os
import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from string import Template

from orbat.base.problems import Problem, RulebookError
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.workspace.cached_load import load_lazily
from orbat.workspace.games import Game, find_game
from orbat.workspace.lookup import Reference, name_from

# Far more than one unit costs in any game, so that the test's army is always nearly empty.
_POINTS = 100_000
_MODELS = 5
_MAX_TRIES = 10
_NEEDS_NO_QUOTES = re.compile(r"[A-Z][A-Za-z']*( [A-Z][A-Za-z']*)*")


def rulebook_text(path: Path) -> str:
    return _filled("rulebook", title=_quoted(title_of(path)))


def variant_text(path: Path, book: str, passes_tests: Callable[[Path, str], bool]) -> str:
    """`book` may be a game. Tries units in turn, until one gives a passing test. Raises `RulebookError`."""
    game = find_game(Reference(book))
    base = _game_name_from(path.parent, game) if game else name_from(path.parent, Reference(book))
    for header, resolved in islice(_examples_with_header(book, game), _MAX_TRIES):
        name = resolved.symbol.name
        new_cost = "cost usual + 1 point per model" if resolved.sized else "cost usual + 1 point"
        text = _filled(
            "variant",
            title=_quoted(title_of(path)),
            book=_quoted(base),
            header=header,
            advice=_quoted(f"{title_of(path)}: full strength"),
            name=name if _NEEDS_NO_QUOTES.fullmatch(name) else _quoted(name),
            change=new_cost if resolved.costs else "limit 2",
            points=str(_POINTS),
            pick=f"{_MODELS} {name}" if resolved.sized else name,
        )
        if passes_tests(path, text):
            return text
    message = f"{book} has no unit that can be checked by itself, so there is nothing to write a test with."
    hint = f"Start the file by hand, with the line `variant {_quoted(title_of(path))} of {_quoted(base)}`."
    raise RulebookError([Problem("wrong-file", message, hint=hint)])


def _game_name_from(folder: Path, game: Game) -> str:
    if game.reference.folder is None:
        return game.reference.name
    return Path(os.path.relpath(game.folder, folder)).as_posix()


def _examples_with_header(book: str, game: Game | None) -> Iterator[tuple[str, ResolvedEntry]]:
    """In a game, a test has to say which rulebook it is for."""
    books = (
        {f"Rulebook: {name}\n  ": game.book(name) for name in game.books} if game else {"": Reference(book)}
    )
    for header, reference in books.items():
        yield from ((header, each) for each in _examples(load_lazily([reference]).main))


def _examples(book: Book) -> Iterator[ResolvedEntry]:
    """The entries that may stand at a roster's top level or in an imported force."""
    holders, examples = [book.army], dict[ResolvedEntry, None]()
    for holder in holders:
        entries = [choice.symbol for offer in holder.offers for choice in offer.choices if not choice.book]
        entries += (included.entry for included in holder.has)
        for resolved in (book.entries[entry] for entry in entries):
            if (
                resolved not in examples
                and resolved.symbol.sort == "force"
                and resolved.symbol.span.source.imported
            ):
                holders.append(resolved)
            examples[resolved] = None
    # Units that have a price come first.
    yield from sorted(examples, key=lambda resolved: (resolved.symbol.sort != "unit", not resolved.costs))


def title_of(path: Path) -> str:
    words = " ".join(re.sub("[-_]", " ", path.stem).split()) or path.stem
    return words[:1].upper() + words[1:]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _filled(template: str, **values: str) -> str:
    text = (files("orbat.tools.scaffold") / "templates" / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(values)
