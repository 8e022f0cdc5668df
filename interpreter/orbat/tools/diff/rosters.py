"""What going from one ruleset to another does to a roster's verdict and prices, and why."""

from collections.abc import Hashable, Iterator

from attrs import frozen

from orbat.base.findings import Finding
from orbat.base.numbers import Exact, format_number
from orbat.base.text import fold
from orbat.check.game_setup import file_stem
from orbat.check.outcome import Outcome
from orbat.engine import pricing
from orbat.engine.picks import unscaled
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.roster.header import books_named
from orbat.tools.diff.counterparts import Counterparts, paired


@frozen
class RosterEffect:
    """`summary` gives the verdict and the totals, and `reasons` each price and finding that differs."""

    summary: str
    reasons: tuple[str, ...]
    changed: bool


def effect_on_roster(old: Outcome, new: Outcome, counterparts: Counterparts) -> RosterEffect:
    parts = [new.verdict if old.verdict == new.verdict else f"{old.verdict} → {new.verdict}"]
    reasons = list(_finding_changes(old, new))
    repriced = False
    # The total of a roster with a line unread is not its price.
    if "undecided" not in (old.verdict, new.verdict):
        before, after = ({fold(name): cost for name, cost in each.costs.items()} for each in (old, new))
        for name, currency in {fold(name): name for name in (*old.costs, *new.costs)}.items():
            was, now = before.get(name, 0), after.get(name, 0)
            repriced |= was != now
            if was or now:
                parts.append(f"{_from_to(was, now)} {_name_of(currency, new)}")
        reasons = [*_price_changes(old, new, counterparts), *reasons]
    changed = repriced or old.verdict != new.verdict or bool(reasons)
    return RosterEffect(", ".join(parts), tuple(reasons), changed)


def house_rules_left_out(roster: str, *rulesets: Ruleset) -> list[str]:
    """The house rules that the roster's header names, but that none of these rulesets has."""
    used = {file_stem(variant.span.source.name) for ruleset in rulesets for variant in ruleset.variants}
    return [name for name in books_named(roster)[1] if file_stem(name) not in used]


def _name_of(currency: str, outcome: Outcome) -> str:
    return outcome.points_name if currency == POINTS else currency


def _from_to(old: Exact, new: Exact) -> str:
    return format_number(new) if old == new else f"{format_number(old)} → {format_number(new)}"


def _price_changes(old: Outcome, new: Outcome, counterparts: Counterparts) -> Iterator[str]:
    before, after = _own_costs(old, counterparts), _own_costs(new, counterparts)
    for key, (name, currency, _) in (before | after).items():
        was, now = (side[key][2] if key in side else 0 for side in (before, after))
        if was != now:
            yield f"{name}: {_from_to(was, now)} {_name_of(currency, new)}"


def _own_costs(outcome: Outcome, counterparts: Counterparts) -> dict[Hashable, tuple[str, str, Exact]]:
    """What the picks of each entry on each line cost, without what is inside them."""
    found: dict[Hashable, tuple[str, str, Exact]] = {}
    for pick in outcome.army.inside if outcome.army else ():
        name = f"line {pick.line}, {pick.compiled.name}" if pick.line else pick.compiled.name
        for index, currency in enumerate(outcome.costs):
            inner = sum(pricing.cost_of_all(child, index) for child in pick.children)
            cost = unscaled(pricing.cost_of_all(pick, index) - inner, currency)
            key = pick.line, counterparts.key(pick.compiled.symbol), fold(currency)
            found[key] = name, currency, cost + (found[key][2] if key in found else 0)
    return found


def _finding_changes(old: Outcome, new: Outcome) -> Iterator[str]:
    # An undecided roster is not judged, so a finding that is missing from it may not have been put right.
    judged = old.verdict != "undecided", new.verdict != "undecided"
    for was, now in paired(
        _relevant_findings(old),
        _relevant_findings(new),
        lambda each: [(each.severity, fold(each.message), each.line)],
        lambda each: [(each.severity, fold(each.rule or each.code), each.line)],
    ):
        if now and not was:
            yield _describe_finding("now" if judged[0] else "found", now)
        elif was and not now and judged[1]:
            yield _describe_finding("no longer", was)
        elif now and not any(judged):
            yield _describe_finding("still", now)


def _relevant_findings(outcome: Outcome) -> list[Finding]:
    """Errors and broken advice. Other warnings are about how the roster is written."""
    return [each for each in outcome.findings if each.severity == "error" or each.rule]


def _describe_finding(state: str, finding: Finding) -> str:
    line = f"line {finding.line}, " if finding.line else ""
    advice = " (advice)" if finding.severity == "warning" else ""
    return f"{line}{state}{advice}: {f'[{finding.rule}] ' if finding.rule else ''}{finding.message}"
