"""Between offsets in a source, and the lines and code units in which an editor counts."""

import re

from lsprotocol import types
from pygls.workspace import PositionCodec

from orbat.base.spans import Source, Span

_BYTE_ORDER_MARK = "\ufeff"


class Positions:
    """`text` is as the editor has it: with its own line ends, and U+2028 and the like ending no line."""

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

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))
