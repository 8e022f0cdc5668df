"""Only for search.py, until `Search.written` calls `picked.write_solution`. Then this file goes.

That one call replaces `_word_by_word`, `_unit_by_unit`, `_reads_as`, `_prices` and `_paired`. In the same
way, `rewrite.line_map.LineMap` replaces layout.py, and has the same attributes.
"""

from collections.abc import Mapping
from typing import Any

from orbat.base.numbers import Exact
from orbat.rewrite.line_by_line import LineEditor, LineStyle
from orbat.rewrite.line_map import LineMap
from orbat.rewrite.text import ListText
from orbat.roster.items import RosterItem
from orbat.roster.writer import Writer
from orbat.tools.solve.picked import Picked, as_change

STYLES = tuple(LineStyle)


class LineWriter:
    def __init__(self, layout: Any, army: list[Picked], style: LineStyle, ordered: bool) -> None:
        text: ListText = layout.text
        writer = army[0].writer if army else Writer(text.matcher, layout)
        self._editor = LineEditor(writer, as_change(army, text, None, ordered, {}), LineMap(text), style)
        self.kept, self.changed = self._editor.kept, self._editor.changed

    def text(self, prices: Mapping[RosterItem, Exact]) -> str:
        return self._editor.text(prices)
