"""One roster's report as a player reads it: the priced list, the categories, then the findings."""

import textwrap
from collections.abc import Iterator

from orbat.checking.outcome import Outcome, cost_of, count_of
from orbat.checking.shares import Share, shares
from orbat.cli.console import Console
from orbat.cli.desk import Checked
from orbat.common.findings import Finding
from orbat.common.numbers import Exact, written
from orbat.engine.picks import Pick

VERDICT_STYLES = {"legal": "good", "illegal": "bad", "undecided": "doubt"}

_WIDTH = 78
_BAR = 24
_LONGEST_QUOTE = 100


def print_report(checked: Checked, console: Console) -> None:
    outcome = checked.outcome
    console.line((outcome.title or checked.name, "bold"))
    if outcome.planner:
        ruleset = outcome.planner.ruleset
        titles = " + ".join(each.name for each in (ruleset.main.thing, *ruleset.variants))
        console.line((f"{titles} (rules {ruleset.fingerprint})", "dim"))
    if outcome.army and outcome.army.children:
        console.line()
        for pick in outcome.army.children:
            _print_pick(pick, 1, console)
        _print_shares(outcome, console)
    lines = checked.text.split("\n")
    for finding in () if checked.error else outcome.findings:
        console.line()
        _print_finding(finding, checked.name, lines, console)
    console.line()
    console.line((outcome.verdict.upper(), VERDICT_STYLES[outcome.verdict]), _summary(checked))


def _label(pick: Pick) -> str:
    shown = pick.plan.sized or (pick.number > 1 and not pick.option.per_model)
    return f"{count_of(pick)} {pick.option.name}" if shown else pick.option.name


def _stands_alone(pick: Pick) -> bool:
    holder = pick.parent
    return (
        bool(holder and holder.plan.is_force)
        or any(inner.bought for inner in pick.inside)
        or pick.plan.sort == "model"
    )


def _print_pick(pick: Pick, depth: int, console: Console) -> None:
    options = ", ".join(_label(inner) for inner in pick.children if inner.bought and not _stands_alone(inner))
    indent = "  " * depth
    text = f"{_label(pick)}: {options}" if options else _label(pick)
    *first, last = textwrap.wrap(
        text, _WIDTH - 10, initial_indent=indent, subsequent_indent=indent + "    "
    ) or [""]
    for line in first:
        console.line(line)
    # What stands inside another pick is part of that one's price, so it is in brackets.
    price = written(cost_of(pick))
    price = f"{price} " if depth == 1 else f"({price})"
    console.line(
        last,
        (f" {'.' * max(2, _WIDTH - len(last) - len(price) - 2)} ", "dim"),
        (price, "" if depth == 1 else "dim"),
    )
    for inner in pick.children:
        if _stands_alone(inner):
            _print_pick(inner, depth + 1, console)


def _print_shares(outcome: Outcome, console: Console) -> None:
    found = shares(outcome)
    whole = max(outcome.limit or 0, outcome.costs["points"])
    if not found or whole <= 0:
        return
    console.line()
    names = max(len(share.category) for share in found)
    figures = max(len(written(share.points)) for share in found)
    for share in found:
        style = "good" if share.kept else "bad"
        console.line(
            f"  {share.category:<{names}}  ",
            (_bar(share, whole), style),
            f"  {written(share.points):>{figures}}  ",
            (", ".join(_bounds(share)), "dim" if share.kept else style),
        )


def _bar(share: Share, whole: Exact) -> str:
    def cells(points: Exact) -> int:
        return max(0, min(_BAR, round(points * _BAR / whole)))

    filled = max(cells(share.points), share.points > 0)
    bar = ["█"] * filled + ["░"] * (_BAR - filled)
    for bound in (share.least, share.most):
        if bound is not None:
            # The mark stands on the right side of the bar's end even when they fall in one cell.
            at = cells(bound)
            at = min(at, filled - 1) if share.points > bound else max(at, filled)
            bar[max(0, min(at, _BAR - 1))] = "│"
    return "".join(bar)


def _bounds(share: Share) -> Iterator[str]:
    if share.least is not None:
        yield f"at least {written(share.least)}"
        if share.points < share.least:
            yield f"{written(share.least - share.points)} short"
    if share.most is not None:
        yield f"at most {written(share.most)}"
        if share.points > share.most:
            yield f"{written(share.points - share.most)} over"


def _print_finding(finding: Finding, name: str, lines: list[str], console: Console) -> None:
    label = f"{finding.severity}: " + (f"[{finding.rule}] " if finding.rule else "")
    first, *rest = textwrap.wrap(
        label + finding.message,
        _WIDTH,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    console.line(
        (finding.severity, "bad" if finding.severity == "error" else "doubt"), first[len(finding.severity) :]
    )
    for line in rest:
        console.line(line)
    if finding.say or finding.citation:
        console.line(
            "  ", " ".join(filter(None, (finding.say, finding.citation and f"({finding.citation})")))
        )
    if finding.line and finding.line <= len(lines):
        _print_quote(f"{name}:{finding.line}", lines[finding.line - 1], console)
    if finding.source:
        _print_quote(finding.source.where, finding.source.source.line_text(finding.source.line), console)
    if finding.replaces:
        _print_quote(f"in place of {finding.replaces.where}", finding.replaces.text, console)


def _print_quote(place: str, line: str, console: Console) -> None:
    words = " ".join(line.split())
    console.line((f"  {place}  ", "dim"), words[:_LONGEST_QUOTE] + "…" * (len(words) > _LONGEST_QUOTE))


def _summary(checked: Checked) -> str:
    outcome = checked.outcome
    if checked.error:
        return ": its rulebook cannot be loaded."
    parts = [
        f"{written(cost)} of {written(outcome.limit)} points"
        if currency == "points" and outcome.limit is not None
        else f"{written(cost)} {currency}"
        for currency, cost in outcome.costs.items()
        if outcome.verdict != "undecided" and (cost or (currency == "points" and outcome.limit))
    ]
    for severity in ("error", "warning"):
        if count := sum(finding.severity == severity for finding in outcome.findings):
            parts.append(f"{count} {severity}{'s' * (count > 1)}")
    return f": {', '.join(parts)}." if parts else "."
