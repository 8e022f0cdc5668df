"""A roster as text for a forum. It is read back before it is handed over, so it is the same roster."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from attrs import evolve, frozen

from orbat.base.numbers import Exact, divide, format_number
from orbat.base.text import printable
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.describe.picks import cost_of, count_of, shown_number
from orbat.engine import pricing
from orbat.engine.picks import Pick, unscaled
from orbat.engine.roster_items import RosterItem
from orbat.exchange.print.army_identity import forced_limit, identity_of
from orbat.exchange.print.roster_sheet import UnprintableError, has_card, priced, settings
from orbat.model.symbols import POINTS
from orbat.rewrite.headers import header_text
from orbat.rewrite.read_back import WaySearch, units_in, writer_of
from orbat.roster.writer import PriceStyle, Way, WrittenLine
from orbat.workspace.lookup import book_name

# What Markdown would obey in the middle of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")


def as_text(outcome: Outcome, folder: str = "", markdown: bool = False) -> str:
    """The roster with its prices and verdict. Its header names books as seen from `folder`, where it is kept.

    Raises `UnprintableError` for a roster that would not read back as itself.
    """
    forms = [_TextForm(markdown=True)] if markdown else []
    # Indented, it is a block of code, in which Markdown obeys nothing.
    margin = "    " if markdown else ""
    forms += [_TextForm(margin=margin), _TextForm(margin=margin, plain=True)]
    priced(outcome)
    if outcome.verdict == "undecided":
        message = "This roster is undecided, and a list made from it could pass for the whole army."
        raise UnprintableError(message)
    for written in _in_each_form(outcome, folder, forms, joins_units=True):
        if written.is_same:
            return written.text
    raise UnprintableError("As text, this roster would not read back the same. Print it to .html or .pdf.")


class WrittenList(NamedTuple):
    """`outcome` is that of the text. One that `has_every_pick` may still differ, by what the reader adds."""

    text: str
    outcome: Outcome
    is_same: bool
    has_every_pick: bool


def as_list(outcome: Outcome, folder: str) -> WrittenList:
    """The roster as a list that is still to be changed: a line for each unit, and no prices or verdict.

    It has only what was understood, so the caller must say what an undecided one lacks.
    Raises `UnprintableError`.
    """
    nearest = None
    forms = [_TextForm(bare=True), _TextForm(bare=True, plain=True)]
    for written in _in_each_form(outcome, folder, forms, joins_units=False):
        if written.is_same or (written.has_every_pick and outcome.verdict == "undecided"):
            return written
        nearest = nearest or (written if written.has_every_pick else None)
    if nearest is None:
        raise UnprintableError("This roster cannot be written as a list that reads back as the same army.")
    return nearest


def _in_each_form(
    outcome: Outcome, folder: str, forms: list["_TextForm"], joins_units: bool
) -> Iterator[WrittenList]:
    """Writes the roster and reads it back. A name with a comma may need a plain form."""
    army, engine = priced(outcome)
    checker, wanted, limit = Checker(engine.ruleset, engine), identity_of(outcome), forced_limit(outcome)
    prices: dict[RosterItem, Exact] = {}
    items = _items_under(army, prices, joins_units)
    writer, header = writer_of(checker), list(_header(outcome, folder))
    ways = {unit: writer.ways(unit, holder) for unit, holder in units_in(items, army.compiled)}

    def compose(form: _TextForm, search: WaySearch[Way]) -> str:
        lines = [*(form.header_line(key, value) for key, value in header), ""]
        for line in writer.army(items, search.chosen):
            lines += line.lines(partial(form.spell, prices))
        if not form.bare:
            lines += form.footer(outcome)
        return "".join(f"{form.margin}{line}\n" if line else "\n" for line in lines)

    for form in forms:
        own = {unit: each[-1:] if form.plain else each for unit, each in ways.items()}
        search = WaySearch(checker, items, own, limit)
        # Ways are chosen without prices: one that only its price makes clear would not survive a change.
        found = search.run(partial(compose, evolve(form, bare=True), search))
        text = compose(form, search)
        again = checker.check(text, limit)
        has_title = again.title == outcome.title or form.plain
        is_same = bool(again.army and has_title and identity_of(again) == wanted)
        yield WrittenList(text, again, is_same, has_every_pick=bool(again.army and has_title and found))


@frozen
class _TextForm:
    """A `plain` form has no prices, and a line for each option. A `bare` one has no prices or verdict."""

    markdown: bool = False
    plain: bool = False
    bare: bool = False
    margin: str = ""

    def header_line(self, key: str, value: str) -> str:
        if self.markdown:
            # To Orbat, the `#` of `List #2` would begin a comment.
            escaped = self._text(value).replace("#", "\\#")
            return f"**{self._text(key)}:** {escaped}  "
        return printable(header_text(key, value))

    def footer(self, outcome: Outcome) -> Iterator[str]:
        _, engine = priced(outcome)
        yield ""
        if total := self._price(outcome.costs[POINTS]):
            last = f"Total: {format_number(total)} pts"
            yield f"**{last}**" if self.markdown else last
            yield ""
        # A comment to Orbat is a heading to Markdown, so there it is the smallest kind.
        mark = "######" if self.markdown else "#"
        yield from (f"{mark} Title: {self._text(line)}" for line in outcome.other_titles)
        yield f"{mark} {outcome.verdict.capitalize()}, by rules {engine.ruleset.fingerprint}."
        if (limit := forced_limit(outcome)) is not None:
            flag = f"--points {format_number(limit)}"
            yield f"{mark} Check it with {flag}, because these rules set another limit."
        for finding in outcome.findings:
            if finding.severity == "error" or finding.rule:
                yield f"{mark} {finding.severity}: {self._text(finding.message)}"

    def spell(self, prices: dict[RosterItem, Exact], line: WrittenLine) -> list[str]:
        # An option has no price of its own in a list.
        points = divide(prices[line.item], line.lines_alike) if line.item in prices else None
        name = self._text(line.name)
        if self.markdown:
            name = f"- {name}" if points is None else f"- **{name}**"
        return [PriceStyle().line(name, list(map(self._text, line.options)), self._price(points or 0))]

    def _price(self, points: Exact) -> Exact | None:
        """None if no price is shown, or if this one cannot be typed: a third of a point, or a refund."""
        return None if self.plain or self.bare or points <= 0 or "/" in format_number(points) else points

    def _text(self, words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", printable(words)) if self.markdown else printable(words)


def _header(outcome: Outcome, folder: str) -> Iterator[tuple[str, str]]:
    army, engine = priced(outcome)
    ruleset, given = engine.ruleset, army.frame.army
    if outcome.title:
        yield "Army", outcome.title
    yield "Rulebook", book_name(ruleset.main.symbol, folder)[0]
    if ruleset.variants:
        yield "House rules", ", ".join(book_name(each, folder)[0] for each in ruleset.variants)
    # The limits that the players or the caller gave, as far as the rules have set no other.
    for currency, limit in {**given.stated, **given.agreed}.items():
        if limit == pricing.agreed_limit(given, currency, army.frame):
            yield "Points" if currency == POINTS else currency, format_number(unscaled(limit, currency))
    yield from settings(outcome)


def _items_under(holder: Pick, prices: dict[RosterItem, Exact], joins_units: bool) -> list[RosterItem]:
    """Roster items that name its picks, so that a roster of any origin can be written. Fills in `prices`.

    With `joins_units`, like units that follow each other are one item.
    """
    made = {}
    for pick in holder.children:
        implied = isinstance(pick.origin, RosterItem) and pick.origin.implied
        number = count_of(pick) if _is_counted(pick) else None
        inside = _items_under(pick, prices, joins_units)
        made[pick] = RosterItem(pick.option, None, number, items=inside, implied=implied)
    repeats = Counter(pick.option for pick in made)
    # What comes with the holder is left out, unless more of it is bought or it is not all alike.
    named = {pick.option for pick in made if pick.bought or made[pick].items or repeats[pick.option] > 1}

    def likeness(pick: Pick) -> object:
        return _words(made[pick]), cost_of(pick), (joins_units and _is_separate(pick)) or pick

    items: list[RosterItem] = []
    for _, alike in groupby((pick for pick in made if pick.option in named), likeness):
        first, *others = alike
        items.append(item := made[first])
        if others:
            item.number = 1 + len(others)
        if has_card(first):
            prices[item] = cost_of(first) * (1 + len(others))
    return items


def _words(item: RosterItem) -> object:
    return item.option, item.number, list(map(_words, item.items))


def _is_separate(pick: Pick) -> bool:
    """Whether a number before its name means that many picks."""
    return (pick.compiled.is_unit or pick.compiled.is_force) and not _is_counted(pick)


def _is_counted(pick: Pick) -> bool:
    option = pick.option
    if pick.compiled.sized or (option.included and pick.compiled.sort == "item"):
        return True
    return pick.number > 1 and (shown_number(pick) is not None or pick.bought != 1)
