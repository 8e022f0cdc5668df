"""One roster's report as a player reads it: the priced list, the categories, then the findings."""

from collections.abc import Iterator

from orbat.apps.cli.columns import padded, width, wrapped
from orbat.apps.cli.console import Console
from orbat.base.numbers import Exact, format_number
from orbat.check.figures import shown
from orbat.check.outcome import Outcome
from orbat.check.shares import Share, shares
from orbat.describe.picks import cost_of, pick_name
from orbat.engine.picks import Pick
from orbat.engine.plans import Engine
from orbat.exchange.event.remarks import Remark, remarks_on, rules_of, shortened
from orbat.workspace.check_files import Checked

VERDICT_STYLES = {"legal": "good", "illegal": "bad", "undecided": "doubt"}

_WIDTH = 78
_BAR = 24
_LONGEST_TITLE = 200
_LONGEST_PASSED_OVER = 60
_MAX_PASSED_OVER = 30


def print_report(checked: Checked, console: Console, verdict: bool = True) -> None:
    outcome, engine = checked.outcome, checked.outcome.engine
    console.line((shortened(outcome.title, _LONGEST_TITLE) or checked.name, "bold"))
    if engine:
        console.line((rules_of(outcome), "dim"))
    if outcome.layout:
        console.line(("Read as: ", "dim"), outcome.layout)
    for line in outcome.title_lines:
        console.line(("Title: ", "dim"), shortened(line, _LONGEST_TITLE))
    if checked.own_variants:
        console.line(("The house rules are those of the roster's header; --with replaces them.", "doubt"))
    if engine and outcome.army and outcome.army.children:
        console.line()
        for pick in outcome.army.children:
            _print_pick(pick, 1, engine, console)
        _print_shares(outcome, console)
        if figures := shown(outcome.army, engine):
            console.line()
            for label, value in figures:
                console.line(f"  {label}: {value}")
    _print_passed_over(outcome, console)
    if not checked.error:
        _print_findings(checked, console)
    if verdict:
        print_verdict(checked, console)


def print_verdict(checked: Checked, console: Console) -> None:
    verdict = checked.outcome.verdict
    console.line()
    console.line((verdict.upper(), VERDICT_STYLES[verdict]), _summary(checked))


def _stands_alone(pick: Pick) -> bool:
    holder = pick.parent
    return (
        bool(holder and holder.compiled.is_force)
        or any(inner.bought for inner in pick.inside)
        or pick.compiled.sort == "model"
        or any(each.compiled.shows for each in (pick, *pick.inside))
    )


def _children(pick: Pick) -> list[Pick]:
    """Imported data has a character as a unit that holds a model of the same name, which is shown once."""
    children: list[Pick] = []
    for inner in pick.children:
        is_same = pick.compiled.is_unit and inner.compiled.name == pick.compiled.name and inner.number == 1
        children += (
            inner.children
            if is_same and inner.compiled.sort == "model" and not inner.compiled.shows
            else [inner]
        )
    return children


def _print_pick(pick: Pick, depth: int, engine: Engine, console: Console) -> None:
    children = _children(pick)
    options = ", ".join(pick_name(inner) for inner in children if inner.bought and not _stands_alone(inner))
    indent = "  " * depth
    text = f"{pick_name(pick)}: {options}" if options else pick_name(pick)
    *first, last = wrapped(text, _WIDTH - 10, indent, indent + "    ")
    for line in first:
        console.line(line)
    # What stands inside another pick is part of that one's price, so it is in brackets.
    price = format_number(cost_of(pick))
    price = f"{price} " if depth == 1 else f"({price})"
    console.line(
        last,
        (f" {'.' * max(2, _WIDTH - width(last) - len(price) - 2)} ", "dim"),
        (price, "" if depth == 1 else "dim"),
    )
    if figures := " · ".join([*_other_costs(pick, engine), *map(": ".join, shown(pick, engine))]):
        console.line((f"{indent}    {figures}", "dim"))
    for inner in children:
        if _stands_alone(inner):
            _print_pick(inner, depth + 1, engine, console)


