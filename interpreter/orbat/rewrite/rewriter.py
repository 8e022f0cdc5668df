"""Writes a changed army into the text of its roster. The solver and the workbench both come here.

Three methods are tried in turn, and the first whose text is read back as the changed army is used:

1. line by line, for a typed roster in which every item has words of its own;
2. unit by unit, for an app's export or a short list for an imported game;
3. the whole list afresh, in the plain form, with its header, title and comments.
"""

from collections.abc import Iterator

from attrs import evolve

from orbat.base.text import HEADER_KEYS, printable
from orbat.check.checker import Checker
from orbat.engine.roster_items import RosterItem, within
from orbat.model.ruleset import Ruleset
from orbat.rewrite.change import RosterChange, UnreadLineError
from orbat.rewrite.headers import book_file, header_text
from orbat.rewrite.line_by_line import rewrite_line_by_line
from orbat.rewrite.read_back import RewrittenRoster, WaySearch, terms_of, units_in, unread_lines, writer_of
from orbat.rewrite.text import ListText
from orbat.rewrite.unit_by_unit import rewrite_unit_by_unit
from orbat.roster.writer import WrittenLine


class RosterDocument:
    """A roster's text that is open for editing. Change `roster.items`, and then ask for it `rewritten`.

    `text` stays as it was read.
    """

    def __init__(self, checker: Checker, text: str) -> None:
        read = checker.reader.read(text)
        self.checker = checker
        self.roster = evolve(read, items=[each.copy() for each in read.items])
        self.text = ListText(text, read, checker.reader.matcher)
        self._was = dict(zip(within(self.roster.items), within(read.items), strict=True))

    def rewritten(self) -> RewrittenRoster | None:
        was = {each: self._was[each] for each in within(self.roster.items) if each in self._was}
        return rewrite(self.checker, RosterChange(self.text, self.roster.items, was))


def rewrite(checker: Checker, change: RosterChange) -> RewrittenRoster | None:
    """None if no text is read back as the changed army. Raises `UnreadLineError`."""
    if change.text.is_spelt_out and (written := rewrite_line_by_line(checker, change)):
        return written
    # The other methods keep or write whole units, so only those and the forces count as old.
    roster = change.text.roster
    same = ((new, old) for new, old in change.was.items() if new.option is old.option)
    change = evolve(change, was={new: old for new, old in same if old in roster.lines or not old.line})
    if not change.text.is_json and (written := rewrite_unit_by_unit(checker, change)):
        return written
    if unread := unread_lines(roster):
        raise UnreadLineError(unread[0])
    written = _rewrite_afresh(checker, change)
    if written and terms_of(written.roster).get("points") == terms_of(roster).get("points"):
        return written._replace(is_afresh=True)
    return None


def _rewrite_afresh(checker: Checker, change: RosterChange) -> RewrittenRoster | None:
    writer, text, army = writer_of(checker), change.text, change.army
    ways = {unit: writer.ways(unit, holder) for unit, holder in units_in(army, text.matcher.army)}
    search = WaySearch(checker, army, ways, change.points)
    header = list(_header_lines(checker.ruleset, text))

    # A comment goes above the unit on whose lines it stood, or else above the next one, or else last.
    typed = ((new, old) for new, old in change.was.items() if new in ways and not new.implied)
    last_lines = {new: own[-1] for new, old in typed if (own := text.roster.lines.get(old))}
    comments: dict[RosterItem | None, list[str]] = {}
    for number, comment in _comments(text):
        later = (unit for unit, last in last_lines.items() if last >= number)
        comments.setdefault(min(later, key=last_lines.__getitem__, default=None), []).append(comment)

    def compose() -> str:
        waiting = dict(comments)

        def spell(line: WrittenLine) -> list[str]:
            return [*waiting.pop(line.item, ()), line.line]

        body = [line for each in writer.army(army, search.chosen) for line in each.lines(spell)]
        top = [*header, ""] if header else []
        bottom = ["", *comments[None]] if None in comments else []
        return text.replaced([*top, *body, *bottom])

    return search.run(compose)


def _header_lines(ruleset: Ruleset, text: ListText) -> Iterator[str]:
    roster = text.roster
    header = {key: (each.key, each.value) for key, each in roster.header.items()}
    titles = list(roster.title)
    if titles and "army" not in header:
        header["army"] = "Army", titles.pop(0)
    if text.matcher.imported:
        # The line that named the faction is not written again.
        header.setdefault("rulebook", ("Rulebook", book_file(ruleset)))
    for key in sorted(header, key=lambda each: (*HEADER_KEYS, each).index(each)):
        yield header_text(*header[key])
    yield from (f"# {printable(title)}" for title in titles)


def _comments(text: ListText) -> list[tuple[int, str]]:
    """Each comment with its line. Words that the reader passed over become comments too."""
    lines = text.outline.lines
    comments = [(each.number, each.comment.strip()) for each in lines if each.comment.startswith("#")]
    comments += [(each.line, f"# {printable(each.text)}") for each in text.roster.passed_over if each.text]
    return sorted(dict.fromkeys(comments), key=lambda each: each[0])
