"""Works out the terms of an event's own site from the options that name them."""

import os
from pathlib import Path

from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.rulebooks import HeaderOverrides
from orbat.base.numbers import format_number
from orbat.workspace import lookup
from orbat.workspace.cached_load import load_lazily
from orbat.workspace.games import books_of, find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.lookup import SUFFIX, Reference, name_from, unreadable_rulebook
from orbat.workspace.named_rules import covered_by


def in_folder(name: str, root: Path) -> Reference:
    """A name is looked for in the folder, but may also be a path to a file there, as a shell completes it."""
    place = Path(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
    is_path = place.is_relative_to(root) and any(map(os.path.exists, (name, name + SUFFIX)))
    return Reference(place.relative_to(root).as_posix() if is_path else name, str(root))


def fixed_terms(given: HeaderOverrides, root: Path) -> FixedTerms | None:
    """None if nothing is fixed. Raises `RulebookError`."""
    points = None if given.points is None else format_number(given.points)
    if not given.names_rules:
        return None if points is None else FixedTerms(None, None, points, [], [])
    packs = [in_folder(name, root) for name in given.variants or ()]
    book = in_folder(given.rulebook, root) if given.rulebook else None
    if book and not find_game(book) and heading_of(lookup.find(book).source).word == "variant":
        packs, book = [book, *packs], None
    headings = [heading_of(lookup.find(pack).source) for pack in packs]
    for pack, heading in zip(packs, headings, strict=True):
        if heading.word != "variant":
            raise unreadable_rulebook(f"{pack.name} is not house rules.", "Name a rulebook with -r.")
    covered = [find_game(book) or book] if book else list(covered_by(packs, lookup.find))
    books = [each for choice in covered for each in books_of(choice)]
    # Each pack may load by itself, and yet not with this book or the other packs.
    if books:
        load_lazily([books[0], *packs])
    return FixedTerms(
        rulebook=book.name if book else None,
        variants=[name_from(root, pack) for pack in packs],
        points=points,
        titles=[heading.title for heading in headings],
        books=list(dict.fromkeys(name_from(root, each) for each in books)),
    )
