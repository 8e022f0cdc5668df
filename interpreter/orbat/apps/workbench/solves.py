"""Fix and fill. The solver is an extra, and is imported only when it is asked for."""

from collections.abc import Callable
from importlib.util import find_spec

from orbat.apps.workbench.asking import Json, Refusal, Request, refusal_for
from orbat.base.numbers import Exact
from orbat.check.outcome import Outcome
from orbat.rewrite.headers import with_book
from orbat.tools.solve.answers import Effort

_MOST_SEED = 2**31 - 1


def solve(
    job: str, request: Request, text: str, check: Callable[[str], Outcome], points: Exact | None
) -> Json:
    if find_spec("ortools") is None:
        raise Refusal(
            "Fix and Fill need the extra `solve`. Install it with `pip install ortools`, "
            'or with `pip install ".[solve]"` in a clone of Orbat.',
            422,
        )
    if (outcome := check(text)).engine is None:
        raise refusal_for(outcome)
    if not 0 <= (seed := request.maybe("seed", int) or 0) <= _MOST_SEED:
        raise Refusal(f"`seed` must be from 0 to {_MOST_SEED}.")
    from orbat.tools.solve.filling import fill
    from orbat.tools.solve.fixing import fix

    ruleset, effort = outcome.engine.ruleset, Effort(stop=request.abandoned)
    answer = (
        fix(ruleset, text, points, effort=effort)
        if job == "fix"
        else fill(ruleset, text, points, seed, effort=effort)
    )
    return {
        "status": answer.status,
        "text": answer.text and with_book(answer.text, ruleset, check(answer.text)),
        "summary": answer.summary,
        "changes": answer.changes,
        "reasons": answer.reasons,
    }
