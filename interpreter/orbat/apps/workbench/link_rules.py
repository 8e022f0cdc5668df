"""Changes the names by which a shared army and its files lead to their rules.

The army in a link is always at the top of the folder, and so are its files once they are kept.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from orbat.apps.workbench.rule_owners import ClubRulebooks, is_unpublished_example
from orbat.apps.workbench.rulebooks import FolderRulebooks
from orbat.base.problems import RulebookError
from orbat.compiler.syntax import tree
from orbat.rewrite.headers import with_header
from orbat.roster.header import books_named
from orbat.workspace.games import find_game
from orbat.workspace.headings import heading_of
from orbat.workspace.lookup import SUFFIX, FoundFile, Reference

# The path that a file is to have, by its place now.
NewPaths = Mapping[str, str]


def roster_at_top(rulebooks: FolderRulebooks, text: str, home: str, new_paths: NewPaths) -> str:
    """The roster, with a header that leads from the top of the folder to the rules that it has in `home`."""
    return _with_books(
        text, lambda name, _: [_name_at_top(rulebooks, Reference(name, home, home), new_paths)]
    )


def rules_at_top(rulebooks: FolderRulebooks, path: str, new_paths: NewPaths) -> str:
    """The text of a rulebook file, with names that lead from the top of the folder to the same files."""
    file = rulebooks.find(_at_top(rulebooks, f"./{path}"))
    text = file.source.text
    names = _file_names(rulebooks.file_loader.parse(file.source))
    for name in sorted(names, key=lambda each: each.span.start, reverse=True):
        if (new := _name_at_top(rulebooks, file.beside(name.text), new_paths)) != name.text:
            text = text[: name.span.start] + json.dumps(new, ensure_ascii=False) + text[name.span.end :]
    return text


def roster_under_club(rulebooks: FolderRulebooks, club: ClubRulebooks, text: str) -> str:
    """The roster, with a header that names the club's files in place of any others.

    Other house rules give way to those that they are laid over, so they cannot take a club's pack with them.
    """

    def names(name: str, is_variant: bool) -> list[str]:
        found = list(_club_files(rulebooks, club, _at_top(rulebooks, name), set()))
        if is_variant:
            return [name for name, word in found if word == "variant"]
        return [name for name, _ in found][:1] or [name]

    return _with_books(text, names)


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


def _with_books(text: str, names_for: Callable[[str, bool], list[str]]) -> str:
    """`names_for` is given each name in the header, and whether it is among the house rules."""
    book, variants = books_named(text)
    for key, old in (("Rulebook", [book] if book else []), ("House rules", variants)):
        new = [name for each in old for name in names_for(each, key == "House rules")]
        if new != old:
            text = with_header(text, key, ", ".join(dict.fromkeys(new)))
    return text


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


def _file_names(file: tree.File) -> Iterator[tree.Name]:
    for node in tree.all_nodes(file):
        if isinstance(node, tree.Heading):
            yield from node.bases
        elif isinstance(node, tree.Use):
            yield node.path
        elif isinstance(node, tree.Target | tree.Rule | tree.From) and node.book:
            yield node.book


def _at_top(rulebooks: FolderRulebooks, name: str) -> Reference:
    root = str(rulebooks.folder.root)
    return Reference(name, root, root)


def _found(rulebooks: FolderRulebooks, reference: Reference) -> FoundFile | None:
    with suppress(RulebookError):
        return rulebooks.find(reference)
    return None