def _other_costs(pick: Pick, engine: Engine) -> Iterator[str]:
    for place, currency in enumerate(engine.ruleset.currencies):
        if place and (cost := cost_of(pick, place)):
            yield f"{format_number(cost)} {currency}"


def _print_shares(outcome: Outcome, console: Console) -> None:
    found = shares(outcome)
    whole = max(outcome.limit or 0, outcome.costs["points"])
    # With a line unread, a category would look short of its bound for want of it.
    if not found or whole <= 0 or outcome.verdict == "undecided":
        return
    console.line()
    names = max(width(share.category) for share in found)
    figures = max(len(format_number(share.points)) for share in found)
    for share in found:
        style = "good" if share.kept else "bad"
        console.line(
            f"  {padded(share.category, names)}  ",
            (_bar(share, whole), style),
            f"  {format_number(share.points):>{figures}}  ",
            (", ".join(_bounds(share)), "dim" if share.kept else style),
        )


def _bar(share: Share, whole: Exact) -> str:
    def cells(points: Exact) -> int:
        return max(0, min(_BAR, round(points * _BAR / whole)))

    filled = max(cells(share.points), share.points > 0)
    bar = ["█"] * filled + ["░"] * (_BAR - filled)
    for bound in (share.minimum, share.maximum):
        if bound is not None:
            # The mark stands on the right side of the bar's end even when they fall in one cell.
            at = cells(bound)
            at = min(at, filled - 1) if share.points > bound else max(at, filled)
            bar[max(0, min(at, _BAR - 1))] = "│"
    return "".join(bar)


def _bounds(share: Share) -> Iterator[str]:
    if share.minimum is not None:
        yield f"at least {format_number(share.minimum)}"
        if share.points < share.minimum:
            yield f"{format_number(share.minimum - share.points)} short"
    if share.maximum is not None:
        yield f"at most {format_number(share.maximum)}"
        if share.points > share.maximum:
            yield f"{format_number(share.points - share.maximum)} over"


def _print_passed_over(outcome: Outcome, console: Console) -> None:
    texts = list(dict.fromkeys(shortened(each.text, _LONGEST_PASSED_OVER) for each in outcome.passed_over))
    if texts[_MAX_PASSED_OVER:]:
        texts[_MAX_PASSED_OVER:] = [f"and {len(texts) - _MAX_PASSED_OVER} more; --json gives them all"]
    if texts:
        console.line()
        for line in wrapped(f"Passed over: {' · '.join(texts)}", _WIDTH, rest="  "):
            console.line((line, "dim"))


def _print_findings(checked: Checked, console: Console) -> None:
    remarks = remarks_on(checked.name, checked.text, checked.outcome)
    for remark in remarks:
        console.line()
        _print_remark(remark, console)
    if unshown := len(checked.outcome.findings) - len(remarks):
        console.line()
        console.line(f"There are {unshown} more findings; --json gives them all.")


def _print_remark(remark: Remark, console: Console) -> None:
    label = f"{remark.severity}: " + (f"[{remark.rule}] " if remark.rule else "")
    first, *rest = wrapped(label + remark.message, _WIDTH, rest="  ")
    style = "bad" if remark.severity == "error" else "doubt"
    console.line((remark.severity, style), first.removeprefix(remark.severity))
    for line in (*rest, *(wrapped(remark.say, _WIDTH, "  ", "  ") if remark.say else ())):
        console.line(line)
    for place, line in remark.quotes:
        console.line((f"  {place}  ", "dim"), line)


def _summary(checked: Checked) -> str:
    outcome = checked.outcome
    if checked.error:
        return ": its rulebook cannot be loaded."
    limit = (
        f" of {format_number(outcome.limit or 0)} points" if outcome.has_limit else " points with no limit"
    )
    parts = [
        format_number(cost) + (limit if currency == "points" else f" {currency}")
        for currency, cost in outcome.costs.items()
        if outcome.verdict != "undecided" and (cost or (currency == "points" and outcome.limit))
    ]
    for severity in ("error", "warning"):
        if count := sum(finding.severity == severity for finding in outcome.findings):
            parts.append(f"{count} {severity}{'s' * (count > 1)}")
    return f": {', '.join(parts)}." if parts else "."
