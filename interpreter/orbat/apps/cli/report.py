"""One roster's report as a player reads it: the priced list, the categories, then the findings.

What only `--json` or `--explain` needs is imported where it is used, to keep a plain check quick.
"""

import sys
from collections.abc import Iterator

from orbat.apps.cli.console import Console, counted, padded, printing, width, wrapped
from orbat.apps.cli.flags import EXIT_STATUS
from orbat.base.numbers import Exact, format_number
from orbat.check.category_bars import CategoryTotal, category_bars
from orbat.check.outcome import Outcome
from orbat.describe.picks import cost_of, pick_name, shown_values
from orbat.engine.entries import Engine
from orbat.engine.picks import Pick
from orbat.exchange.event.remarks import remarks_on, rules_of, shortened
from orbat.model.symbols import POINTS
from orbat.workspace.check_files import CheckedFile

VERDICT_STYLES = {"legal": "good", "illegal": "bad", "undecided": "doubt"}

_WIDTH = 78
_BAR_CELLS = 24
_LONGEST_TITLE = 200
_LONGEST_PASSED_OVER = 60
_MAX_PASSED_OVER = 30


class CheckOutput:
    """Prints each roster's result for `orbat check`, as a report or as JSON, and keeps the exit status."""

    def __init__(self, as_json: bool, explain: bool) -> None:
        self.as_json = as_json
        self.explain = explain
        self.status = 0
        self._reports = 0
        self._errors_shown: set[str] = set()

    def count(self, checked: CheckedFile) -> None:
        """Counts the verdict without a report. A rulebook's errors are shown only the first time."""
        self.status = max(self.status, EXIT_STATUS[checked.outcome.verdict])
        if checked.error and not self.as_json and str(checked.error) not in self._errors_shown:
            self._errors_shown.add(str(checked.error))
            with printing(sys.stderr) as console:
                console.lines(f"{checked.error}\n")

    def report(self, checked: CheckedFile) -> None:
        self.count(checked)
        with printing(sys.stdout) as console:
            if self.as_json:
                _print_json(checked, self.explain)
                return
            if self._reports:
                console.line()
            self._reports += 1
            print_report(checked, console, self.explain)


def _print_json(checked: CheckedFile, explained: bool) -> None:
    import json

    answer = checked.outcome.to_dict(checked.name)
    if explained:
        from orbat.check.explain import explain

        answer["explanation"] = explain(checked.outcome).to_dict()
    print(json.dumps(answer))


def print_report(checked: CheckedFile, console: Console, explained: bool = False) -> None:
    outcome, engine = checked.outcome, checked.outcome.engine
    console.line((shortened(outcome.title, _LONGEST_TITLE) or checked.name, "bold"))
    if engine:
        console.line((rules_of(outcome), "dim"))
    if outcome.layout:
        console.line(("Read as: ", "dim"), outcome.layout)
    for line in outcome.title_lines:
        console.line(("Title: ", "dim"), shortened(line, _LONGEST_TITLE))
    if engine and outcome.army and outcome.army.children:
        console.line()
        for pick in outcome.army.children:
            _print_pick(pick, 1, engine, console)
        _print_bars(outcome, console)
        if figures := shown_values(outcome.army, engine):
            console.line()
            for label, value in figures:
                console.line(f"  {label}: {value}")
    _print_passed_over(outcome, console)
    if not checked.error:
        _print_findings(checked, console, explained)
    if explained and outcome.army:
        from orbat.apps.cli.explanation_report import print_explanation

        print_explanation(outcome, console)
    console.line()
    console.line((outcome.verdict.upper(), VERDICT_STYLES[outcome.verdict]), _summary(checked))


def _has_own_line(pick: Pick) -> bool:
    holder = pick.parent
    return (
        bool(holder and holder.compiled.is_force)
        or any(inner.bought for inner in pick.inside)
        or pick.compiled.sort == "model"
        or any(each.compiled.shows for each in (pick, *pick.inside))
    )


def _children(pick: Pick) -> list[Pick]:
    """In imported games a character is a unit that holds a model of the same name. It is shown only once."""
    children: list[Pick] = []
    for inner in pick.children:
        is_same = pick.compiled.is_unit and inner.compiled.name == pick.compiled.name and inner.number == 1
        if is_same and inner.compiled.sort == "model" and not inner.compiled.shows:
            children += inner.children
        else:
            children.append(inner)
    return children


