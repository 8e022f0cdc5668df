"""One editor's open documents by URI, and the conversion of spans and problems to the protocol's types."""

import os
import re
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path, uri_scheme
from pygls.workspace import PositionCodec

from orbat.apps.lsp.diagnostics import diagnostics
from orbat.apps.lsp.diagnostics_queue import DiagnosticsQueue
from orbat.apps.lsp.rename import SpanEdit
from orbat.apps.lsp.workspace import EditorDocument, EditorWorkspace
from orbat.base import limits
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.base.version import VERSION
from orbat.formats.text import UnreadableError, decoded, text_and_encoding
from orbat.workspace.files import read_bytes

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_BYTE_ORDER_MARK = "\ufeff"


class Positions:
    """Converts between offsets in a source and the lines and code units in which an editor counts.

    `text` is the editor's own, with its line endings. Unlike in Python, U+2028 does not end a line.
    """

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._codec = codec
        self._lines = Source("", re.sub("\r\n?", "\n", text))
        self._skipped = int(text.startswith(_BYTE_ORDER_MARK))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line means that end."""
        lines, units = self._lines, 0
        if position.line >= len(lines.line_starts):
            return len(lines.text) - self._skipped
        offset = lines.line_starts[position.line]
        for character in lines.line_text(position.line + 1):
            units += self._codec.client_num_units(character)
            offset += units <= position.character
        return max(0, offset - self._skipped)

    def position(self, offset: int) -> types.Position:
        offset += self._skipped
        line = self._lines.line_at(offset) - 1
        before = self._lines.text[self._lines.line_starts[line] : offset]
        return types.Position(line, len(before) if before.isascii() else self._codec.client_num_units(before))


def path_of(uri: str) -> str:
    return (uri_scheme(uri) == "file" and to_fs_path(uri)) or uri


class Session(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are sent, as pygls would apply a change by Python's idea of a line, not the editor's.
        super().__init__("orbat", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.texts = EditorWorkspace()
        self.queue = DiagnosticsQueue(self.publish)
        self.documents: dict[str, EditorDocument] = {}
        self._published: dict[str, EditorDocument] = {}
        self._open: dict[str, tuple[str, Positions]] = {}
        self._on_disk: dict[str, tuple[tuple[Source, int], Positions]] = {}

    def take_text(self, uri: str) -> None:
        held = self.workspace.get_text_document(uri)
        is_roster = held.language_id != "orbat"
        document = self.documents[uri] = self.texts.open(path_of(uri), held.source, is_roster)
        self._open[document.source.place] = uri, Positions(held.source, self.workspace.position_codec)
        # A change to a rulebook may affect every open document; one to a roster affects only itself.
        self.queue.schedule([uri], () if document.is_roster else self.documents)

    def drop_text(self, uri: str) -> None:
        self.queue.forget(uri)
        if document := self.documents.pop(uri, None):
            self.texts.close(document)
            self._published.pop(uri, None)
            self._open.pop(document.source.place, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self.queue.schedule((), self.documents)

    def document(self, identifier: types.TextDocumentIdentifier) -> EditorDocument:
        return self.documents.get(identifier.uri) or self.texts.on_disk(Path(path_of(identifier.uri)))

    def offset(self, document: EditorDocument, position: types.Position) -> int:
        return min(self._positions(document.source).offset(position), len(document.source.text))

    def range(self, span: Span) -> types.Range:
        positions = self._positions(span.source)
        return types.Range(positions.position(span.start), positions.position(span.end))

    def location(self, span: Span) -> types.Location:
        place = span.source.place
        uri = self._open[place][0] if place in self._open else Path(place).absolute().as_uri()
        return types.Location(uri, self.range(span))

    def workspace_edit(self, edits: list[SpanEdit]) -> types.WorkspaceEdit:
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
        found = list(map(self.diagnostic, diagnostics(document)))
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
        # An editor asks for prices again when the text changes, but cannot know that its rulebook has.
        hints = self.client_capabilities.workspace and self.client_capabilities.workspace.inlay_hint
        if hints and hints.refresh_support and self._published.get(uri) is document:
            self.workspace_inlay_hint_refresh(None)
        self._published[uri] = document

    def _positions(self, source: Source) -> Positions:
        if source.place in self._open:
            return self._open[source.place][1]
        # A file can be saved with other line endings, and still be read as the same source.
        saved_at = os.stat(source.place).st_mtime_ns if os.path.isfile(source.place) else 0
        if source.place not in self._on_disk or self._on_disk[source.place][0] != (source, saved_at):
            positions = Positions(_as_saved(source), self.workspace.position_codec)
            self._on_disk[source.place] = (source, saved_at), positions
        return self._on_disk[source.place][1]


def _as_saved(source: Source) -> str:
    """The text as it is on disk. Reading made a newline of each U+2028, but an editor does not."""
    with suppress(UnreadableError):
        data = read_bytes(Path(source.place), source.name, limits.RULEBOOK_BYTES)
        if decoded(data, source.name) == source.text:
            return text_and_encoding(data, source.name)[0]
    return source.text
