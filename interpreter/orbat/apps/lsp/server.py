"""Answers each request of the Language Server Protocol with one of this package's plain functions."""

import gc
import sys
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from orbat.apps.lsp import completion, diagnostics, hover, mentions, outline, rename
from orbat.apps.lsp.session import Session, path_of
from orbat.base.problems import RulebookError
from orbat.base.spans import Span
from orbat.tools.format.formatter import formatted

server = Session()

_SYMBOLS = {
    **dict.fromkeys(("unit", "force", "army"), "Class"),
    **dict.fromkeys(("rule", "advice", "define"), "Function"),
    **{"model": "Struct", "item": "Field", "kind": "Interface", "category": "Module", "test": "Method"},
    **{"keyword": "Keyword", "file": "File"},
}


def serve() -> None:
    # A load makes many objects, and looking for garbage after every few would take a fifth of its time.
    gc.freeze()
    gc.set_threshold(200_000)
    # pygls closes the stream that it is given, and the command line still has to flush its own.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        server.start_io(stdout=output)


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    folders = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri]
    server.texts.roots = [path_of(uri) for uri in folders if uri]


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _edited(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    server.take_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.drop_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(params: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
    server.queue.schedule((), server.documents)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[":", ",", '"']))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document = server.document(params.text_document)
    offset = server.offset(document, params.position)
    # Straight after the sign, a name still needs its space.
    space = " " * (document.source.text[offset - 1 : offset] in (":", ","))
    return [
        types.CompletionItem(
            each.text.strip(),
            kind=types.CompletionItemKind[_SYMBOLS.get(each.sort, "Variable")],
            detail=each.detail or None,
            # Editors show this on every row of the list, and `detail` only on the chosen one.
            label_details=types.CompletionItemLabelDetails(description=each.detail or None),
            filter_text=each.text.strip('"'),
            text_edit=types.TextEdit(server.range(each.span), space + each.text),
        )
        for each in completion.suggestions(document, offset)
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    document = server.document(params.text_document)
    if not (found := hover.hover(document, server.offset(document, params.position))):
        return None
    # As Markdown, a stranger's note could show a link or fetch a picture.
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, found[1]), server.range(found[0]))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location]:
    document = server.document(params.text_document)
    spans = mentions.definitions(document, server.offset(document, params.position))
    return list(map(server.location, spans))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(params: types.ReferenceParams) -> list[types.Location]:
    document = server.document(params.text_document)
    named = mentions.mention_at(document, server.offset(document, params.position))
    return [
        server.location(mention.span)
        for symbol in (named.symbols if named else ())
        for _, mention in mentions.references(document, symbol)
        if params.context.include_declaration or server.location(mention.span) != server.location(symbol.span)
    ]


def _refusal(error: rename.RenameError) -> JsonRpcException:
    return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed)


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder:
    document = server.document(params.text_document)
    try:
        mention = rename.renamable(document, server.offset(document, params.position))
    except rename.RenameError as error:
        raise _refusal(error) from None
    return types.PrepareRenamePlaceholder(server.range(mention.span), mention.symbols[0].name)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(params: types.RenameParams) -> types.WorkspaceEdit:
    document = server.document(params.text_document)
    offset = server.offset(document, params.position)
    try:
        return server.workspace_edit(rename.rename(document, offset, params.new_name))
    except rename.RenameError as error:
        raise _refusal(error) from None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return list(map(_symbol, outline.document_outline(server.document(params.text_document))))


def _symbol(node: outline.OutlineNode) -> types.DocumentSymbol:
    kind = types.SymbolKind[_SYMBOLS.get(node.sort, "Variable")]
    whole, name = server.range(node.whole), server.range(node.span)
    inside = list(map(_symbol, node.inside))
    return types.DocumentSymbol(node.name, kind, whole, name, node.sort, children=inside)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """A syntax error is on show already, so such a text is just left alone."""
    document = server.document(params.text_document)
    source = document.source
    with suppress(RulebookError):
        if not document.is_roster and (text := formatted(source.text, source.name)) != source.text:
            return [types.TextEdit(server.range(Span(source, 0, len(source.text))), text)]
    return []


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
)
def _quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    document = server.document(params.text_document)
    start, end = (server.offset(document, each) for each in (params.range.start, params.range.end))
    return [
        types.CodeAction(
            f"Change to {edit.text}",
            types.CodeActionKind.QuickFix,
            [server.diagnostic(problem)],
            edit=server.workspace_edit([edit]),
        )
        for problem, edit in diagnostics.quick_fixes(document, start, end)
    ]


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
def _line_prices(params: types.InlayHintParams) -> list[types.InlayHint]:
    prices = outline.line_prices(server.document(params.text_document))
    hints = (types.InlayHint(server.range(line).end, price, padding_left=True) for line, price in prices)
    return [hint for hint in hints if params.range.start.line <= hint.position.line <= params.range.end.line]
