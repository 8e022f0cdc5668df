"""The terms that a site gives an army. They go into its header, to be sent with it."""

import os
from contextlib import suppress
from functools import partial

from orbat.apps.workbench.edits import set_header
from orbat.apps.workbench.folder import BUNDLED, Folder
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import RulebookError
from orbat.rewrite.headers import header_value
from orbat.workspace.games import Game, books_of
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.lookup import FoundFile, Reference, name_from
from orbat.workspace.named_rules import covered_by


def with_fixed_terms(text: str, rulebooks: FolderRulebooks, home: str) -> str:
    """The text as it is, unless this is an event's own site."""
    if not (terms := rulebooks.folder.terms):
        return text
    lines = {
        "Rulebook": terms.books[0] if len(terms.books) == 1 else None,
        "House rules": None if terms.variants is None else ", ".join(terms.variants),
        "Points": terms.points,
    }
    for key, value in lines.items():
        if value is not None and header_value(text, key) != value:
            text = set_header(text, partial(rulebooks.engine, home=home), key, value)
    return text


def usual_pack(text: str, rulebooks: FolderRulebooks) -> str:
    """The club's own pack for the book that the roster names. Empty unless it has exactly one."""
    folder = rulebooks.folder
    with suppress(RulebookError):
        if club_packs(folder) and (book := rulebooks.books_for(text, str(folder.root))[0]):
            fitting = packs_for(rulebooks.find(book).source.place, rulebooks)
            return name_from(folder.root, folder.reference(f"./{fitting[0]}")) if len(fitting) == 1 else ""
    return ""


def club_packs(folder: Folder) -> list[str]:
    """The paths of the house rules that the club wrote."""
    variants = (path for path, file in folder.published.items() if file.kind == "variant")
    return [path for path in variants if not path.startswith(BUNDLED)]


def packs_for(book: str, rulebooks: FolderRulebooks) -> list[str]:
    """Those of the club's packs that are for the rulebook at this place."""

    def find(reference: Reference) -> FoundFile:
        # To read another imported game, a site would have to download it, and it may be offline.
        beside = reference.folder
        if beside and os.path.realpath(beside) != os.path.dirname(book) and is_imported_folder(beside):
            raise RulebookError([])
        return rulebooks.find(reference)

    def is_book(covered: Game | Reference) -> bool:
        with suppress(RulebookError):
            return any(find(each).source.place == book for each in books_of(covered))
        return False

    def is_for_book(path: str) -> bool:
        return any(map(is_book, covered_by([rulebooks.folder.reference(f"./{path}")], find)))

    return rulebooks.keep((packs_for, book), lambda: list(filter(is_for_book, club_packs(rulebooks.folder))))
