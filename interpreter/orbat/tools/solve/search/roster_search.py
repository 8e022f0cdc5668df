"""One round of a search: gets checked rosters from the strict model, and bounds from the relaxed one."""

from collections.abc import Sequence
from math import inf

from orbat.engine.picks import TICKS
from orbat.tools.solve.encode.decision_variables import Decision
from orbat.tools.solve.encode.linear import ZERO, CpLiteral, Linear, count_true, one_if, total
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.search.cp_sat import Given, SolverResult, run_solver
from orbat.tools.solve.search.solutions import Solution, chosen_header, write_and_check

# Once the interpreter has rejected more rosters than this, the new units at fault are excluded as well.
_MAX_REJECTIONS = 3
# Roughly how many candidates one widening may add.
_ROOM = 1500
_MAX_COUNT_CAP = 10**6


class RosterSearch:
    def __init__(self, model: RosterModel) -> None:
        self.model, self._builder = model, model.builder
        self._rejections = 0

    def solve_relaxed(self, given: Given = (), minimise: Linear = ZERO, work: float = inf) -> SolverResult:
        """What this proves to be impossible, or to be the best, is so for every roster of the game."""
        result = run_solver(self.model, given, minimise, work)
        return result if self._builder.can_prove else SolverResult(result.values, False)

    def solve_strict(
        self, given: Given = (), minimise: Linear = ZERO, work: float = inf, hint: Sequence[int] = ()
    ) -> Solution | None:
        """The best legal roster that is found among those that the model spells out."""
        literals = [~self._builder.relaxed, *given]
        while (result := run_solver(self.model, literals, minimise, work, hint)).values:
            if solution := self.accept(result):
                return solution
        return None

    def accept(self, result: SolverResult) -> Solution | None:
        """The roster, if the interpreter finds it legal. If not, it is excluded from the model."""
        model, solution = self.model, write_and_check(self.model, result)
        if solution and solution.outcome.verdict == "legal":
            if solution.outcome.costs[model.game.currencies[0]] * TICKS != result.value(model.spent):
                self._builder.can_prove = False
            return solution
        self._rejections += 1
        # In another order, or under another header, the same picks might be legal.
        picks_decide = not (model.game.order_matters or chosen_header(model, result) or model.free_limits)
        unless = [self._builder.relaxed]
        if picks_decide and solution and solution.outcome.verdict == "illegal":
            unless = [*(gap.present for gap in model.decisions.gaps), *model.decisions.overflows]
        self._exclude(model.decisions.all, result, unless)
        if solution and self._rejections > _MAX_REJECTIONS:
            faulty = {each.line for each in solution.outcome.findings if each.severity == "error"}
            in_question = {each.line for each in solution.outcome.findings if each.code == "exception"}
            for chosen, line in solution.lines.items():
                if not chosen.option.compiled.is_unit:
                    continue
                decisions = [each.decision for each in chosen.walk()]
                if line in in_question:
                    # The model knows nothing of this house rule, so the relaxed one would never move on.
                    self._builder.can_prove = False
                    self._builder.require_any([~chosen.decision.present])
                elif line in faulty and not chosen.old:
                    self._exclude(decisions, result, [self._builder.relaxed], any_numbers=True)
        return None

    def _exclude(
        self, decisions: list[Decision], result: SolverResult, unless: Given, any_numbers: bool = False
    ) -> None:
        """Requires every later solution to differ from this one in one of the decisions."""
        differs = list(unless)
        for decision in decisions:
            differs.append(~decision.present if result.holds(decision.present) else decision.present)
            if result.holds(decision.present) and not any_numbers:
                for amount in (decision.count, decision.size, decision.number or ZERO):
                    differs.append(~self._builder.equal(amount.as_exact(), Linear(result.value(amount))))
        self._builder.require_any(differs)

    @property
    def gap_usage(self) -> Linear:
        """How much a relaxed solution leaves to gaps. A force takes far more to spell out than a unit."""
        decisions = self.model.decisions
        weights = {gap: 10 if gap.options[0].compiled.is_force else 1 for gap in decisions.gaps}
        gaps = (one_if(gap.present) * weight for gap, weight in weights.items())
        copies = count_true(each.present for each in decisions.copy_gaps)
        return total([one_if(self._builder.relaxed), *gaps, copies])

    def widen(self, *results: SolverResult) -> bool:
        """Adds candidates for what these relaxed solutions left to gaps. Returns whether there was any."""
        candidates, game, decisions = self.model.task.candidates, self.model.game, self.model.decisions

        def is_used(literal: CpLiteral) -> bool:
            return any(result.holds(literal) for result in results)

        # Copies that are not yet split off hide in the gaps, which then do not show what else is missing.
        copy_gaps = [each for each in decisions.copy_gaps if is_used(each.present)]
        if sum(candidates.split_off(each.holder, each.item) for each in copy_gaps):
            return True
        used = [gap for gap in decisions.gaps if is_used(gap.present)]
        # The other options of the same holders would be tried one per round, so they come along if they fit.
        untried = [gap for gap in decisions.gaps if not gap.has_candidate]
        holders = {gap.holder for gap in used if not gap.has_candidate}
        others = [gap for gap in untried if gap.holder in holders and gap not in used]
        if sum(game.breadth(option.compiled) for gap in others for option in gap.options) < _ROOM:
            used += others
        room = _ROOM if game.breadth(candidates.root.compiled) < _ROOM else _ROOM // 8
        widened = candidates.widen([(gap.holder, option) for gap in used for option in gap.options], room)
        if candidates.count_cap < _MAX_COUNT_CAP and any(map(is_used, decisions.overflows)):
            candidates.count_cap, widened = candidates.count_cap * 10, True
        if results and game.order_matters and not candidates.reorders:
            candidates.reorders = widened = True
        return widened
