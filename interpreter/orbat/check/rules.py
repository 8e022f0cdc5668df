"""Prices an army and checks it against its spending limits, rules, offers, entry limits and bans.

Whatever cannot be worked out becomes a finding that leaves the roster undecided. It is never skipped.
"""

from collections.abc import Iterator

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.spans import Span
from orbat.check.limits import LimitChecker, bans_in, check_ban
from orbat.check.offers import check_offers
from orbat.check.reasons import why_false
from orbat.check.trace import Trace
from orbat.describe.values import compare_with_bound, format_value, format_without_unit
from orbat.engine import pricing
from orbat.engine.entries import Engine
from orbat.engine.picks import Army, EvaluationError, Pick
from orbat.engine.roster_items import GameSetup
from orbat.model import clauses
from orbat.model.operators import Sign
from orbat.model.symbols import POINTS


class RuleChecker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._limits = LimitChecker(engine)

    def price(self, root: Pick, findings: list[Finding]) -> bool:
        """Fills in the prices that depend on the roster, and returns whether all of them could be found."""
        before = len(findings)
        for pick in root.inside:
            if None in pick.prices:
                try:
                    for currency in range(len(pick.prices)):
                        pricing.price(pick, currency)
                except EvaluationError as error:
                    source = pick.option.costs[0][0].span
                    findings.append(_unworkable(f"The price of {pick.compiled.name}", error, pick, source))
        root.frame.state.priced = len(findings) == before
        return root.frame.state.priced

    def check(self, root: Pick, setup: GameSetup, findings: list[Finding]) -> None:
        armies = [root.frame.army]
        if self._engine.has_teams:
            armies += [pick.frame.army for pick in root.inside if pick.compiled.army]
        for army in armies:
            try:
                findings += self._check_spending(army, setup)
            except EvaluationError as error:
                findings.append(_unworkable("The limit", error, army.root, None))
        for pick in (root, *root.inside):
            compiled = pick.compiled
            for rule, when, test in compiled.rules:
                try:
                    if (when is None or when(pick, pick.frame)) and not test(pick, pick.frame):
                        findings += self._broken(rule, pick)
                except EvaluationError as error:
                    found = _unworkable(f'The rule "{rule.name}"', error, pick, rule.span, rule.name)
                    findings.append(evolve(found, say=rule.say))
            if pick.children or compiled.required:
                try:
                    check_offers(pick, self._engine, findings)
                except EvaluationError as error:
                    findings.append(_unworkable(f"What {compiled.name} may take", error, pick, None))
        for army in armies:
            self._check_limits_and_bans(army, findings)

    def _check_limits_and_bans(self, army: Army, findings: list[Finding]) -> None:
        for resolved, picks in self._limits.to_check(army):
            try:
                findings += self._limits.check(resolved, picks, army)
            except EvaluationError as error:
                source = resolved.limits[0][0].span
                findings.append(_unworkable(f"The limit on {resolved.symbol.name}", error, army.root, source))
        for ban, book in bans_in(army, self._engine):
            try:
                findings += check_ban(ban, book, army, self._engine)
            except EvaluationError as error:
                findings.append(_unworkable(f"The ban on {ban.span.text}", error, army.root, ban.span))

    def _check_spending(self, army: Army, setup: GameSetup) -> Iterator[Finding]:
        root = army.root
        for place, currency in enumerate(self._engine.ruleset.currencies):
            spent, limit = pricing.cost_of_all(root, place), pricing.agreed_limit(army, currency, root.frame)
            if limit is None:
                if spent and currency == POINTS and root.parent is None:
                    yield _no_limit(spent)
                continue
            if root.parent is None and currency in setup.overruled:
                stated, line = setup.overruled[currency]
                if stated != limit:
                    real = format_without_unit(limit, currency)
                    message = f"The roster says {line.key}: {line.value}, but the limit is {real}."
                    yield Finding("overruled", message, line.line, "warning")
            if spent > limit:
                yield _over_limit(army, currency, spent, limit)

    def _broken(self, rule: clauses.Rule, pick: Pick) -> Iterator[Finding]:
        for reason in why_false(Trace(rule.test, self._engine.compiler, pick, pick.frame)):
            yield Finding(
                "advice" if rule.advice else "rule",
                reason.text,
                reason.line,
                "warning" if rule.advice else "error",
                rule.name,
                rule.span,
                rule.say,
                rule.citation,
                rule.replaces.span if rule.replaces else None,
            )


def _no_limit(spent: Exact) -> Finding:
    message = (
        f"No points limit is given, so it is taken to be the {format_value(spent, POINTS)} spent. "
        "To set one, add a line such as `Points: 2000`."
    )
    return Finding("no-limit", message, severity="warning")


def _over_limit(army: Army, currency: str, spent: Exact, limit: Exact) -> Finding:
    root = army.root
    measured = f"{root.compiled.name} costs {format_value(spent, currency)}"
    message = compare_with_bound(measured, spent, Sign.AT_MOST, limit, currency, f"the {currency} limit")
    set_by = (each.span for each, *_ in root.compiled.set_limits if each.value.dimension == currency)
    source = None if currency in army.agreed else next(set_by, None)
    return Finding("over-limit", message, root.line, source=source)


def _unworkable(
    what: str, error: EvaluationError, pick: Pick, source: Span | None, rule: str | None = None
) -> Finding:
    return Finding(
        "unworkable", f"{what} cannot be worked out: {error}.", pick.line, rule=rule, source=source
    )
