"""Keeps all that a roster has, and spends what is left."""

from contextlib import suppress

from orbat.base.numbers import Exact, format_number
from orbat.engine.picks import TICKS
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.tools.solve.draft.collection import Collection
from orbat.tools.solve.draft.objective import distaste
from orbat.tools.solve.draft.units import Draft
from orbat.tools.solve.encode import pricing
from orbat.tools.solve.encode.linear import FALSE, ZERO, Amount
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.interface import ENDED, Answer, Clock, Effort, Refused
from orbat.tools.solve.search import describe_changes
from orbat.tools.solve.search.conflicts import no_army
from orbat.tools.solve.search.edit_distance import in_order
from orbat.tools.solve.search.roster_search import Search, Solution
from orbat.tools.solve.search.task import Question

_WORK, _WORK_ON_TASTE = 1.0, 0.1
# What spending nothing would cost, in the measure of taste.
_EMPTY_ARMY = 20_000
_NO_LIMIT = "There is no points limit to fill. Add a line such as `Points: 2000`, or give one with --points."


def fill(
    ruleset: Ruleset,
    text: str,
    points: Exact | None = None,
    seed: int = 0,
    owned: str | None = None,
    effort: Effort | None = None,
) -> Answer:
    """`owned` is the text of a collection. Never raises for a bad roster."""
    try:
        question = Question(ruleset, text, points, Clock(effort or Effort()))
        filling = _Filling(question, None if owned is None else Collection(question, owned))
        with suppress(*ENDED):
            filling.search(seed)
    except Refused as refusal:
        return refusal.answer
    return filling.answer()


class _Filling:
    def __init__(self, question: Question, owned: Collection | None) -> None:
        sets = any(each.value.dimension == POINTS for each in question.checker.ruleset.main.army.set_limits)
        self._has_limit = sets or POINTS in question.setup.limits
        self._question, self._owned = question, owned
        self._best = (
            Solution(None, [], question.text, question.outcome)
            if question.outcome.verdict == "legal"
            else None
        )
        self._impossible = False
        # No army is nearer the limit than this.
        self._bound: Exact = 0

    @property
    def _proved(self) -> bool:
        return self._best is not None and _short(self._best) <= self._bound

    def search(self, seed: int) -> None:
        if not (self._has_limit or self._question.atlas.is_free):
            raise Refused(_NO_LIMIT)
        if self._proved:
            return
        if self._owned:
            self._question.atlas.owned = self._owned.maximum
        Draft(self._question, seed, self._owned).sketch()
        rounds = 0
        while self._question.scope.is_worth_a_round(rounds) and self._round():
            rounds += self._best is not None and self._best.run is not None

    def _space(self, blaming: bool = False) -> Space:
        self._question.scope.tidy()
        space = self._question.space(keep=True, blaming=blaming)
        if self._owned:
            self._owned.bind(space)
        return space

    def _round(self) -> bool:
        """Gives whether another could do better."""
        space = self._space()
        search, algebra = Search(self._question, space), space.algebra
        has, limit = pricing.agreed_limit(space.root.frame.army, POINTS)
        short = ZERO if has == FALSE else algebra.distance(algebra.only_if(has, limit - space.spent))
        taste = distaste(space, self._question.layout)
        self._approach(search, short, taste)
        if self._proved:
            return False
        loose = search.loosely(minimum=in_order(space, short, search.reliance), work=_WORK)
        self._impossible = loose.impossible and not self._best
        if loose.settled and loose.values:
            self._bound = max(self._bound, loose.value(short))
        return bool(loose.values) and not self._proved and search.widen(loose)

    def _approach(self, search: Search, short: Amount, taste: Amount) -> None:
        """First a likely army near the limit, then the same units made to fit, and only then any army."""
        algebra, work = search.space.algebra, _WORK_ON_TASTE * (1 + len(search.space.root.inside) / 250)
        limit = algebra.bounds(short)[1] or 1
        sketch = search.best(minimum=taste * limit + short * _EMPTY_ARMY, work=work)
        self._keep(sketch)
        full = algebra.at_most(short, Amount(self._bound))
        if sketch and sketch.run and not self._proved:
            units = [each.wish.there for each in sketch.army]
            self._keep(search.best([full, *units], taste, work) or search.best([full], taste, 2 * work))
        if not self._proved and (found := search.best(minimum=short, work=_WORK)) and self._keep(found):
            as_near = algebra.at_most(short, Amount(_short(found)))
            self._keep(search.best([as_near], taste, 2 * work, found.run), ties=True)

    def _keep(self, found: Solution | None, ties: bool = False) -> bool:
        if found is None or (self._best and _short(found) >= _short(self._best) + ties):
            return False
        self._best = found
        self._question.clock.effort.progress(f"Found an army of {_spent(found)}")
        return True

    def answer(self) -> Answer:
        question, best = self._question, self._best
        if self._impossible:
            kept = "keeps all that this roster has" if question.roster.items else "has this header"
            army = "army from this collection" if self._owned else "army"
            return no_army(question, lambda: self._space(blaming=True), f"No legal {army} {kept}.")
        if best is None:
            return Answer(
                "unknown", f"No legal army was found {question.clock.why_ended}. There may still be one."
            )
        if not self._has_limit:
            summary = "Legal. This game has no points to spend."
        elif not _short(best):
            summary = f"Legal at {_spent(best)}. It is proved best: none can be nearer the limit."
        elif self._proved:
            summary = f"Legal at {_spent(best)}. It is proved best: none is nearer the limit."
        else:
            ended = question.clock.why_ended
            summary = f"Legal at {_spent(best)}. It is not proved best: none nearer was found {ended}."
        changes = describe_changes.changes(question, best) if best.run else ()
        return Answer("found", summary, best.text, changes, proved=self._proved)


def _short(solution: Solution) -> Exact:
    return ((solution.outcome.limit or 0) - solution.outcome.costs[POINTS]) * TICKS


def _spent(solution: Solution) -> str:
    return (
        f"{format_number(solution.outcome.costs[POINTS])} of "
        f"{format_number(solution.outcome.limit or 0)} points"
    )
