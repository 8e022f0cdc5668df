"""Renames a symbol in every file of the workspace, or says why that would not be safe."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve, frozen

from orbat.apps.lsp.mentions import files_that_may_name, is_same, mention_at, mentions_in, references
from orbat.apps.lsp.rosters import Mention, rosters_in
from orbat.apps.lsp.workspace import EditorDocument, EditorWorkspace
from orbat.base.spans import Span
from orbat.base.text import fold, printable, with_article
from orbat.compiler.syntax.tokens import is_plain_name
from orbat.model.symbols import Symbol
from orbat.workspace.lookup import package_folder


@frozen
class SpanEdit:
    span: Span
    text: str


class RenameError(Exception):
    """The rename is not safe. The text is the whole message."""


def as_rulebook_name(name: str, quoted: bool = False) -> str:
    """The name as a rulebook has to write it."""
    if is_plain_name(name) and not quoted:
        return name
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def renamable(document: EditorDocument, offset: int) -> Mention:
    """The name at the cursor, if it can be renamed. Raises `RenameError`."""
    mention = mention_at(document, offset)
    if mention is None:
        raise RenameError("There is no name here to rename.")
    if len(mention.symbols) > 1:
        written = mention.span.text
        raise RenameError(f"{written} stands for several things here. Rename one where it is declared.")
    symbol = mention.symbols[0]
    if size := symbol.size:
        raise RenameError(f"Rename {size.unit.name} or {size.name} where it is declared.")
    home = Path(symbol.span.source.place)
    shipped = any(home.is_relative_to(package_folder(name).resolve()) for name in ("rulebooks", "stdlib"))
    if shipped and not any(home.is_relative_to(Path(root).resolve()) for root in document.workspace.roots):
        raise RenameError(f"{symbol.name} is declared in {symbol.span.source.name}, which comes with Orbat.")
    return mention


def rename(document: EditorDocument, offset: int, name: str) -> list[SpanEdit]:
    """Raises `RenameError`. A roster that uses an alias is left as it is."""
    symbol, name = renamable(document, offset).symbols[0], " ".join(name.split())
    name = name[1:-1] if len(name) > 2 and name[0] == name[-1] == '"' else name
    if not name or printable(name) != name:
        raise RenameError("That cannot be a name.")
    edits: dict[str, list[SpanEdit]] = {}
    for other, mention in references(document, symbol):
        if len(mention.symbols) > 1 and not mention.option and not other.is_roster:
            raise RenameError(f"At {mention.span.where}, {mention.span.text} also stands for something else.")
        if not mention.by_alias:
            in_roster = other.is_roster or _in_test(other, mention.span)
            bare = in_roster or (symbol.sort == "variable" and name.isalpha())
            edit = SpanEdit(mention.span, name if bare else as_rulebook_name(name))
            edits.setdefault(other.source.place, []).append(edit)
    for other, edit in _edits_of_sizes(document, symbol, name):
        edits.setdefault(other.source.place, []).append(edit)
    # A file that has only the new name may come to mean something else by it.
    files = list(files_that_may_name(document, symbol, name))
    _check_books(files, symbol, name)
    _check_outcome(document.workspace, files, edits)
    return [edit for each in edits.values() for edit in each]


def _edits_of_sizes(
    document: EditorDocument, symbol: Symbol, name: str
) -> Iterator[tuple[EditorDocument, SpanEdit]]:
    """`Shield Wall Horde` changes with the name of its unit, and with that of its size."""
    for other in files_that_may_name(document, symbol) if symbol.sort == "kind" else ():
        for mention in mentions_in(other):
            size, written = mention.symbols[0].size, fold(mention.span.text)
            if not size or fold(symbol.name) not in written:
                continue
            if is_same(symbol, size.unit):
                whole = f"{name} {size.name}"
            elif fold(symbol.name) == fold(size.name):
                whole = f"{size.unit.name} {name}"
            else:
                continue
            if other.is_roster or _in_test(other, mention.span):
                pieces = re.split(re.escape(symbol.name), mention.span.text, maxsplit=1, flags=re.IGNORECASE)
                yield other, SpanEdit(mention.span, name.join(pieces))
            else:
                yield other, SpanEdit(mention.span, as_rulebook_name(whole))


def _in_test(document: EditorDocument, span: Span) -> bool:
    """Whether the span is in a test's roster. The test's `expect` lines are blank in that roster."""
    rosters = rosters_in(document, span.start)
    return any(roster.text.split("\n")[span.line - roster.above - 1] for roster in rosters)


def _check_books(files: list[EditorDocument], symbol: Symbol, name: str) -> None:
    for document in files:
        if document.is_roster:
            continue
        loaded = document.load()
        modules = [module for resolution in loaded.resolutions for module in resolution.modules]
        if not any(module.file.source.place == symbol.span.source.place for module in modules):
            continue
        mistakes = [each.span.where for each in loaded.problems if each.severity == "error" and each.span]
        if mistakes and fold(symbol.name) in fold(document.source.text):
            raise RenameError(f"Mend the mistake at {mistakes[0]} first, or some mentions would be missed.")
        # A stat may share its name, and so may entries that are declared inside others.
        seen = [each for module in modules if module.file is loaded.file for each in module.includes]
        for twin in (each for module in seen for each in module.names.get(fold(name), ())):
            apart = symbol.owner or twin.owner or (symbol.sort == "stat") != (twin.sort == "stat")
            if not apart and not is_same(symbol, twin):
                what = with_article(twin.sort)
                raise RenameError(f"There is {what} called {twin.name}, at {twin.span.where}.")


def _check_outcome(
    workspace: EditorWorkspace, files: list[EditorDocument], edits: dict[str, list[SpanEdit]]
) -> None:
    """Tries the edits on a copy. Each file must have the same problems, and each roster the same result."""
    trial = EditorWorkspace()
    for document in (*workspace.open_documents.values(), *files):
        text, place = document.source.text, document.source.place
        for edit in sorted(edits.get(place, ()), key=lambda edit: -edit.span.start):
            text = text[: edit.span.start] + edit.text + text[edit.span.end :]
        source = evolve(document.source, text=text)
        trial.open_documents[place] = evolve(document, workspace=trial, source=source)
    for document in files:
        if _result(trial.open_documents[document.source.place]) != _result(document):
            raise RenameError(f"With that name, {document.source.name} would no longer mean the same.")


def _result(document: EditorDocument) -> object:
    problems = [] if document.is_roster else document.load().problems
    sound = not any(problem.severity == "error" for problem in problems)
    return sorted(each.code for each in problems), [
        (
            roster.outcome.verdict,
            list(roster.outcome.costs.values()),
            [(each.symbols[0].span.source.place, each.symbols[0].span.line) for each in roster.mentions()],
        )
        for roster in (rosters_in(document) if sound else ())
    ]
