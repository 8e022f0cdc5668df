"""A roster as text for a forum. It is read back before it is handed over, so it is the same roster."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from attrs import evolve, frozen

from orbat.base.numbers import Exact, divide, format_number
from orbat.base.text import printable
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome
from orbat.describe.picks import cost_of, count_of, shown_number
from orbat.engine import pricing
from orbat.engine.picks import Pick, unscaled
from orbat.engine.roster_items import RosterItem
from orbat.exchange.print.cards import has_card
from orbat.exchange.print.roster_sheet import UnprintableError, priced, settings
from orbat.model.symbols import POINTS, Symbol
from orbat.rewrite.read_back import WaySearch, units_in, writer_of
from orbat.roster.writer import PriceStyle, Way, WrittenLine
from orbat.workspace.lookup import SUFFIX, bundled

# What Markdown would obey in the middle of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")


def as_text(outcome: Outcome, folder: str = "", markdown: bool = False) -> str:
    """The roster with its prices and verdict. Its header names books as seen from `folder`, where it is kept.

    Raises `Unprintable` for a roster that would not read back as itself.
    """
    forms = [_TextForm(outcome, folder, markdown=True)] if markdown else []
    # Indented, it is a block of code, in which Markdown obeys nothing.
    margin = "    " if markdown else ""
    forms += [_TextForm(outcome, folder, plain=plain, margin=margin) for plain in (False, True)]
    return _first_read_back(outcome, forms)


def as_list(outcome: Outcome, folder: str) -> str:
    """The roster with no prices or verdict, as a list that is still to be changed. Raises `Unprintable`."""
    return _first_read_back(
        outcome, [_TextForm(outcome, folder, plain=plain, bare=True) for plain in (False, True)]
    )


def _first_read_back(outcome: Outcome, forms: list["_TextForm"]) -> str:
    """The text in the first form that reads back the same. A name with a comma may need a plain form."""
    army, engine = priced(outcome)
    if outcome.verdict == "undecided":
        raise UnprintableError(
            "This roster is undecided, and a list made from it could pass for the whole army."
        )
    checker, wanted, limit = Checker(engine.ruleset, engine), _identity(outcome), forced_limit(outcome)
    named, writer = _PricedItems(army), writer_of(checker)
    ways = {unit: writer.ways(unit, holder) for unit, holder in units_in(named.items, army.compiled)}

    def compose(form: _TextForm, search: WaySearch[Way]) -> str:
        return form.text(writer.army(named.items, search.chosen), named)

    for form in forms:
        own = {unit: each[-1:] if form.plain else each for unit, each in ways.items()}
        search = WaySearch(checker, named.items, own, limit)
        # Ways are chosen without prices: one that only its price makes clear would not survive a change.
        search.run(partial(compose, evolve(form, bare=True), search))
        text = compose(form, search)
        again = checker.check(text, limit)
        if again.army and _identity(again) == wanted and (again.title == outcome.title or form.plain):
            return text
    raise UnprintableError("As text, this roster would not read back the same. Print it to .html or .pdf.")


def book_name(book: Symbol, folder: str) -> tuple[str, bool]:
    """What a header in that folder calls the book, and whether the book will be found from there."""
    path, home = Path(book.span.source.place or book.span.source.name), os.path.realpath(folder)
    name, shipped = path.name.removesuffix(SUFFIX), bundled()
    if name in shipped and shipped[name].resolve() == path:
        return name, Path(home, path.name) == path or not Path(home, path.name).exists()
    if path.is_relative_to(home):
        return path.relative_to(home).as_posix().removesuffix(SUFFIX), True
    return name, False


def forced_limit(outcome: Outcome) -> Exact | None:
    """The caller's limit, if it overrides one that the rules fix. No header line can do that."""
    army, engine = priced(outcome)
    fixed = any(limit.value.dimension == POINTS for limit in engine.ruleset.main.army.set_limits)
    return outcome.limit if fixed and POINTS in army.frame.army.agreed else None


