"""A roster as text for a forum. It is read back before it is handed over, so it is the same roster."""

import os
import re
from collections.abc import Hashable, Iterator
from functools import partial
from pathlib import Path

from attrs import evolve, frozen

from orbat.base.numbers import Exact, format_number
from orbat.base.text import printable
from orbat.check.checker import Checker
from orbat.check.outcome import Outcome, cost_of
from orbat.engine import pricing
from orbat.engine.picks import Pick, unscaled
from orbat.exchange.print.named import Named
from orbat.exchange.print.roster_sheet import Unprintable, priced, settings
from orbat.model.symbols import POINTS, Symbol
from orbat.rewrite.sameness import units_in
from orbat.rewrite.trying import Trying
from orbat.roster.matching import Matcher
from orbat.roster.writer import INDENT, Way, Wording, Writer, with_options
from orbat.workspace.lookup import SUFFIX, bundled

# What Markdown would obey in the middle of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")


def as_text(outcome: Outcome, folder: str = "", markdown: bool = False) -> str:
    """`folder` is where the text will be kept, and its header names books from there.

    Raises `Unprintable` for a roster that would not read back as itself.
    """
    drafts = [_Draft(outcome, folder, markdown=True)] * markdown
    # Indented, it is a block of code, in which Markdown obeys nothing.
    drafts += [_Draft(outcome, folder, plain=plain, margin="    " * markdown) for plain in (False, True)]
    return _first_sure(outcome, drafts)


def as_list(outcome: Outcome, folder: str) -> str:
    """With no prices and no verdict, for a list that is still to be changed. Raises `Unprintable`."""
    return _first_sure(outcome, [_Draft(outcome, folder, plain=plain, bare=True) for plain in (False, True)])


def _first_sure(outcome: Outcome, drafts: list["_Draft"]) -> str:
    """The handsomest comes first. Odd names, such as one with a comma in it, may need a plainer one."""
    army, engine = priced(outcome)
    if outcome.verdict == "undecided":
        raise Unprintable("This roster is undecided, and a list made from it could pass for the whole army.")
    checker, wanted, limit = Checker(engine.ruleset), _identity(outcome), forced_limit(outcome)
    named, writer = Named(army), Writer(engine, Matcher(engine))
    ways = {unit: writer.ways(unit, holder) for unit, holder in units_in(named.items, army.compiled)}
    for draft in drafts:
        own = {unit: each[-1:] if draft.plain else each for unit, each in ways.items()}
        trying = Trying(checker, named.items, own, limit)
        text = partial(_composed, named, writer, trying)
        # A wording that only its price makes clear would be unclear once the prices have changed.
        trying.written(partial(text, evolve(draft, bare=True)))
        again = checker.check(found := text(draft), limit)
        if again.army and _identity(again) == wanted and (again.title == outcome.title or draft.plain):
            return found
    raise Unprintable("As text, this roster would not read back the same. Print it to .html or .pdf.")


def _composed(named: Named, writer: Writer, trying: Trying[Way], draft: "_Draft") -> str:
    return draft.text(writer.army(named.items, trying.chosen), named)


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
    """A caller's limit in the place of one that the rules fix. A header alone cannot bring it back."""
    army, engine = priced(outcome)
    fixed = any(limit.value.dimension == POINTS for limit in engine.ruleset.main.army.set_limits)
    return outcome.limit if fixed and POINTS in army.frame.army.agreed else None


@frozen
class _Draft:
    """A `plain` one has no prices, and a line for each option. A `bare` one has no prices or verdict."""

    outcome: Outcome
    folder: str
    markdown: bool = False
    plain: bool = False
    bare: bool = False
    margin: str = ""

    def text(self, wordings: list[Wording], named: Named) -> str:
        return "".join(f"{self.margin}{line}\n" if line else "\n" for line in self._lines(wordings, named))

    def _lines(self, wordings: list[Wording], named: Named) -> Iterator[str]:
        outcome = self.outcome
        _, engine = priced(outcome)
        for key, value in self._header():
            yield (
                f"**{self._text(key)}:** {self._text(value)}  "
                if self.markdown
                else printable(f"{key}: {value}")
            )
        yield ""
        for wording in wordings:
            yield from self._written(wording, named, 0)
        if self.bare:
            return
        yield ""
        if total := self._price(outcome.costs[POINTS]):
            yield f"**Total: {total}**" if self.markdown else f"Total: {total}"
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

    def _written(self, wording: Wording, named: Named, depth: int) -> Iterator[str]:
        name, points = self._text(wording.name), named.price(wording)
        if self.markdown:
            name = f"- {name}" if points is None else f"- **{name}**"
        price = self._price(points or 0)
        line = with_options(name, list(map(self._text, wording.options)))
        yield f"{INDENT * depth}{line}{price and f' [{price}]'}"
        for inner in wording.below:
            yield from self._written(inner, named, depth + 1)

    def _price(self, points: Exact) -> str:
        """Only one that can be typed: not a third of a point, and not a refund."""
        figure = format_number(points)
        return "" if self.plain or self.bare or points <= 0 or "/" in figure else f"{figure} pts"

    def _text(self, words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", printable(words)) if self.markdown else printable(words)


def _limits(army: Pick) -> Iterator[tuple[str, Exact]]:
    """Those from the players or the caller. A header's counts only where the rules have set no other."""
    given = army.frame.army
    for currency, limit in {**given.stated, **given.agreed}.items():
        if limit == pricing.agreed_limit(given, currency, army.frame):
            yield currency, limit


def _identity(outcome: Outcome) -> Hashable:
    army, _ = priced(outcome)
    figures = (outcome.limit, *outcome.costs.items(), *outcome.categories.items())
    return outcome.verdict, figures, tuple(settings(outcome)), _shape(army)


def _shape(pick: Pick) -> Hashable:
    """Of one of it. Neither the order of what it has counts, nor whether `2 Axe` is written `Axe, Axe`."""
    inside: dict[Hashable, tuple[int, Exact]] = {}
    for each in pick.children:
        number, cost = inside.get(shape := _shape(each), (0, 0))
        inside[shape] = number + each.number, cost + cost_of(each)
    return pick.compiled.symbol, pick.option.category, pick.size, frozenset(inside.items())
