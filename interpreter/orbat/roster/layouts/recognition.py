"""Recognises which app a list came from, and gives its lines their roles."""

import re
from collections.abc import Callable, Container

from orbat.base.text import HEADER_KEYS
from orbat.roster.header import header_line
from orbat.roster.items import Total
from orbat.roster.layouts import (
    battlescribe,
    datasheets,
    general,
    markdown,
    old_world_builder,
    old_world_builder_json,
    one_line,
    regiments,
    table,
    tournament,
)
from orbat.roster.layouts.outline import FIGURE, Outline, figure
from orbat.roster.lines import Role, split_lines, strip_markup

# Each marks the lines and says yes if the list is in its layout. Those with the surest marks come first.
_LAYOUTS: tuple[Callable[[Outline], bool], ...] = (
    tournament.mark,
    regiments.mark,
    markdown.mark,
    battlescribe.mark,
    old_world_builder.mark,
    datasheets.mark,
    table.mark,
    one_line.mark,
)
_NAMED_LIMIT = re.compile(rf"\(({FIGURE}) points? limit\)", re.IGNORECASE)


def outline_of(
    text: str, header_keys: Container[str] = HEADER_KEYS, in_name: Callable[[str, int], bool] | None = None
) -> Outline:
    """`in_name` tells whether the `#` at some place in a line is part of a name."""
    if saved := old_world_builder_json.outline_of(text):
        return saved
    outline = Outline([strip_markup(raw, number, in_name) for number, raw in enumerate(split_lines(text), 1)])
    for line in outline.lines:
        if ":" in line.text and header_line(line, header_keys):
            line.role = Role.HEADER
    any(mark(outline) for mark in _LAYOUTS)
    outline.apply_splits()
    general.mark(outline)
    for line in outline.lines if not outline.limit else ():
        if line.role in (Role.UNIT, Role.TERM, Role.UNMARKED) and (found := _NAMED_LIMIT.search(line.text)):
            outline.limit = Total(figure(found[1]), line.number)
    return outline
