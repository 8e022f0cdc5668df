"""Gets rosters out of a model. None counts until the interpreter has read its text and called it legal."""

from collections.abc import Iterable, Iterator, Mapping

from attrs import field, frozen

from orbat.base import limits
from orbat.base.numbers import Exact, divide
from orbat.base.text import fold
from orbat.check.game_setup import spoken
from orbat.check.outcome import Outcome, cost_of
from orbat.engine.picks import TICKS
from orbat.rewrite.rewriter import rewritten, terms_of
from orbat.roster.items import HeaderLine, Roster, RosterItem
from orbat.tools.solve.encode.decision_variables import Wish
from orbat.tools.solve.encode.linear import ZERO, Amount, Lit, one_if, total
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.picked import Picked, every, picked_in, shape
from orbat.tools.solve.search.cp_sat import Run, run
from orbat.tools.solve.search.task import Question
from orbat.tools.solve.writing import STYLES, LineWriter

# After so many candidates have been turned down, the units that were to blame are given up as well.
_PATIENCE = 3
_ROOM = 1500


@frozen
class Solution:
    """One with no `run` is the roster as it stands. `lines` are where the new text has its picks."""

    run: Run | None
    army: list[Picked]
    text: str
    outcome: Outcome
    lines: Mapping[Picked, int | None] = field(factory=dict)
    is_afresh: bool = False