def _print_pick(pick: Pick, depth: int, engine: Engine, console: Console) -> None:
    children = _children(pick)
    options = ", ".join(pick_name(inner) for inner in children if inner.bought and not _has_own_line(inner))
    indent = "  " * depth
    text = f"{pick_name(pick)}: {options}" if options else pick_name(pick)
    *first, last = wrapped(text, _WIDTH - 10, indent, indent + "    ")
    for line in first:
        console.line(line)
    # What stands inside another pick is part of that one's price, so it is in brackets.
    price = format_number(cost_of(pick))
    price = f"{price} " if depth == 1 else f"({price})"
    dots = "." * max(2, _WIDTH - width(last) - len(price) - 2)
    console.line(last, (f" {dots} ", "dim"), (price, "" if depth == 1 else "dim"))
    if figures := " · ".join([*_other_costs(pick, engine), *map(": ".join, shown_values(pick, engine))]):
        console.line((f"{indent}    {figures}", "dim"))
    for inner in children:
        if _has_own_line(inner):
            _print_pick(inner, depth + 1, engine, console)


def _other_costs(pick: Pick, engine: Engine) -> Iterator[str]:
    for index, currency in enumerate(engine.ruleset.currencies):
        if currency not in (POINTS, *engine.ruleset.hidden_currencies) and (cost := cost_of(pick, index)):
            yield f"{format_number(cost)} {currency}"


def _print_bars(outcome: Outcome, console: Console) -> None:
    found = category_bars(outcome)
    whole = max(outcome.limit or 0, outcome.costs[POINTS])
    # With a line unread, a category might look short only because that line is missing.
    if not found or whole <= 0 or outcome.verdict == "undecided":
        return
    console.line()
    names = max(width(bar.label) for bar in found)
    figures = max(len(format_number(bar.points)) for bar in found)
    for bar in found:
        style = "good" if bar.kept else "bad"
        console.line(
            f"  {padded(bar.label, names)}  ",
            (_draw_bar(bar, whole), style),
            f"  {format_number(bar.points):>{figures}}  ",
            (", ".join(_describe_bounds(bar)), "dim" if bar.kept else style),
        )


def _draw_bar(bar: CategoryTotal, whole: Exact) -> str:
    def cells(points: Exact) -> int:
        return max(0, min(_BAR_CELLS, round(points * _BAR_CELLS / whole)))

    filled = max(cells(bar.points), bar.points > 0)
    drawn = ["█"] * filled + ["░"] * (_BAR_CELLS - filled)
    for bound in bar.bounds.values():
        # Even if both fall in one cell, the mark shows on which side of the bound the bar ends.
        at = min(cells(bound), filled - 1) if bar.points > bound else max(cells(bound), filled)
        drawn[max(0, min(at, _BAR_CELLS - 1))] = "│"
    return "".join(drawn)


def _describe_bounds(bar: CategoryTotal) -> Iterator[str]:
    for sign, bound in bar.bounds.items():
        yield f"{sign.english} {format_number(bound)}"
        if not sign.holds(bar.points, bound):
            over = bar.points - bound
            yield f"{format_number(over)} over" if over > 0 else f"{format_number(-over)} short"
    yield from bar.count_words


def _print_passed_over(outcome: Outcome, console: Console) -> None:
    texts = list(dict.fromkeys(shortened(each.text, _LONGEST_PASSED_OVER) for each in outcome.passed_over))
    if texts[_MAX_PASSED_OVER:]:
        texts[_MAX_PASSED_OVER:] = [f"and {len(texts) - _MAX_PASSED_OVER} more; --json gives them all"]
    if texts:
        console.line()
        console.paragraph(f"Passed over: {' · '.join(texts)}", _WIDTH, rest="  ", style="dim")


def _print_findings(checked: CheckedFile, console: Console, explained: bool) -> None:
    remarks = remarks_on(checked.name, checked.text, checked.outcome, with_source=explained)
    for remark in remarks:
        console.line()
        message = f"[{remark.rule}] {remark.message}" if remark.rule else remark.message
        console.labelled(remark.severity, "bad" if remark.severity == "error" else "doubt", message, _WIDTH)
        if remark.detail:
            console.paragraph(remark.detail, _WIDTH, "  ", "  ")
        for place, line in remark.quotes:
            console.line((f"  {place}", "dim"), line and f"  {line}")
    if unshown := len(checked.outcome.findings) - len(remarks):
        console.line()
        console.line(f"There are {unshown} more findings; --json gives them all.")


def _summary(checked: CheckedFile) -> str:
    outcome = checked.outcome
    if checked.error:
        return ": its rulebook cannot be loaded."
    unit = outcome.points_name
    limit = f"of {format_number(outcome.limit or 0)} {unit}"
    if not outcome.has_limit:
        # "No limit" would puzzle a player who has just broken a rule of so many per 1000 points.
        is_legal = outcome.verdict == "legal"
        limit = f"{unit} with no limit" if is_legal else f"{unit} (taken as the limit, since none is given)"
    parts = [
        f"{format_number(cost)} {limit if currency == POINTS else currency}"
        for currency, cost in outcome.shown_costs.items()
        if outcome.verdict != "undecided" and (cost or (currency == POINTS and outcome.limit))
    ]
    for severity in ("error", "warning"):
        if count := sum(finding.severity == severity for finding in outcome.findings):
            parts.append(counted(count, severity))
    return f": {', '.join(parts)}." if parts else "."
