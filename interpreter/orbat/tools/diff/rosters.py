"""What the step from one ruleset to another does to a roster, and why."""

from collections.abc import Hashable, Iterator
from pathlib import PureWindowsPath

from attrs import frozen

from orbat.base.findings import Finding
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.check.outcome import Outcome
from orbat.engine import pricing
from orbat.engine.picks import unscaled
from orbat.model.ruleset import Ruleset
from orbat.roster.header import books_named
from orbat.tools.diff.identities import Identities, paired
from orbat.workspace.lookup import SUFFIX


@frozen
class Effect:
    """`summary` gives the verdict and the totals, and `reasons` each price and finding that differs."""

    summary: str
    reasons: tuple[str, ...]
    changed: bool


def effect(old: Outcome, new: Outcome, identities: Identities) -> Effect:
    parts = [new.verdict if old.verdict == new.verdict else f"{old.verdict} → {new.verdict}"]
    reasons = list(_findings(old, new))
    repriced = False
    # The total of a roster with a line unread is not its price.
    if "undecided" not in (old.verdict, new.verdict):
        before, after = ({fold(name): cost for name, cost in each.costs.items()} for each in (old, new))
        for name, currency in {fold(name): name for name in (*old.costs, *new.costs)}.items():
            was, now = before.get(name, 0), after.get(name, 0)
            repriced |= was != now
            if was or now:
                parts.append(f"{_step(was, now)} {currency}")
        reasons = [*_prices(old, new, identities), *reasons]
    return Effect(", ".join(parts), tuple(reasons), repriced or old.verdict != new.verdict or bool(reasons))


def house_rules_left_out(roster: str, *rulesets: Ruleset) -> list[str]:
    """Those that the roster's header names and none of these has."""
    used = {_stem(variant.span.source.name) for ruleset in rulesets for variant in ruleset.variants}
    return [name for name in books_named(roster)[1] if _stem(name) not in used]


def _stem(name: str) -> str:
    return fold(PureWindowsPath(name).name.removesuffix(SUFFIX))


def _step(old: Exact, new: Exact) -> str:
    return format_number(new) if old == new else f"{format_number(old)} → {format_number(new)}"


def _prices(old: Outcome, new: Outcome, identities: Identities) -> Iterator[str]:
    before, after = _own_costs(old, identities), _own_costs(new, identities)
    for key, (name, currency, _) in (before | after).items():
        was, now = (side[key][2] if key in side else 0 for side in (before, after))
        if was != now:
            yield f"{name}: {_step(was, now)} {currency}"


def _own_costs(outcome: Outcome, identities: Identities) -> dict[Hashable, tuple[str, str, Exact]]:
    """What the picks of each entry on each line cost, without what is inside them."""
    found: dict[Hashable, tuple[str, str, Exact]] = {}
    for pick in outcome.army.inside if outcome.army else ():
        name = f"line {pick.line}, {pick.compiled.name}" if pick.line else pick.compiled.name
        for place, currency in enumerate(outcome.costs):
            inner = sum(pricing.cost_of_all(child, place) for child in pick.children)
            cost = unscaled(pricing.cost_of_all(pick, place) - inner, currency)
            key = pick.line, identities.key(pick.compiled.symbol), fold(currency)
            found[key] = name, currency, cost + (found[key][2] if key in found else 0)
    return found


def _findings(old: Outcome, new: Outcome) -> Iterator[str]:
    # An undecided roster is not judged, so a finding that it lacks has not been put right.
    judged = old.verdict != "undecided", new.verdict != "undecided"
    for was, now in paired(
        _telling(old),
        _telling(new),
        lambda each: [(each.severity, fold(each.message), each.line)],
        lambda each: [(each.severity, fold(each.rule or each.code), each.line)],
    ):
        if now and not was:
            yield _said("now" if judged[0] else "found", now)
        elif was and not now and judged[1]:
            yield _said("no longer", was)
        elif now and not any(judged):
            yield _said("still", now)


def _telling(outcome: Outcome) -> list[Finding]:
    """Errors and broken advice. Other warnings are about how the roster is written."""
    return [each for each in outcome.findings if each.severity == "error" or each.rule]


def _said(state: str, finding: Finding) -> str:
    line = f"line {finding.line}, " if finding.line else ""
    advice = " (advice)" if finding.severity == "warning" else ""
    return f"{line}{state}{advice}: {f'[{finding.rule}] ' if finding.rule else ''}{finding.message}"