class Search:
    def __init__(self, question: Question, space: Space) -> None:
        self.question, self.space = question, space
        self._rejected = 0

    def loosely(self, given: Iterable[Lit] = (), minimum: Amount = ZERO, work: float | None = None) -> Run:
        """What is impossible here, or no better than this, is so for every roster."""
        found = run(self.space.algebra, self.question.clock, given, minimum, work)
        return found if self.space.faithful else Run(found.values, False)

    def best(
        self,
        given: Iterable[Lit] = (),
        minimum: Amount = ZERO,
        work: float | None = None,
        start: Run | None = None,
    ) -> Solution | None:
        """Among the rosters that the model spells out."""
        literals = [~self.space.loose, *given]
        while (found := run(self.space.algebra, self.question.clock, literals, minimum, work, start)).values:
            if solution := self.accept(found):
                return solution
        return None

    def written(self, found: Run) -> Solution | None:
        """Whatever its verdict. None if no wording is read as meant."""
        question = self.question
        army = picked_in(self.space.wishes.root, found, question.scope)
        in_words = self._word_by_word(army, found) if question.layout.is_spelt_out else None
        return in_words or self._unit_by_unit(army, found)

    def _word_by_word(self, army: list[Picked], found: Run) -> Solution | None:
        question = self.question
        for style in STYLES:
            writer = LineWriter(question.layout, army, style, question.atlas.ordered)
            if roster := self._reads_as(text := writer.text({}), army):
                outcome = self._checked(roster, found)
                prices = self._prices(writer, army, roster, outcome)
                if prices and (repriced := self._reads_as(priced := writer.text(prices), army)):
                    text, roster, outcome = priced, repriced, self._checked(repriced, found)
                lines = {picked: item.line for picked, item in _paired(army, roster.items)}
                return Solution(found, army, text, outcome, lines)
        return None

    def _unit_by_unit(self, army: list[Picked], found: Run) -> Solution | None:
        question, made = self.question, dict[Picked, RosterItem]()
        items = [each.as_order(made) for each in army]
        was = {new: each.old for each, new in made.items() if each.old and each.option is each.old.option}
        written = rewritten(question.checker, question.layout.text, items, was, question.points)
        if not written or len(written.text) > limits.ROSTER_BYTES:
            return None
        lines = {each: written.read_as[new].line for each, new in made.items() if new in written.read_as}
        return Solution(
            found, army, written.text, self._checked(written.roster, found), lines, written.is_afresh
        )

    def _reads_as(self, text: str, army: list[Picked]) -> Roster | None:
        question = self.question
        roster = question.reader.read(text, question.points)
        is_same = terms_of(roster) == terms_of(question.roster) and shape(roster.items) == shape(army)
        return roster if is_same and len(text) <= limits.ROSTER_BYTES else None

    def _checked(self, roster: Roster, found: Run) -> Outcome:
        roster.header |= self._agreed(found)
        return self.question.checker.check_roster(roster, self.question.points)

    def _agreed(self, found: Run) -> dict[str, HeaderLine]:
        """The settings and limits that the solver has chosen, as a header would give them."""
        header, texts = {}, {code: text for text, code in self.space.texts.items()}
        for setting in self.question.checker.ruleset.settings:
            if setting.symbol not in self.question.settings:
                value = found.value(self.space.settings[setting.symbol])
                words = spoken(
                    bool(value) if isinstance(setting.default, bool) else texts.get(int(value), value)
                )
                header[fold(setting.symbol.name)] = HeaderLine(setting.symbol.name, words, 1)
        for currency, (has, limit) in self.space.open_limits.items():
            if found.holds(has):
                header[fold(currency)] = HeaderLine(currency, spoken(divide(found.value(limit), TICKS)), 1)
        return header

    def _prices(
        self, writer: LineWriter, army: list[Picked], roster: Roster, outcome: Outcome
    ) -> dict[RosterItem, Exact]:
        """The real prices for the changed lines on which the player wrote one."""
        stale = {
            old
            for old in writer.kept
            if old.stated is not None and self.question.layout.line_of(old) in writer.changed
        }
        if not stale or not outcome.army:
            return {}
        prices: dict[RosterItem, Exact] = {}
        for picked, item in _paired(army, roster.items):
            if picked.old in stale:
                prices[picked.old] = sum(
                    cost_of(each)
                    for each in outcome.army.inside
                    if each.line == item.line and each.option is item.option
                )
        return prices

    def accept(self, found: Run) -> Solution | None:
        """A roster that is turned down is ruled out of the model."""
        solution = self.written(found)
        if solution and solution.outcome.verdict == "legal":
            if solution.outcome.costs[self.question.atlas.currencies[0]] * TICKS != found.value(
                self.space.spent
            ):
                self.space.faithful = False
            return solution
        self._rejected += 1
        space = self.space
        # In another order, or under other settings, the same picks might be legal.
        unique = not self.question.atlas.ordered and not (self._agreed(found) or space.open_limits)
        surely = unique and solution and solution.outcome.verdict == "illegal"
        unseen = [*(gap.there for gap in space.wishes.gaps), *space.wishes.beyond]
        self.rule_out(space.wishes.all, found, unseen if surely else [space.loose])
        if solution and self._rejected > _PATIENCE:
            lines = {each.line for each in solution.outcome.findings if each.severity == "error"}
            for picked, line in solution.lines.items():
                if line in lines and picked.option.compiled.is_unit and not picked.old:
                    self.rule_out([each.wish for each in every([picked])], found, [space.loose], sizes=False)
        return None

    def rule_out(self, wishes: list[Wish], found: Run, unless: list[Lit], sizes: bool = True) -> None:
        algebra, differs = self.space.algebra, list(unless)
        for wish in wishes:
            differs.append(~wish.there if found.holds(wish.there) else wish.there)
            for amount in (
                (wish.count, wish.size, wish.number or ZERO) if sizes and found.holds(wish.there) else ()
            ):
                differs.append(~algebra.equal(Amount(amount.base, amount.terms), Amount(found.value(amount))))
        algebra.clause(differs)

    @property
    def reliance(self) -> Amount:
        """How much a loose solution leaves unsaid. Another force is far more to spell out than a unit."""
        gaps = self.space.wishes.gaps
        sizes = (one_if(gap.there) * (1 + 9 * gap.options[0].compiled.is_force) for gap in gaps)
        splits = (one_if(each.there) for each in self.space.wishes.splits)
        return total([one_if(self.space.loose), *sizes, *splits])

    def widen(self, *runs: Run) -> bool:
        """Spells out what loose solutions relied on. Gives whether there was anything."""
        scope, wishes = self.question.scope, self.space.wishes
        splits = [each for each in wishes.splits if any(found.holds(each.there) for found in runs)]
        # Copies that are not yet set apart hide in the gaps, which then say nothing of what else is lacking.
        if sum(scope.set_apart(each.holder, each.item) for each in splits):
            return True
        used = [gap for gap in wishes.gaps if any(found.holds(gap.there) for found in runs)]
        # Its neighbours would be tried one by one in the rounds to come, so a few are taken along.
        holders = {gap.holder for gap in used if gap.fresh}
        beside = [gap for gap in wishes.gaps if gap.fresh and gap.holder in holders and gap not in used]
        used += (
            beside
            if sum(scope.atlas.breadth(option.compiled) for gap in beside for option in gap.options) < _ROOM
            else []
        )
        small = scope.atlas.breadth(scope.root.compiled) < _ROOM
        widened = scope.widen([(gap.holder, gap.options) for gap in used], _ROOM if small else _ROOM // 8)
        if scope.cap < 10**6 and any(found.holds(each) for found in runs for each in wishes.beyond):
            scope.cap, widened = scope.cap * 10, True
        if runs and scope.atlas.ordered and not scope.reorders:
            scope.reorders = widened = True
        return widened


def _paired(army: list[Picked], items: list[RosterItem]) -> Iterator[tuple[Picked, RosterItem]]:
    """The two have one shape."""
    for picked, item in zip(
        *(sorted(side, key=lambda each: shape([each])) for side in (army, items)), strict=True
    ):
        yield picked, item
        yield from _paired(picked.inner, item.items)
