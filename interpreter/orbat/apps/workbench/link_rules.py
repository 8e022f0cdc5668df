"""Changes the names by which a shared army and its files lead to their rules.

The army in a link is always at the top of the folder, and so are its files once they are kept.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from orbat.apps.workbench.moved_names import with_file_names, with_header_names
from orbat.apps.workbench.rule_owners import ClubRulebooks, is_unpublished_example
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import RulebookError
from orbat.rewrite.headers import with_header
from orbat.roster.header import books_named
from orbat.workspace.games import find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference

# The path that a file is to have, by its place now.
NewPaths = Mapping[str, str]


def roster_at_top(rulebooks: FolderRulebooks, text: str, home: str, new_paths: NewPaths) -> str:
    """The roster, with a header that leads from the top of the folder to the rules that it has in `home`."""
    return with_header_names(
        text, lambda name: _name_at_top(rulebooks, Reference(name, home, home), new_paths)
    )


def rules_at_top(rulebooks: FolderRulebooks, path: str, new_paths: NewPaths) -> str:
    """The text of a rulebook file, with names that lead from the top of the folder to the same files."""
    file = rulebooks.find(rulebooks.folder.reference(f"./{path}"))
    return with_file_names(
        file.source.text, lambda name: _name_at_top(rulebooks, file.beside(name), new_paths)
    )


def roster_under_club(rulebooks: FolderRulebooks, club: ClubRulebooks, text: str) -> str:
    """The roster, with a header that names the club's files in place of any others.

    Other house rules give way to those that they are laid over, so they cannot take a club's pack with them.
    """

    def clubs(name: str) -> list[tuple[str, str]]:
        return list(_club_files(rulebooks, club, rulebooks.folder.reference(name), set()))

    book, variants = books_named(text)
    if book and (found := clubs(book)) and found[0][0] != book:
        text = with_header(text, "Rulebook", found[0][0])
    packs = [name for each in variants for name, word in clubs(each) if word == "variant"]
    return text if packs == variants else with_header(text, "House rules", ", ".join(dict.fromkeys(packs)))


def _club_files(
    rulebooks: FolderRulebooks, club: ClubRulebooks, reference: Reference, seen: set[str]
) -> Iterator[tuple[str, str]]:
    """The name and the heading's word of the club's file, or else of each that the file is a variant of."""
    clubs, given = _found(club, reference), _found(rulebooks, reference)
    if clubs and not is_unpublished_example(club.folder, clubs.source):
        yield _name_at_top(club, reference, {}), heading_of(clubs.source).word
    elif given and given.source.place not in seen:
        seen.add(given.source.place)
        for base in heading_of(given.source).bases:
            yield from _club_files(rulebooks, club, given.beside(base), seen)


def _name_at_top(rulebooks: FolderRulebooks, reference: Reference, new_paths: NewPaths) -> str:
    """A name stays as it is wherever it can, since a changed text has another fingerprint."""
    folder = rulebooks.folder
    file = _found(rulebooks, reference)
    if file and file.source.place in new_paths:
        return new_paths[file.source.place].removesuffix(SUFFIX)
    if reference.folder is None or Path(reference.folder) == folder.root:
        return reference.name
    game = find_game(reference, rulebooks.find)
    place = os.path.realpath(game.folder) if game else file and file.source.place
    if place and folder.holds(place):
        name = folder.path_of(place).removesuffix(SUFFIX)
        return f"./{name}" if name.startswith("std/") else name
    return reference.name


def _found(rulebooks: FolderRulebooks, reference: Reference) -> FoundFile | None:
    with suppress(RulebookError):
        return rulebooks.find(reference)
    return None
