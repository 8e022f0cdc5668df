"""Writes a site's terms into an army's header, so that its text means the same wherever it is sent."""

from contextlib import suppress
from functools import partial

from orbat.apps.workbench.edits import set_header
from orbat.apps.workbench.folder import BUNDLED
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import RulebookError
from orbat.rewrite.headers import header_value
from orbat.workspace.games import books_of
from orbat.workspace.lookup import Reference, name_from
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
    folder, root = rulebooks.folder, str(rulebooks.folder.root)
    variants = (path for path, file in folder.published.items() if file.kind == "variant")
    packs = [folder.reference(f"./{path}") for path in variants if not path.startswith(BUNDLED)]
    with suppress(RulebookError):
        if packs and (book := rulebooks.books_for(text, root)[0]):
            place = rulebooks.find(book).source.place
            fitting = [pack for pack in packs if place in _books_covered(pack, rulebooks)]
            return name_from(folder.root, fitting[0]) if len(fitting) == 1 else ""
    return ""


def _books_covered(pack: Reference, rulebooks: FolderRulebooks) -> set[str]:
    """Their places."""
    books = (book for covered in covered_by([pack], rulebooks.find) for book in books_of(covered))
    return {rulebooks.find(book).source.place for book in books}
