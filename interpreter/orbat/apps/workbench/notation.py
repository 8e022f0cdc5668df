"""Connects the workbench to rewrite/, which writes a click's change into the roster's text."""

from functools import lru_cache

from attrs import evolve

from orbat.apps.workbench.asking import Refusal
from orbat.check.checker import Checker
from orbat.engine.plans import Engine
from orbat.rewrite.change import UnreadLineError
from orbat.rewrite.rewriter import RosterDocument
from orbat.rewrite.trying import RewrittenRoster, writer_of
from orbat.roster.items import RosterItem, within


class Notation:
    """How one ruleset's rosters are read and written."""

    def __init__(self, checker: Checker) -> None:
        self.checker, self.writer = checker, writer_of(checker)
        self.engine, self.reader, self.matcher = checker.engine, checker.reader, checker.reader.matcher


@lru_cache(8)
def notation_of(engine: Engine) -> Notation:
    return Notation(Checker(engine.ruleset))


class Manuscript(RosterDocument):
    def __init__(self, text: str, notation: Notation) -> None:
        super().__init__(notation.checker, text)
        self.notation = notation

    def rewritten(self) -> RewrittenRoster:
        try:
            written = super().rewritten()
        except UnreadLineError as error:
            where = f"Line {error.line}" if error.line else "This roster"
            raise Refusal(f"{where} is not understood yet. Correct it in the text first.", 422) from None
        if not written:
            raise Refusal(
                "That cannot be written into this roster for sure. Please type it in the text.", 422
            )
        return written


def last_line(item: RosterItem) -> int:
    return max(each.line or 0 for each in within([item]))


def unplaced(item: RosterItem) -> RosterItem:
    """A copy that stands on no line yet."""
    return evolve(item, line=None, stated=None, items=list(map(unplaced, item.items)))
