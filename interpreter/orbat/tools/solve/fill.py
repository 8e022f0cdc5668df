"""`orbat fill`: keeps all that a roster has, and spends the points that are left."""

from contextlib import suppress

from orbat.base.advice import advice
from orbat.base.numbers import Exact, format_number
from orbat.engine.picks import TICKS
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.tools.solve.draft import likely_army
from orbat.tools.solve.draft.owned_models import OwnedCollection
from orbat.tools.solve.encode import pricing
from orbat.tools.solve.encode.linear import Linear
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import EARLY_ENDINGS, Answer, RefusedInputError, SearchControl
from orbat.tools.solve.search.conflicts import explain_no_army
from orbat.tools.solve.search.cp_sat import SolverResult
from orbat.tools.solve.search.roster_search import RosterSearch
from orbat.tools.solve.search.solutions import Solution, describe_changes

# The solver's work on getting near the limit, and on getting near the draft.
_WORK, _WORK_ON_DRAFT = 1.0, 0.1


def fill(
    ruleset: Ruleset,
    text: str,
    points: Exact | None = None,
    seed: int = 0,
    owned: str | None = None,
    control: SearchControl | None = None,
) -> Answer:
    """`owned` is the text of a collection. Never raises for a bad roster."""
    try:
        task = SolveTask(ruleset, text, points, control or SearchControl())
        search = _FillSearch(task, None if owned is None else OwnedCollection(task, owned))
        with suppress(*EARLY_ENDINGS):
            search.run(seed)
    except RefusedInputError as refusal:
        return refusal.answer
    return search.answer()


class _FillSearch:
    def __init__(self, task: SolveTask, owned: OwnedCollection | None) -> None:
        self._task, self._owned = task, owned
        book_sets_limit = any(each.value.dimension == POINTS for each in task.ruleset.main.army.set_limits)
        self._has_limit = book_sets_limit or POINTS in task.setup.limits
        as_given = Solution(SolverResult((), False), [], task.text, task.outcome)
        self._best = as_given if task.outcome.verdict == "legal" else None
        self._infeasible = False
        # No army leaves less than this unspent.
        self._bound: Exact = 0

    @property
    def _proved(self) -> bool:
        return self._best is not None and _unspent(self._best) <= self._bound

    def run(self, seed: int) -> None:
        if not (self._has_limit or self._task.game.has_no_prices):
            how = advice(
                "Add a line such as `Points: 2000`, or give one with --points.", "Set one under Points."
            )
            raise RefusedInputError(f"There is no points limit to fill. {how}")
        if self._proved:
            return
        if self._owned:
            self._task.game.max_owned = self._owned.maximum
        likely_army.ArmyDraft(self._task, seed, self._owned).add_candidates()
        rounds = 0
        while self._task.candidates.is_worth_a_round(rounds) and self._round():
            rounds += 1 if self._best and self._best.result.values else 0

    def _build_model(self, switchable: bool = False) -> RosterModel:
        self._task.candidates.sort()
        model = RosterModel(self._task, keep=True, switchable=switchable)
        if self._owned:
            self._owned.constrain(model)
        return model

    def _round(self) -> bool:
        """Returns whether another round could do better."""
        model = self._build_model()
        search, builder = RosterSearch(model), model.builder
        has_limit, limit = pricing.agreed_limit(model.root.frame.army, POINTS)
        unspent = builder.distance(builder.only_if(has_limit, limit - model.spent))
        self._find_army(search, unspent, likely_army.penalty(model))
        if self._proved:
            return False
        relaxed = search.solve_relaxed(minimise=builder.lexicographic(unspent, search.gap_usage), work=_WORK)
        self._infeasible = relaxed.infeasible and not self._best
        if relaxed.proved and relaxed.values:
            self._bound = max(self._bound, relaxed.value(unspent))
        return bool(relaxed.values) and not self._proved and search.widen(relaxed)

    def _find_army(self, search: RosterSearch, unspent: Linear, penalty: Linear) -> None:
        """Tries a likely army near the limit, then the same units made to fit, and only then any army."""
        builder, work = search.model.builder, _WORK_ON_DRAFT * (1 + len(search.model.root.inside) / 250)
        limit = builder.bounds(unspent)[1] or 1
        compromise = penalty * limit + unspent * likely_army.SPENDING_NOTHING
        likely = search.solve_strict(minimise=compromise, work=work)
        self._keep_if_better(likely)
        is_full = builder.at_most(unspent, Linear(self._bound))
        if likely and not self._proved:
            units = [each.decision.present for each in likely.army]
            same_units = search.solve_strict([is_full, *units], penalty, work)
            self._keep_if_better(same_units or search.solve_strict([is_full], penalty, 2 * work))
        if self._proved:
            return
        fullest = search.solve_strict(minimise=unspent, work=_WORK)
        if fullest and self._keep_if_better(fullest):
            is_as_full = builder.at_most(unspent, Linear(_unspent(fullest)))
            likelier = search.solve_strict([is_as_full], penalty, 2 * work, hint=fullest.result.values)
            self._keep_if_better(likelier, or_equal=True)

    def _keep_if_better(self, found: Solution | None, or_equal: bool = False) -> bool:
        if found is None or (self._best and _unspent(found) >= _unspent(self._best) + (1 if or_equal else 0)):
            return False
        self._best = found
        self._task.report_progress(f"Found an army of {_describe_points(found)}")
        return True

    def answer(self) -> Answer:
        task, best, why_ended = self._task, self._best, self._task.deadline.why_ended
        if self._infeasible:
            demand = "keeps all that this roster has" if task.roster.items else "has this header"
            army = "army from this collection" if self._owned else "army"
            summary = f"No legal {army} {demand}."
            return explain_no_army(task, lambda: self._build_model(switchable=True), summary)
        if best is None:
            return Answer("unknown", f"No legal army was found {why_ended}. There may still be one.")
        legal = f"Legal at {_describe_points(best)}."
        if not self._has_limit:
            summary = "Legal. This game has no points to spend."
        elif not _unspent(best):
            summary = f"{legal} It is proved best: none can be nearer the limit."
        elif self._proved:
            summary = f"{legal} It is proved best: none is nearer the limit."
        else:
            summary = f"{legal} It is not proved best: none nearer was found {why_ended}."
        changes = describe_changes(task, best) if best.result.values else ()
        return Answer("found", summary, best.text, changes, proved=self._proved)


def _unspent(solution: Solution) -> Exact:
    return ((solution.outcome.limit or 0) - solution.outcome.costs[POINTS]) * TICKS


def _describe_points(solution: Solution) -> str:
    spent, limit = solution.outcome.costs[POINTS], solution.outcome.limit or 0
    return f"{format_number(spent)} of {format_number(limit)} {solution.outcome.points_name}"
