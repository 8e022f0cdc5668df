"""A roster as text for a forum. It is read back before it is handed over, so it is the same roster."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import groupby
from pathlib import Path

from attrs import evolve, frozen

from orbat.checking.checker import Checker
from orbat.checking.outcome import Outcome, cost_of, count_of
from orbat.common.numbers import Exact, written
from orbat.common.words import fold, printable
from orbat.engine import ledger
from orbat.engine.picks import Pick, unscaled
from orbat.loading.shelf import SUFFIX, bundled
from orbat.model.things import POINTS, Thing
from orbat.printing.cards import has_card
from orbat.printing.roster_sheet import Unprintable, priced, settings
from orbat.roster.matching import told_apart

# What Markdown would obey in the middle of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")


@frozen
class _Line:
    """One pick of the list. `short` options fit after its colon, and `long` ones need a line each."""

    name: str
    points: Exact
    short: tuple[str, ...]
    long: tuple["_Line", ...]
    priced: bool


def as_text(outcome: Outcome, folder: str = "", markdown: bool = False) -> str:
    """`folder` is where the text will be kept, and its header names books from there.

    Raises `Unprintable` for a roster that would not read back as itself.
    """
    _, planner = priced(outcome)
    if outcome.verdict == "undecided":
        raise Unprintable("This roster is undecided, and a list made from it could pass for the whole army.")
    checker, wanted = Checker(planner.ruleset), _identity(outcome)
    for text, same_title in _drafts(outcome, folder, markdown):
        again = checker.check(text, forced_limit(outcome))
        if again.army and _identity(again) == wanted and (again.title == outcome.title or not same_title):
            return text
    raise Unprintable("As text, this roster would not read back the same. Print it to .html or .pdf.")


def book_name(book: Thing, folder: str) -> tuple[str, bool]:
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
    army, planner = priced(outcome)
    fixed = any(limit.value.dimension == POINTS for limit in planner.ruleset.main.army.set_limits)
    return outcome.limit if fixed and POINTS in army.frame.army.agreed else None


def _drafts(outcome: Outcome, folder: str, markdown: bool) -> Iterator[tuple[str, bool]]:
    """The handsomest first. Odd names, such as one with a comma in it, may need a plainer one."""
    if markdown:
        yield "\n".join(_Draft(outcome, folder, markdown=True).lines()) + "\n", True
    for plain in (False, True):
        # Indented, it is a block of code, in which Markdown obeys nothing.
        margin = "    " if markdown else ""
        lines = _Draft(outcome, folder, plain=plain).lines()
        yield "".join(f"{margin}{line}\n" if line else "\n" for line in lines), not plain


@frozen
class _Draft:
    """A `plain` one has no prices, and a line for each option."""

    outcome: Outcome
    folder: str
    markdown: bool = False
    plain: bool = False

    def lines(self) -> Iterator[str]:
        outcome = self.outcome
        army, planner = priced(outcome)
        for key, value in self._header():
            yield (
                f"**{self._text(key)}:** {self._text(value)}  "
                if self.markdown
                else printable(f"{key}: {value}")
            )
        yield ""
        for line in self._lines(army):
            yield from self._written(line, 0)
        yield ""
        if total := self._price(outcome.costs[POINTS]):
            yield f"**Total: {total}**" if self.markdown else f"Total: {total}"
            yield ""
        # A comment to Orbat is a heading to Markdown, so there it is the smallest kind.
        mark = "######" if self.markdown else "#"
        yield from (f"{mark} Title: {self._text(line)}" for line in outcome.title_lines)
        yield f"{mark} {outcome.verdict.capitalize()}, by rules {planner.ruleset.fingerprint}."
        if (limit := forced_limit(outcome)) is not None:
            yield f"{mark} Check it with --points {written(limit)}, because these rules set another limit."
        for finding in outcome.findings:
            if finding.severity == "error" or finding.rule:
                yield f"{mark} {finding.severity}: {self._text(finding.message)}"

    def _header(self) -> Iterator[tuple[str, str]]:
        army, planner = priced(self.outcome)
        ruleset = planner.ruleset
        if self.outcome.title:
            yield "Army", self.outcome.title
        yield "Rulebook", book_name(ruleset.main.thing, self.folder)[0]
        if ruleset.variants:
            yield "House rules", ", ".join(book_name(each, self.folder)[0] for each in ruleset.variants)
        for currency, limit in _limits(army):
            yield "Points" if currency == POINTS else currency, written(unscaled(limit, currency))
        yield from settings(self.outcome)

    def _lines(self, holder: Pick) -> Iterator[_Line]:
        lines = {pick: self._line(pick) for pick in holder.children}
        repeats = Counter(pick.option for pick in lines)
        # What comes with the holder is left out, unless more of it is bought or it is not all alike.
        named = {
            pick.option
            for pick, line in lines.items()
            if pick.bought or line.short or line.long or repeats[pick.option] > 1
        }
        picks = (pick for pick in lines if pick.option in named)
        for (line, separate), run in groupby(picks, lambda pick: (lines[pick], _is_separate(pick))):
            times = len(list(run))
            if separate and times > 1:
                yield evolve(line, name=f"{times} {line.name}", points=line.points * times)
            else:
                yield from [line] * times

    def _line(self, pick: Pick) -> _Line:
        inner = list(self._lines(pick))
        apart = self.plain or pick.plan.is_force
        # The order of picks can change their prices, so only the first few go after the colon.
        short = next((at for at, each in enumerate(inner) if apart or each.short or each.long), len(inner))
        name = f"{count_of(pick)} {_name(pick)}" if _is_counted(pick) else _name(pick)
        after_colon = tuple(each.name for each in inner[:short])
        return _Line(name, cost_of(pick), after_colon, tuple(inner[short:]), has_card(pick))

    def _written(self, line: _Line, depth: int) -> Iterator[str]:
        name = self._text(line.name)
        if self.markdown:
            name = f"- **{name}**" if line.priced else f"- {name}"
        options = f": {self._text(', '.join(line.short))}" if line.short else ""
        price = self._price(line.points) if line.priced else ""
        yield f"{'  ' * depth}{name}{options}{price and f' [{price}]'}"
        for inner in line.long:
            yield from self._written(inner, depth + 1)

    def _price(self, points: Exact) -> str:
        """Only one that can be typed: not a third of a point, and not a refund."""
        figure = written(points)
        return "" if self.plain or points <= 0 or "/" in figure else f"{figure} pts"

    def _text(self, words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", printable(words)) if self.markdown else printable(words)


def _limits(army: Pick) -> Iterator[tuple[str, Exact]]:
    """Those from the players or the caller. A header's counts only where the rules have set no other."""
    given = army.frame.army
    for currency, limit in {**given.stated, **given.agreed}.items():
        if limit == ledger.agreed_limit(given, currency, army.frame):
            yield currency, limit


