"""Prints what `--explain` adds to a report."""

from itertools import groupby

from orbat.apps.cli.console import Console, wrapped
from orbat.base.numbers import format_number
from orbat.base.text import listed
from orbat.check.explain import ExplainedRule, PriceSum, RuleResult, explain
from orbat.check.outcome import Outcome

_WIDTH = 100
_STYLES: dict[RuleResult, str] = {
    "kept": "good",
    "broken": "bad",
    "not applied": "dim",
    "unworkable": "doubt",
}
_RESULT_WIDTH = max(map(len, _STYLES))


def print_explanation(outcome: Outcome, console: Console) -> None:
    explanation = explain(outcome)
    if explanation.prices:
        console.line()
        console.line(("Prices", "bold"))
    for found in explanation.prices:
        _print_sum(found, "  ", set(), console)
    if explanation.rules:
        console.line()
    for (of, line), rules in groupby(explanation.rules, lambda each: (each.of, each.line)):
        console.line((f"Rules for {of or 'the army'}", "bold"), (f" (line {line})" if line else "", "dim"))
        for rule in rules:
            _print_rule(rule, console)
    if explanation.gap:
        console.line()
        console.line(explanation.gap)


def _print_sum(found: PriceSum, indent: str, outer: set[str], console: Console) -> None:
    """`outer` are the categories of the sum that this one is a term of."""
    unit = "" if found.currency == "points" else f" {found.currency}"
    # A sum is never wrapped, so that it can be read, and found, as one line.
    console.line(f"{indent}{found.name}: {found.working}{unit}")
    for step in found.steps:
        *lines, last = wrapped(step.text, _WIDTH, f"{indent}  ", f"{indent}    ")
        for line in lines:
            console.line(line)
        console.line(last, (f"  {step.source.where}", "dim"))
    if found.charged and (len(outer) != 1 or outer != set(found.charged)):
        shares = [f"{name} ({format_number(cost)})" for name, cost in found.charged.items()]
        console.line((f"{indent}  charged to {listed(shares if len(shares) > 1 else found.charged)}", "dim"))
    for inner in found.inside:
        _print_sum(inner, f"{indent}  ", set(found.charged), console)


def _print_rule(rule: ExplainedRule, console: Console) -> None:
    style = "doubt" if rule.advice and rule.result == "broken" else _STYLES[rule.result]
    console.line(
        (f"  {rule.result:<{_RESULT_WIDTH}}  ", style),
        f"{rule.rule} (advice)" if rule.advice else rule.rule,
        (f"  {rule.source.where}", "dim"),
    )
    indent = " " * (_RESULT_WIDTH + 6)
    for figure in rule.figures:
        console.paragraph(figure, _WIDTH, indent, f"{indent}  ")
