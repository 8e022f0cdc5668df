"""A change that is to be written into a roster's text."""

from collections.abc import Container, Mapping, Sequence

from attrs import field, frozen

from orbat.base.numbers import Exact
from orbat.engine.roster_items import RosterItem
from orbat.rewrite.read_back import unread_lines
from orbat.rewrite.text import ListText


@frozen(eq=False)
class RosterChange:
    """`army` is what the `text` is to say, and `points` is a limit that the caller gives.

    `was` maps each item of the army that is not new to the item of the text that it stands for. `replaces`
    maps a new unit to an old one whose first line it takes over, while the lines under that one stay.

    With `fewest_lines`, as few lines as possible are changed or added. Without it, the lines that change are
    laid out for further editing, and a new last unit goes under its heading. Unless the change `keeps_order`,
    a new unit goes beside others of its category, wherever it stands in `army`.
    """

    text: ListText
    army: Sequence[RosterItem]
    was: Mapping[RosterItem, RosterItem]
    points: Exact | None = None
    replaces: Mapping[RosterItem, RosterItem] = field(factory=dict)
    fewest_lines: bool = False
    keeps_order: bool = True

    def refuse_unread(self, touched: Container[int | None]) -> None:
        """Raises `UnreadLineError` if one of these lines was not understood."""
        for line in unread_lines(self.text.roster):
            if line in touched:
                raise UnreadLineError(line)


class UnreadLineError(Exception):
    """A line that would be written again has words that are not understood, and they would be lost."""

    def __init__(self, line: int | None) -> None:
        self.line = line
