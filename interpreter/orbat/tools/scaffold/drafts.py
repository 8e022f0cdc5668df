"""The text of a new file. A variant uses its own book's names, and its test is tried first."""

import os
import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from string import Template

from orbat.base.problems import Problem, RulebookError
from orbat.base.spans import Source
from orbat.check.checker import Checker
from orbat.model.ruleset import Book, ResolvedEntry
from orbat.tools.test.expectations import misses
from orbat.workspace.loader import load_ruleset
from orbat.workspace.lookup import SUFFIX, Found, Reference, bundled, find
from orbat.workspace.reader import Reader

# Far more than one unit costs in any game, and so the test's army is always nearly empty.
_POINTS = 100_000
_MODELS = 5
_MOST_TRIES = 10
_NEEDS_NO_QUOTES = re.compile(r"[A-Z][A-Za-z']*( [A-Z][A-Za-z']*)*")


def rulebook_text(path: Path) -> str:
    return _filled("rulebook", title=_quoted(_title(path)))


def variant_text(path: Path, book: str) -> str:
    """Raises `RulebookError`."""
    ruleset = load_ruleset([Reference(book)])
    for resolved in islice(_examples(ruleset.main), _MOST_TRIES):
        name = resolved.symbol.name
        text = _filled(
            "variant",
            title=_quoted(_title(path)),
            book=_quoted(_as_seen_from(path, book)),
            advice=_quoted(f"{_title(path)}: full strength"),
            name=name if _NEEDS_NO_QUOTES.fullmatch(name) else _quoted(name),
            change=f"cost usual + 1 point{' per model' * resolved.sized}" if resolved.costs else "limit 2",
            points=str(_POINTS),
            pick=f"{_MODELS} {name}" if resolved.sized else name,
        )
        if _passes(path, text):
            return text
    message = f"{book} has no unit that can be checked by itself, so there is nothing to write a test with."
    hint = f"Start the file by hand, with the line `variant {_quoted(_title(path))} of {_quoted(book)}`."
    raise RulebookError([Problem("wrong-file", message, hint=hint)])


def _examples(book: Book) -> Iterator[ResolvedEntry]:
    """What may stand at a roster's top level, with units that have a price first."""
    entries = [choice.symbol for offer in book.army.offers for choice in offer.choices if not choice.book]
    entries += (included.entry for included in book.army.has)
    sheets = (book.entries[entry] for entry in dict.fromkeys(entries))
    yield from sorted(sheets, key=lambda resolved: (resolved.symbol.sort != "unit", not resolved.costs))


def _as_seen_from(path: Path, book: str) -> str:
    """`of` looks beside the new file, which need not be where the command is run."""
    place = find(Reference(book)).source.place
    for name, bundled_path in bundled().items():
        if os.path.realpath(bundled_path) == place and not (path.parent / f"{name}{SUFFIX}").exists():
            return name
    name = Path(os.path.relpath(place, os.path.realpath(path.parent))).as_posix().removesuffix(SUFFIX)
    return f"./{name}" if name.startswith("std/") else name


def _passes(path: Path, text: str) -> bool:
    draft = Reference(str(path))
    found = Found(Source(path.name, text, os.path.realpath(path)), str(path.parent), None)
    resolution = Reader(lambda reference: found if reference == draft else find(reference)).resolve([draft])
    if resolution.ruleset is None:
        raise RulebookError(resolution.problems)
    checker = Checker(resolution.ruleset)
    tests = [test for test in resolution.ruleset.tests if test.span.source is found.source]
    return not any(miss for test in tests for miss in misses(test, checker.check(test.roster)))


def _title(path: Path) -> str:
    words = " ".join(re.sub("[-_]", " ", path.stem).split()) or path.stem
    return words[:1].upper() + words[1:]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _filled(template: str, **values: str) -> str:
    text = (files("orbat.tools.scaffold") / "templates" / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(values)
