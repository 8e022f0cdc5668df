"""An editor for tests: pytest-lsp's client, talking over stdio to a real `orbat lsp`.

In a text, `‸` marks the cursor. Positions are worked out here, independently of the server, in the
encoding that the two agreed on.
"""

import asyncio
import re
import sys
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

CURSOR = "‸"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")


@asynccontextmanager
async def editing(folder, encoding="utf-16"):
    # The client's own `wait_for_notification` misses the second of two that come together.
    client, news = LanguageClient(), asyncio.Queue()
    heard = {
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: news.put_nowait(params),
        types.WORKSPACE_INLAY_HINT_REFRESH: lambda params: setattr(client, "hints_outdated", True),
    }
    register_lsp_features(client, DEFAULT_CLIENT_FEATURES | heard)
    await ClientServerConfig([sys.executable, "-m", "orbat", "lsp"], lambda: client).start()
    capabilities = client_capabilities("neovim@v0.11.0")
    capabilities.general.position_encodings = [encoding]
    try:
        agreed = await client.initialize_session(
            types.InitializeParams(capabilities, root_uri=folder.as_uri())
        )
        assert agreed.capabilities.position_encoding == encoding
        yield Editor(client, news, folder, encoding)
    finally:
        await client.shutdown_session()
        await client.stop()
    assert client.messages == []


class Editor:
    def __init__(self, client, news, folder, encoding):
        self.client, self._news, self.folder, self.texts = client, news, folder, {}
        self._codec, self._unit = _CODECS[encoding]
        self._versions = count(1)

    def uri(self, name):
        return name if name.startswith(("untitled:", "file:")) else (self.folder / name).as_uri()

    def save(self, name, text):
        (self.folder / name).write_text(text, "utf-8", newline="")

    def send(self, name, text):
        """Opens the file, or changes it, and puts the cursor in it."""
        uri, version, before = self.uri(name), next(self._versions), text.partition(CURSOR)[0]
        text, lines = text.replace(CURSOR, ""), re.split(r"\r\n?|\n", before)
        if uri in self.texts:
            changed = types.VersionedTextDocumentIdentifier(version, uri)
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(changed, changes))
        else:
            item = types.TextDocumentItem(uri, "orbat" if name.endswith("orbat") else "roster", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri], self.document = text, types.TextDocumentIdentifier(uri)
        self.cursor = types.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)
        return version

    async def write(self, name, text):
        """Sends the text, and returns the diagnostics for that version of it."""
        return await self.published(name, self.send(name, text))

    async def published(self, name, version=None):
        async with asyncio.timeout(30):
            while True:
                told = await self._news.get()
                if told.uri == self.uri(name) and version in (None, told.version):
                    return list(told.diagnostics)

    def close(self, name):
        del self.texts[self.uri(name)]
        closed = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(closed))

    async def ask(self, request, **more):
        """Sends a request about the file last written, at its cursor."""
        method = f"textDocument/{request}"
        params = types.METHOD_TO_TYPES[method][2]
        known = {"position": self.cursor, "range": types.Range(self.cursor, self.cursor)}
        given = {key: value for key, value in known.items() if hasattr(params, key)} | more
        return await self.client.protocol.send_request_async(
            method, params(text_document=self.document, **given)
        )

    async def completions(self):
        return {item.label: item for item in await self.ask("completion")}

    async def references(self, declaration=True):
        return sorted(
            map(self.place, await self.ask("references", context=types.ReferenceContext(declaration)))
        )

    async def fixes(self):
        actions = await self.ask("codeAction", context=types.CodeActionContext([]))
        return [self.edited(action.edit.changes[self.document.uri]) for action in actions]

    async def formatted(self):
        return self.edited(await self.ask("formatting", options=types.FormattingOptions(4, False)))

    async def renamed(self, name):
        changes = (await self.ask("rename", new_name=name)).changes
        return {Path(to_fs_path(uri)).name: self.edited(edits, uri) for uri, edits in changes.items()}

    async def prices(self):
        """Each inlay hint, paired with the text before it on its line."""
        hints = await self.ask("inlayHint", range=types.Range(types.Position(0, 0), types.Position(10**6, 0)))
        starts = (types.Range(types.Position(hint.position.line, 0), hint.position) for hint in hints)
        return [(self.under(start).strip(), hint.label) for start, hint in zip(starts, hints, strict=True)]

    def place(self, location):
        name = Path(to_fs_path(location.uri)).name
        return name, location.range.start.line + 1, self.under(location.range, location.uri)

    def under(self, span, uri=None):
        text = self._text(uri)
        return text[self._offset(text, span.start) : self._offset(text, span.end)]

    def edited(self, edits, uri=None):
        text = self._text(uri)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self._offset(text, each) for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def _text(self, uri):
        uri = uri or self.document.uri
        return (
            self.texts[uri] if uri in self.texts else Path(to_fs_path(uri)).read_bytes().decode("utf-8-sig")
        )

    def _offset(self, text, position):
        """Fails for a position inside a character, or outside the text."""
        lines = _LINE.findall(text)
        line, size = lines[position.line].rstrip("\r\n").encode(self._codec), position.character * self._unit
        assert size <= len(line)
        return sum(map(len, lines[: position.line])) + len(line[:size].decode(self._codec))
