"""The result of checking one roster, and its JSON form."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import field, frozen

from orbat.base.findings import UNDECIDED, Finding
from orbat.base.numbers import Exact, for_json
from orbat.base.spans import Span
from orbat.describe.names import rule_title
from orbat.describe.picks import cost_of, count_of, shown_values
from orbat.engine.entries import Engine
from orbat.engine.picks import Pick
from orbat.engine.roster_items import PassedOver
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS

Verdict = Literal["legal", "illegal", "undecided"]

# The points that are charged to no category are listed under this name, so that the categories add up.
UNCHARGED = "No category"


@frozen
class Outcome:
    """Amounts are in whole points, not ticks. `army` is there only if every pick in it has its price."""

    findings: tuple[Finding, ...]
    engine: Engine | None = None
    army: Pick | None = None
    title: str = ""
    title_lines: tuple[str, ...] = ()
    layout: str = ""
    passed_over: tuple[PassedOver, ...] = ()
    limit: Exact | None = None
    costs: Mapping[str, Exact] = field(factory=dict)
    categories: Mapping[str, Exact] = field(factory=dict)

    @property
    def other_titles(self) -> tuple[str, ...]:
        """The title lines that do not merely repeat the army's name."""
        return tuple(line for line in self.title_lines if line != self.title)

    @property
    def verdict(self) -> Verdict:
        codes = {finding.code for finding in self.findings if finding.severity == "error"}
        return "undecided" if codes & UNDECIDED else "illegal" if codes else "legal"

    @property
    def has_limit(self) -> bool:
        """Whether a points limit was given. If not, `limit` is what was spent."""
        return self.limit is not None and not any(finding.code == "no-limit" for finding in self.findings)

    @property
    def points_name(self) -> str:
        return self.engine.ruleset.points_name if self.engine else POINTS

    @property
    def shown_costs(self) -> Mapping[str, Exact]:
        """`costs` without the currencies that are hidden."""
        hidden = self.engine.ruleset.hidden_currencies if self.engine else ()
        return {currency: cost for currency, cost in self.costs.items() if currency not in hidden}

    def to_dict(self, roster: str | None = None) -> dict[str, Any]:
        ruleset = self.engine and self.engine.ruleset
        return {
            "roster": roster,
            "army": self.title or None,
            "title": list(self.title_lines),
            "layout": self.layout or None,
            "passed_over": [{"line": each.line, "text": each.text} for each in self.passed_over],
            "verdict": self.verdict,
            "rulebook": ruleset and ruleset.main.symbol.name,
            "variants": [variant.name for variant in ruleset.variants] if ruleset else [],
            "fingerprint": ruleset and ruleset.fingerprint,
            "limit": None if self.limit is None else for_json(self.limit),
            "costs": _costs_to_dict(self.costs, self.points_name),
            "categories": {category: for_json(cost) for category, cost in self.categories.items()},
            "shown": dict(shown_values(self.army, self.engine)) if self.army and self.engine else {},
            "picks": [_pick_to_dict(it, ruleset) for it in self.army.children]
            if self.army and ruleset
            else [],
            "findings": [_finding_to_dict(finding, roster) for finding in self.findings],
        }


def _costs_to_dict(costs: Mapping[str, Exact], unit: str) -> dict[str, Any]:
    """If the game has its own name for points, they are under both names."""
    found = {currency: for_json(cost) for currency, cost in costs.items()}
    return found | {unit: found[POINTS]} if found else found


def _pick_to_dict(pick: Pick, ruleset: Ruleset) -> dict[str, Any]:
    costs = {currency: cost_of(pick, place) for place, currency in enumerate(ruleset.currencies)}
    return {
        "name": pick.compiled.name,
        "count": count_of(pick),
        "line": pick.line,
        "costs": _costs_to_dict(costs, ruleset.points_name),
        "picks": [_pick_to_dict(inner, ruleset) for inner in pick.children],
    }


def _finding_to_dict(finding: Finding, roster: str | None) -> dict[str, Any]:
    return {
        "severity": finding.severity,
        "code": finding.code,
        "rule": finding.rule,
        "heading": rule_title(finding),
        "file": roster,
        "line": finding.line,
        "message": finding.message,
        "say": finding.say or None,
        "citation": finding.citation or None,
        "source": span_to_dict(finding.source),
        "replaces": span_to_dict(finding.replaces),
    }


def span_to_dict(span: Span | None) -> dict[str, Any] | None:
    return {"file": span.source.link or span.source.name, "line": span.line} if span else None