@frozen
class _TextForm:
    """A `plain` form has no prices, and a line for each option. A `bare` one has no prices or verdict."""

    outcome: Outcome
    folder: str
    markdown: bool = False
    plain: bool = False
    bare: bool = False
    margin: str = ""

    def text(self, lines: list[WrittenLine], named: "_PricedItems") -> str:
        return "".join(f"{self.margin}{line}\n" if line else "\n" for line in self._lines(lines, named))

    def _lines(self, lines: list[WrittenLine], named: "_PricedItems") -> Iterator[str]:
        outcome = self.outcome
        _, engine = priced(outcome)
        for key, value in self._header():
            yield (
                f"**{self._text(key)}:** {self._text(value)}  "
                if self.markdown
                else printable(f"{key}: {value}")
            )
        yield ""
        for line in lines:
            yield from line.lines(partial(self._spell, named))
        if self.bare:
            return
        yield ""
        if total := self._price(outcome.costs[POINTS]):
            last = f"Total: {format_number(total)} pts"
            yield f"**{last}**" if self.markdown else last
            yield ""
        # A comment to Orbat is a heading to Markdown, so there it is the smallest kind.
        mark = "######" if self.markdown else "#"
        yield from (f"{mark} Title: {self._text(line)}" for line in outcome.title_lines)
        yield f"{mark} {outcome.verdict.capitalize()}, by rules {engine.ruleset.fingerprint}."
        if (limit := forced_limit(outcome)) is not None:
            yield (
                f"{mark} Check it with --points {format_number(limit)}, "
                "because these rules set another limit."
            )
        for finding in outcome.findings:
            if finding.severity == "error" or finding.rule:
                yield f"{mark} {finding.severity}: {self._text(finding.message)}"

    def _header(self) -> Iterator[tuple[str, str]]:
        army, engine = priced(self.outcome)
        ruleset = engine.ruleset
        if self.outcome.title:
            yield "Army", self.outcome.title
        yield "Rulebook", book_name(ruleset.main.symbol, self.folder)[0]
        if ruleset.variants:
            yield "House rules", ", ".join(book_name(each, self.folder)[0] for each in ruleset.variants)
        for currency, limit in _limits(army):
            yield "Points" if currency == POINTS else currency, format_number(unscaled(limit, currency))
        yield from settings(self.outcome)

    def _spell(self, named: "_PricedItems", line: WrittenLine) -> list[str]:
        name, points = self._text(line.name), named.price(line)
        if self.markdown:
            name = f"- {name}" if points is None else f"- **{name}**"
        return [PriceStyle().line(name, list(map(self._text, line.options)), self._price(points or 0))]

    def _price(self, points: Exact) -> Exact | None:
        """None if no price is shown, or if this one cannot be typed: a third of a point, or a refund."""
        return None if self.plain or self.bare or points <= 0 or "/" in format_number(points) else points

    def _text(self, words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", printable(words)) if self.markdown else printable(words)


def _limits(army: Pick) -> Iterator[tuple[str, Exact]]:
    """The limits that the players or the caller gave, as far as the rules have set no other."""
    given = army.frame.army
    for currency, limit in {**given.stated, **given.agreed}.items():
        if limit == pricing.agreed_limit(given, currency, army.frame):
            yield currency, limit


def _identity(outcome: Outcome) -> Hashable:
    army, _ = priced(outcome)
    figures = (outcome.limit, *outcome.costs.items(), *outcome.categories.items())
    return outcome.verdict, figures, tuple(settings(outcome)), _shape(army)


def _shape(pick: Pick) -> Hashable:
    """A value that is equal for like picks, whatever their order, and whether `2 Axe` is `Axe, Axe`."""
    inside: dict[Hashable, tuple[int, Exact]] = {}
    for each in pick.children:
        number, cost = inside.get(shape := _shape(each), (0, 0))
        inside[shape] = number + each.number, cost + cost_of(each)
    return pick.compiled.symbol, pick.option.category, pick.size, frozenset(inside.items())


class _PricedItems:
    """Roster items that name an army's picks, so that a roster of any origin can be written as text."""

    def __init__(self, army: Pick) -> None:
        self._prices: dict[RosterItem, Exact] = {}
        self.items = self._items_under(army)

    def price(self, line: WrittenLine) -> Exact | None:
        """None for an option, which has no price of its own in a list."""
        price = self._prices.get(line.item)
        return price and divide(price, line.lines_alike)

    def _items_under(self, holder: Pick) -> list[RosterItem]:
        made = {pick: self._item_for(pick) for pick in holder.children}
        repeats = Counter(pick.option for pick in made)
        # What comes with the holder is left out, unless more of it is bought or it is not all alike.
        named = {
            pick.option
            for pick, item in made.items()
            if pick.bought or item.items or repeats[pick.option] > 1
        }
        items: list[RosterItem] = []
        picks = (pick for pick in made if pick.option in named)
        for _, alike in groupby(
            picks, lambda pick: (_words(made[pick]), cost_of(pick), _is_separate(pick) or pick)
        ):
            first, *others = alike
            items.append(item := made[first])
            if others:
                item.number = 1 + len(others)
            if has_card(first):
                self._prices[item] = cost_of(first) * (1 + len(others))
        return items

    def _item_for(self, pick: Pick) -> RosterItem:
        implied = isinstance(pick.origin, RosterItem) and pick.origin.implied
        number = count_of(pick) if _is_counted(pick) else None
        return RosterItem(pick.option, None, number, items=self._items_under(pick), implied=implied)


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
