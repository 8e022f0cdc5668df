"""Prices an army and holds it against every rule. What cannot be worked out is never passed over."""

from collections.abc import Iterator

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.spans import Span
from orbat.check.game_setup import Agreement
from orbat.check.limits import Limits, bans, check_ban
from orbat.check.offers import check_offers
from orbat.check.reasons import Reasons
from orbat.describe.values import against, bare, figure
from orbat.engine import pricing
from orbat.engine.picks import Army, Pick, Unworkable
from orbat.engine.plans import Planner
from orbat.model import clauses
from orbat.model.symbols import POINTS


class Judge:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._limits = Limits(planner)
        self._reasons = Reasons(planner.compiler)

    def price(self, root: Pick, findings: list[Finding]) -> bool:
        """Whether every price and category could be found."""
        before = len(findings)
        for pick in root.inside:
            if None in pick.prices:
                try:
                    for currency in range(len(pick.prices)):
                        pricing.price(pick, currency)
                except Unworkable as error:
                    findings.append(
                        _unworkable(
                            f"The price of {pick.plan.name}", error, pick, pick.option.costs[0][0].span
                        )
                    )
        root.frame.muster.priced = len(findings) == before
        return root.frame.muster.priced

    def judge(self, root: Pick, agreement: Agreement, findings: list[Finding]) -> None:
        armies = [root.frame.army]
        if self._planner.has_teams:
            armies += [pick.frame.army for pick in root.inside if pick.plan.army]
        for army in armies:
            try:
                findings += self._spending(army, agreement)
            except Unworkable as error:
                findings.append(_unworkable("The limit", error, army.root, None))
        for pick in (root, *root.inside):
            plan = pick.plan
            for rule, when, test in plan.rules:
                try:
                    if (when is None or when(pick, pick.frame)) and not test(pick, pick.frame):
                        findings += self._broken(rule, pick)
                except Unworkable as error:
                    found = _unworkable(f'The rule "{rule.name}"', error, pick, rule.span, rule.name)
                    findings.append(evolve(found, say=rule.say))
            if pick.children or plan.required:
                try:
                    check_offers(pick, self._planner, findings)
                except Unworkable as error:
                    findings.append(_unworkable(f"What {plan.name} may take", error, pick, None))
        for army in armies:
            self._limits_and_bans(army, findings)

    def _limits_and_bans(self, army: Army, findings: list[Finding]) -> None:
        for sheet, picks in self._limits.to_check(army):
            try:
                findings += self._limits.check(sheet, picks, army)
            except Unworkable as error:
                findings.append(
                    _unworkable(f"The limit on {sheet.thing.name}", error, army.root, sheet.limits[0][0].span)
                )
        for ban, book in bans(army, self._planner):
            try:
                findings += check_ban(ban, book, army, self._planner)
            except Unworkable as error:
                findings.append(_unworkable(f"The ban on {ban.span.text}", error, army.root, ban.span))

    def _spending(self, army: Army, agreement: Agreement) -> Iterator[Finding]:
        root = army.root
        for place, currency in enumerate(self._planner.ruleset.currencies):
            spent, limit = pricing.cost_of_all(root, place), pricing.agreed_limit(army, currency, root.frame)
            stated, line = (
                agreement.overruled.get(currency, (None, None)) if root.parent is None else (None, None)
            )
            if line and stated is not None and limit is not None and stated != limit:
                message = (
                    f"The roster says {line.key}: {line.value}, but the limit is {bare(limit, currency)}."
                )
                yield Finding("overruled", message, line.line, "warning")
            if limit is None and spent and currency == POINTS and root.parent is None:
                message = (
                    f"No points limit is given, so it is taken to be the {figure(spent, currency)} spent."
                )
                yield Finding(
                    "no-limit",
                    f"{message} To set one, add a line such as `Points: 2000`.",
                    severity="warning",
                )
            elif limit is not None and spent > limit:
                source = next(
                    (each.span for each, *_ in root.plan.set_limits if each.value.dimension == currency), None
                )
                message = against(
                    f"{root.plan.name} costs {figure(spent, currency)}",
                    spent,
                    "≤",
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
    what: str, error: Unworkable, pick: Pick, source: Span | None, rule: str | None = None
) -> Finding:
    return Finding(
        "unworkable", f"{what} cannot be worked out: {error}.", pick.line, rule=rule, source=source
    )
