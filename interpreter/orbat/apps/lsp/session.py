"""One editor's open documents by their addresses, and our values in the protocol's terms."""

from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path, uri_scheme

from orbat.apps.lsp.diagnostics import diagnostics
from orbat.apps.lsp.positions import Positions
from orbat.apps.lsp.renaming import Edit
from orbat.apps.lsp.workspace import Document, Workspace
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.base.version import VERSION

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def path_of(uri: str) -> str:
    return (uri_scheme(uri) == "file" and to_fs_path(uri)) or uri


class Session(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are sent, as pygls would apply a change by Python's idea of a line, not the editor's.
        super().__init__("orbat", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.texts = Workspace()
        self.documents: dict[str, Document] = {}
        self._reviewed: dict[str, Document] = {}
        self._open: dict[str, tuple[str, Positions]] = {}
        self._on_disk: dict[str, tuple[Source, Positions]] = {}

    def take_text(self, uri: str) -> None:
        held = self.workspace.get_text_document(uri)
        document = self.documents[uri] = self.texts.open(
            path_of(uri), held.source, held.language_id != "orbat"
        )
        self._open[document.source.place] = uri, Positions(held.source, self.workspace.position_codec)

    def drop_text(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            self.texts.close(document)
            self._reviewed.pop(uri, None)
            self._open.pop(document.source.place, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def document(self, identifier: types.TextDocumentIdentifier) -> Document:
        return self.documents.get(identifier.uri) or self.texts.on_disk(Path(path_of(identifier.uri)))

    def offset(self, document: Document, position: types.Position) -> int:
        return min(self._positions(document.source).offset(position), len(document.source.text))

    def range(self, span: Span) -> types.Range:
        return self._positions(span.source).range(span)

    def location(self, span: Span) -> types.Location:
        place = span.source.place
        uri = self._open[place][0] if place in self._open else Path(place).absolute().as_uri()
        return types.Location(uri, self.range(span))

    def workspace_edit(self, edits: list[Edit]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for edit in edits:
            location = self.location(edit.span)
            changes.setdefault(location.uri, []).append(types.TextEdit(location.range, edit.text))
        return types.WorkspaceEdit(changes)

    def diagnostic(self, problem: Problem) -> types.Diagnostic:
        assert problem.span
        return types.Diagnostic(
            self.range(problem.span),
            f"{problem.message}\n{problem.hint}".rstrip(),
            _SEVERITIES[problem.severity],
            problem.code,
            source="orbat",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(span), label)
                for label, span in problem.related
            ],
        )

    def publish(self, uri: str) -> None:
        document = self.documents[uri]
        found = list(map(self.diagnostic, diagnostics(self.texts, document)))
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
        # An editor asks for prices again when the text changes, but cannot know that its rulebook has.
        hints = self.client_capabilities.workspace and self.client_capabilities.workspace.inlay_hint
        if hints and hints.refresh_support and self._reviewed.get(uri) is document:
            self.workspace_inlay_hint_refresh(None)
        self._reviewed[uri] = document

    def _positions(self, source: Source) -> Positions:
        if source.place in self._open:
            return self._open[source.place][1]
        if source.place not in self._on_disk or self._on_disk[source.place][0] is not source:
            self._on_disk[source.place] = source, Positions(source.text, self.workspace.position_codec)
        return self._on_disk[source.place][1]
