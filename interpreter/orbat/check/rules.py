"""Prices an army and holds it against every rule. What cannot be worked out is never passed over."""

from collections.abc import Iterator

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.spans import Span
from orbat.check.game_setup import GameSetup
from orbat.check.limits import Limits, bans, check_ban
from orbat.check.offers import check_offers
from orbat.check.reasons import Reasons
from orbat.describe.values import against, format_value, format_without_unit
from orbat.engine import pricing
from orbat.engine.picks import Army, EvaluationError, Pick
from orbat.engine.plans import Engine
from orbat.model import clauses
from orbat.model.operators import Sign
from orbat.model.symbols import POINTS


class RuleChecker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._limits = Limits(engine)
        self._reasons = Reasons(engine.compiler)

    def price(self, root: Pick, findings: list[Finding]) -> bool:
        """Whether every price and category could be found."""
        before = len(findings)
        for pick in root.inside:
            if None in pick.prices:
                try:
                    for currency in range(len(pick.prices)):
                        pricing.price(pick, currency)
                except EvaluationError as error:
                    findings.append(
                        _unworkable(
                            f"The price of {pick.compiled.name}", error, pick, pick.option.costs[0][0].span
                        )
                    )
        root.frame.state.priced = len(findings) == before
        return root.frame.state.priced

    def judge(self, root: Pick, setup: GameSetup, findings: list[Finding]) -> None:
        armies = [root.frame.army]
        if self._engine.has_teams:
            armies += [pick.frame.army for pick in root.inside if pick.compiled.army]
        for army in armies:
            try:
                findings += self._spending(army, setup)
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
            self._limits_and_bans(army, findings)

    def _limits_and_bans(self, army: Army, findings: list[Finding]) -> None:
        for resolved, picks in self._limits.to_check(army):
            try:
                findings += self._limits.check(resolved, picks, army)
            except EvaluationError as error:
                findings.append(
                    _unworkable(
                        f"The limit on {resolved.symbol.name}", error, army.root, resolved.limits[0][0].span
                    )
                )
        for ban, book in bans(army, self._engine):
            try:
                findings += check_ban(ban, book, army, self._engine)
            except EvaluationError as error:
                findings.append(_unworkable(f"The ban on {ban.span.text}", error, army.root, ban.span))

    def _spending(self, army: Army, setup: GameSetup) -> Iterator[Finding]:
        root = army.root
        for place, currency in enumerate(self._engine.ruleset.currencies):
            spent, limit = pricing.cost_of_all(root, place), pricing.agreed_limit(army, currency, root.frame)
            stated, line = (
                setup.overruled.get(currency, (None, None)) if root.parent is None else (None, None)
            )
            if line and stated is not None and limit is not None and stated != limit:
                message = (
                    f"The roster says {line.key}: {line.value}, "
                    f"but the limit is {format_without_unit(limit, currency)}."
                )
                yield Finding("overruled", message, line.line, "warning")
            if limit is None and spent and currency == POINTS and root.parent is None:
                message = (
                    "No points limit is given, "
                    f"so it is taken to be the {format_value(spent, currency)} spent."
                )
                yield Finding(
                    "no-limit",
                    f"{message} To set one, add a line such as `Points: 2000`.",
                    severity="warning",
                )
            elif limit is not None and spent > limit:
                source = next(
                    (each.span for each, *_ in root.compiled.set_limits if each.value.dimension == currency),
                    None,
                )
                message = against(
                    f"{root.compiled.name} costs {format_value(spent, currency)}",
                    spent,
                    Sign.AT_MOST,
                    limit,
                    currency,
                    f"the {currency} limit",
                )
                yield Finding(
                    "over-limit", message, root.line, source=None if currency in army.agreed else source
                )

    def _broken(self, rule: clauses.Rule, pick: Pick) -> Iterator[Finding]:
        for reason in self._reasons.why_false(rule.test, pick, pick.frame):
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


def _unworkable(
    what: str, error: EvaluationError, pick: Pick, source: Span | None, rule: str | None = None
) -> Finding:
    return Finding(
        "unworkable", f"{what} cannot be worked out: {error}.", pick.line, rule=rule, source=source
    )