def _name(pick: Pick) -> str:
    """With its owner or its book, where the holder may take another entry of that name."""
    assert pick.parent
    option = pick.option
    namesakes = [each for each in pick.parent.plan.options.values() if fold(each.name) == fold(option.name)]
    if len(namesakes) < 2:
        return option.name
    owner, book = option.sheet.thing.owner, option.sheet.book
    own = [owner and f"{option.name} in {owner.name}", f"{option.name} from {book.name}"]
    return next((way for way in told_apart(namesakes) if way in own), option.name)


def _is_separate(pick: Pick) -> bool:
    """Whether a number before its name means that many picks."""
    return (pick.plan.is_unit or pick.plan.is_force) and not _is_counted(pick)


def _is_counted(pick: Pick) -> bool:
    option = pick.option
    if pick.plan.sized or (option.included and pick.plan.sort == "item"):
        return True
    return pick.number > 1 and not (option.per_model and pick.bought == 1 and pick.number == _models(pick))


def _models(pick: Pick) -> int:
    holder = pick.parent
    assert holder
    models = sum(each.number for each in holder.children if each.plan.sort == "model")
    return holder.size if holder.plan.sized else models


def _identity(outcome: Outcome) -> Hashable:
    army, _ = priced(outcome)
    figures = (outcome.limit, *outcome.costs.items(), *outcome.categories.items())
    return outcome.verdict, figures, tuple(settings(outcome)), _shape(army)


def _shape(pick: Pick) -> Hashable:
    """What comes with a pick stands first or where it was named, so the order is left out."""
    inside = frozenset(Counter(map(_shape, pick.children)).items())
    return pick.plan.thing, pick.option.category, count_of(pick), cost_of(pick), inside
