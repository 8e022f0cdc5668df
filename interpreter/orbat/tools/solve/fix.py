"""The legal roster nearest to a given one: the fewest changed lines, and then the fewest points moved."""

from contextlib import suppress
from typing import NamedTuple

from orbat.base.numbers import Exact, format_number
from orbat.base.text import listed
from orbat.engine.picks import unscaled
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.roster.items import within
from orbat.tools.solve.encode.candidates import holds_units
from orbat.tools.solve.encode.linear import ONE, Amount, one_if, total
from orbat.tools.solve.heirs import Heirs
from orbat.tools.solve.incomplete import incomplete_units
from orbat.tools.solve.interface import ENDED, Answer, Clock, Effort, Refused
from orbat.tools.solve.search import describe_changes
from orbat.tools.solve.search.conflicts import no_army
from orbat.tools.solve.search.cp_sat import Run
from orbat.tools.solve.search.edit_distance import Lines, in_order, points_moved
from orbat.tools.solve.search.roster_search import Search, Solution
from orbat.tools.solve.search.task import Question

_ROOM = 1500
_WORK = 2.0


def fix(ruleset: Ruleset, text: str, points: Exact | None = None, effort: Effort | None = None) -> Answer:
    """Never raises for a bad roster."""
    try:
        question = Question(ruleset, text, points, Clock(effort or Effort()))
    except Refused as refusal:
        return refusal.answer
    if question.outcome.verdict == "legal":
        return Answer("found", "The roster is legal as it is.", text, proved=True)
    repair = _Repair(question)
    with suppress(*ENDED):
        repair.search()
    if repair.impossible:
        return no_army(question, lambda: question.space(blaming=True), "No roster with this header is legal.")
    if repair.best is None:
        return Answer("unknown", f"No repair was found {question.clock.why_ended}. There may still be one.")
    changes = describe_changes.changes(question, repair.best)
    return Answer("found", repair.summary(), repair.best.text, changes, proved=repair.proved)


class _Score(NamedTuple):
    """`deleted` is how many of the picks that the list names in its incomplete units go."""

    deleted: Exact
    lines: Exact
    moved: Exact


class _Repair:
    def __init__(self, question: Question) -> None:
        self._question = question
        self.best: Solution | None = None
        self.impossible = False
        self._incomplete = incomplete_units(question)
        # Of the best so far, and what no repair can beat.
        self._score, self._bound = _Score(0, 0, 0), _Score(0, 1, 0)

    @property
    def proved(self) -> bool:
        return self.best is not None and self._score <= self._bound

    def search(self) -> None:
        scope = self._question.scope
        scope.furnish([each for each in scope.root.walk() if not holds_units(each.compiled)], _ROOM)
        rounds, heirs = 0, Heirs(self._question)
        while scope.is_worth_a_round(rounds) and self._round(heirs) and not self.proved:
            rounds += self.best is not None

    def _round(self, heirs: Heirs) -> bool:
        """Gives whether another could do better."""
        space = self._question.space()
        search, algebra = Search(self._question, space), space.algebra
        counted = Lines(space, self._question.layout)
        lines, moved = counted.changed + counted.added, points_moved(space, self._question)
        algebra.insist(ONE, lines)
        named = {each for each in within(self._incomplete) if not each.implied}
        deleted = total(one_if(~each.there) for each in space.wishes.all if each.candidate.item in named)
        if self.best and self._score.deleted <= self._bound.deleted:
            algebra.insist(lines, Amount(self._score.lines))

        def score(run: Run) -> _Score:
            return _Score(run.value(deleted), run.value(lines), run.value(moved))

        # Of repairs that are as near, the one that touches the fewest things.
        goal = in_order(
            space,
            *[deleted] * bool(self._incomplete),
            lines,
            moved,
            one_if(space.loose),
            total(counted.edits),
        )
        loose = search.loosely(minimum=goal, work=_WORK)
        self.impossible = loose.impossible and not self.best
        if loose.impossible:
            return False
        exact = loose.values and not loose.holds(space.loose)
        found = (search.accept(loose) if exact else None) or search.best(minimum=goal, work=_WORK)
        if found and found.run and (not self.best or score(found.run) < self._score):
            self.best, self._score = found, score(found.run)
            self._question.clock.effort.progress(f"Found a repair of {self._size()}")
        if exact and not (found and found.run is loose):
            # What the interpreter has turned down since then may have raised the bound.
            loose = search.loosely(minimum=goal, work=_WORK)
            self.impossible = loose.impossible and not self.best
        if not loose.values:
            return False
        bound = score(loose)
        rivals = heirs.rivals(bound.lines, bound.moved)
        if loose.settled and space.faithful and not rivals:
            self._bound = max(self._bound, bound)
        return not self.proved and any([search.widen(loose), heirs.add(rivals)])

    def _size(self) -> str:
        lines, moved = self._score.lines, unscaled(self._score.moved, POINTS)
        return f"{lines} line{'s' * (lines != 1)} and {format_number(moved)} point{'s' * (moved != 1)}"

    def summary(self) -> str:
        if self.proved:
            proof = "It is proved best: no repair is smaller."
        elif self._score[:2] == self._bound[:2]:
            proof = "It is not proved best: no repair has fewer lines, but one may move fewer points."
        else:
            proof = "It is not proved best: there may be a smaller repair."
        if names := dict.fromkeys(each.option.name for each in self._incomplete):
            proof = proof.replace("no repair", f"no repair that keeps as much of {listed(names)}")
        return f"Legal after a change of {self._size()}. {proof}"
