"""Finds the symbol that each name in a text refers to, for go to definition and find references."""

import os
from collections.abc import Iterator
from contextlib import suppress

from orbat.analysis.linear_sums import identity
from orbat.apps.lsp.rosters import Mention, books_in_header, rosters_in
from orbat.apps.lsp.workspace import EditorDocument
from orbat.base.problems import RulebookError
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.syntax import tree
from orbat.model.symbols import Symbol
from orbat.workspace.author_files import LoadedFile
from orbat.workspace.lookup import Reference


def mention_at(document: EditorDocument, offset: int) -> Mention | None:
    """The cursor may also stand just after the name."""
    mentions = mentions_in(document, offset)
    return next((each for each in mentions if each.span.start <= offset <= each.span.end), None)


def definitions(document: EditorDocument, offset: int) -> list[Span]:
    """Where the name at the cursor is declared. For the name of a file, that is the file's start."""
    if mention := mention_at(document, offset):
        return [symbol.span for symbol in mention.symbols]
    folder = document.folder
    if document.is_roster:
        files = [(span, Reference(span.text, folder, folder)) for span in books_in_header(document.source)]
    else:
        files = [(name.span, Reference(name.text, folder)) for name in files_named(document.load().file)]
    for span, reference in files:
        with suppress(RulebookError):
            if span.start <= offset <= span.end:
                return [Span(document.workspace.file_loader.find(reference).source, 0, 0)]
    return []


def files_named(file: tree.File) -> Iterator[tree.Name]:
    for statement in tree.all_statements(file.statements):
        match statement:
            case tree.Heading():
                yield from statement.bases
            case tree.Use(path=name) | tree.From(book=name):
                yield name


def references(document: EditorDocument, symbol: Symbol) -> Iterator[tuple[EditorDocument, Mention]]:
    """Every mention of the symbol, including its declaration and the rosters and tests that use it."""
    for other in files_that_may_name(document, symbol):
        for mention in mentions_in(other):
            if any(is_same(symbol, each) for each in mention.symbols):
                yield other, mention


def is_same(one: Symbol, other: Symbol) -> bool:
    if one.sort == "variable":
        return one.span == other.span
    return identity(one) == identity(other)


def files_that_may_name(document: EditorDocument, symbol: Symbol, *also: str) -> Iterator[EditorDocument]:
    """Loading is slow, so this skips a rulebook whose text lacks the name. A roster may use an alias."""
    if symbol.sort == "variable":
        yield document
        return
    names = [fold(name.partition('"')[0].partition("\\")[0]) for name in (symbol.name, *also)]
    for other in document.workspace.files(document.folder, os.path.dirname(symbol.span.source.place)):
        text = fold(other.source.text)
        if other.is_roster or any(name in text for name in names) or 'test "' in text:
            yield other


def mentions_in(document: EditorDocument, offset: int | None = None) -> Iterator[Mention]:
    """With an `offset`, only the roster at that position is read."""
    if not document.is_roster:
        yield from _in_statements(document.load())
    for roster in rosters_in(document, offset):
        yield from roster.mentions()


def _in_statements(loaded: LoadedFile) -> Iterator[Mention]:
    source = loaded.file.source
    found: dict[Span, dict[object, Symbol]] = {}
    for resolution in loaded.resolutions:
        own = [each for each in resolution.modules if each.file.source is source]
        # The name of one size of a unit is not written where it is declared.
        declared = [
            (each.span, (each,)) for module in own for each in module.symbols.values() if not each.size
        ]
        for span, symbols in (*declared, *resolution.references.items()):
            if span.source is source:
                found.setdefault(span, {}).update((identity(symbol), symbol) for symbol in symbols)
    for span, by_identity in found.items():
        if symbols := tuple(by_identity.values()):
            # An entry can also be named by its `id`.
            by_id = not any(fold(symbol.name) in fold(span.text.replace("\\", "")) for symbol in symbols)
            yield Mention(span, symbols, by_alias=by_id)
    yield from _variables(loaded.file, found)


def _variables(file: tree.File, resolved: dict[Span, dict[object, Symbol]]) -> Iterator[Mention]:
    """The variables of a `define` or an `each`. They are the only names that the resolver does not record."""
    names, binders = [], []
    for node in tree.all_nodes(file):
        match node:
            case tree.Name() if node.span not in resolved:
                names.append(node)
            case tree.Define():
                binders += [(name, node.body.span) for name in node.parameters]
            case tree.Operation(operator="each in :", operands=(tree.Name() as name, _, body)):
                binders.append((name, body.span))
    variables: dict[str, list[tuple[Symbol, Span]]] = {}
    for name, scope in sorted(binders, key=lambda binder: -binder[0].span.start):
        variables.setdefault(fold(name.text), []).append((Symbol("variable", name.text, name.span), scope))
    for name in names:
        for variable, scope in variables.get(fold(name.text), ()):
            if name.span == variable.span or scope.start <= name.span.start < scope.end:
                yield Mention(name.span, (variable,))
                break
