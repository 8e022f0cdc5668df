"""Writes a whole list again in the plain form, with its header, its title and its comments."""

from collections.abc import Iterator, Mapping, Sequence

from orbat.base.numbers import Exact
from orbat.base.text import HEADER_KEYS, printable
from orbat.check.checker import Checker
from orbat.model.ruleset import Ruleset
from orbat.rewrite.headers import book_file, header_text
from orbat.rewrite.sameness import units_in
from orbat.rewrite.text import ListText
from orbat.rewrite.trying import Trying, Written, writer_of
from orbat.roster.items import RosterItem
from orbat.roster.writer import INDENT, Wording


def afresh(
    checker: Checker,
    text: ListText,
    army: Sequence[RosterItem],
    was: Mapping[RosterItem, RosterItem],
    points: Exact | None,
) -> Written | None:
    """`was` leads from each unit and force to the one of the text that it stands for."""
    writer, roster, notes = writer_of(checker), text.roster, _notes(text)
    ways = {unit: writer.ways(unit, holder) for unit, holder in units_in(army, checker.engine.army.compiled)}
    trying = Trying(checker, army, ways, points)
    # A comment stays with the unit on whose lines it stands, or else with the next one.
    ends = sorted((own[-1], place, new) for place, (new, old) in enumerate(was.items())
                  if new in ways and not new.implied and (own := roster.lines.get(old)))  # fmt: skip
    above: dict[RosterItem | None, list[str]] = {}
    for number, note in notes:
        above.setdefault(next((new for end, _, new in ends if end >= number), None), []).append(note)
    header = list(_header(checker.ruleset, text))

    def compose() -> str:
        chosen = {unit: trying.chosen(unit) for unit in ways}
        first = {id(way[0]): above.get(unit, []) for unit, way in chosen.items() if way}

        def lines(wording: Wording) -> Iterator[str]:
            yield from first.pop(id(wording), ())
            yield wording.line
            yield from (INDENT + line for each in wording.below for line in lines(each))

        body = [line for each in writer.army(army, chosen.__getitem__) for line in lines(each)]
        last = ["", *above[None]] if None in above else []
        return text.replaced([*header, *[""] * bool(header), *body, *last])

    return trying.written(compose)


def _header(ruleset: Ruleset, text: ListText) -> Iterator[str]:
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


def _notes(text: ListText) -> list[tuple[int, str]]:
    """Each comment, and as a comment all that was passed over, with its line."""
    lines = text.outline.lines
    notes = [(each.number, each.comment.strip()) for each in lines if each.comment.startswith("#")]
    notes += [(each.line, f"# {printable(each.text)}") for each in text.roster.passed_over if each.text]
    return sorted(dict.fromkeys(notes), key=lambda each: each[0])
