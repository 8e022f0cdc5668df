"""Why there is no army: the few rules that cannot hold together, and the figures that show it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from orbat.base.text import listed
from orbat.model.symbols import POINTS
from orbat.tools.solve.encode.linear import TRUE, Lit, one_if, total
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.interface import ENDED, Answer
from orbat.tools.solve.search.cp_sat import Run, run
from orbat.tools.solve.search.edit_distance import in_order
from orbat.tools.solve.search.roster_search import Search
from orbat.tools.solve.search.task import Question

_WORK = 0.5
_MOST_WITNESSES = 6


def no_army(question: Question, build: Callable[[], Space], summary: str) -> Answer:
    """It is proved already that there is none. `build` makes the same model, but blaming."""
    reasons: list[str] = []
    with suppress(*ENDED):
        question.clock.effort.progress("There is none. Finding out why")
        space = build()
        core = clashing(space, [])
        reasons += map(str, core)
        if core:
            summary += " These cannot hold together:" if core[1:] else " This cannot hold:"
        search = Search(question, space)
        if core[1:] and search.widen(*_without_each(search, core, TRUE)):
            search = Search(question, build())
        reasons += _witness(search, core)
    return Answer("none", summary, reasons=tuple(reasons))


def clashing(space: Space, given: Sequence[Lit]) -> list[Cause]:
    """Causes that rule out every army, none of which is proved spare. Halving keeps the runs few."""

    def impossible(causes: list[Cause]) -> bool:
        literals = [literal if cause in causes else ~literal for cause, literal in space.causes.items()]
        return run(space.algebra, space.clock, [*given, *literals], work=_WORK).impossible

    def needed(settled: list[Cause], doubtful: list[Cause], grown: bool) -> list[Cause]:
        if grown and impossible(settled):
            return []
        if len(doubtful) < 2:
            return doubtful
        first, second = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
        late = needed(settled + first, second, True)
        return needed(settled + late, first, bool(late)) + late

    # The first are kept by preference.
    causes = sorted(space.causes, key=lambda each: not each.outright)
    return needed([], causes, True) if impossible(causes) else []


def _without_each(search: Search, core: list[Cause], given: Lit) -> list[Run]:
    """The cheapest armies that keep to all but one of the causes."""
    space, runs = search.space, []
    named = total(one_if(each.there) for each in space.wishes.all)
    goal = in_order(space, one_if(space.loose), space.spent, named)
    for waived in core[:_MOST_WITNESSES] if core[1:] else ():
        literals = [lit if cause in core and cause != waived else ~lit for cause, lit in space.causes.items()]
        runs.append(run(space.algebra, space.clock, [given, *literals], goal, _WORK))
    return [each for each in runs if each.values]


def _witness(search: Search, core: list[Cause]) -> Iterator[str]:
    """The interpreter's words on the dearest such army. Too much of something says more than too little."""
    spans, examples = {each.span for each in core}, []
    for solution in filter(None, map(search.written, _without_each(search, core, ~search.space.loose))):
        errors = (each for each in solution.outcome.findings if each.severity == "error")
        broken = (
            each for each in errors if each.source in spans and (each.source or each.code == "over-limit")
        )
        examples += [(solution, each.message) for each in broken][:1]
    if examples:
        solution, message = max(examples, key=lambda each: each[0].outcome.costs[POINTS])
        army = solution.army
        names = [each.bracketed for each in army if not (each.old and search.space.keeps)]
        kept = ["what is there"] * (len(names) < len(army))
        yield f"For example, with just {listed(kept + names)}: {message}"
