"""Compares the prices that a player wrote with the real ones. A difference is only ever a warning."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from orbat.base.findings import Finding
from orbat.base.numbers import Exact, divide, format_number
from orbat.engine import pricing
from orbat.engine.entries import Option
from orbat.engine.picks import TICKS, Pick
from orbat.engine.roster_items import Roster


class WrongPrice(NamedTuple):
    """`what` begins a sentence about it, such as `The army costs`."""

    what: str
    real: Exact
    stated: Exact
    line: int | None


def check_written_prices(root: Pick, roster: Roster, unit: str) -> Iterator[Finding]:
    """Every pick in `root` must already be priced. `unit` is what the game calls its points."""
    for what, real, stated, line in wrong_prices(root, roster):
        message = f"{what} {format_number(real)} {unit}, not {format_number(stated)} as the roster says."
        yield Finding("stated-price", message, line, "warning")


def wrong_prices(root: Pick, roster: Roster) -> Iterator[WrongPrice]:
    if any(pick.stated is not None for pick in root.inside):
        for holder in (root, *root.inside):
            yield from _check_lines(holder)
    if roster.totals or roster.headings:
        yield from _check_totals(root, roster)


def _check_lines(holder: Pick) -> Iterator[WrongPrice]:
    items: dict[tuple[object, int | None, Option, Exact], list[Pick]] = {}
    whole_lines: dict[int | None, Exact] = {}
    for pick in holder.children:
        whole_lines[pick.line] = whole_lines.get(pick.line, 0) + _cost(pick, holder)
        if pick.stated is not None:
            # Two identical units can stand on one line, each with its price.
            origin = pick.origin if pick.compiled.is_unit and not pick.option.included else None
            items.setdefault((origin, pick.line, pick.option, pick.stated), []).append(pick)
    for (_, line, option, stated), picks in items.items():
        fair = _fair_prices(picks, holder)
        # A line may list several options, and one such as Full Command brings others beside it.
        shared = (line != holder.line or option.resolved.brings) and whole_lines[line] != fair[0]
        if stated not in fair and not (shared and stated == whole_lines[line]):
            what = f"{option.name}, with what is beside it, costs" if shared else f"{option.name} costs"
            yield WrongPrice(what, whole_lines[line] if shared else fair[0], stated, line)


def _fair_prices(picks: list[Pick], holder: Pick) -> list[Exact]:
    """What the picks of one roster item cost, and then other figures that a player may rightly write."""
    whole = sum(_cost(pick, holder) for pick in picks)
    children = [child for pick in picks for child in pick.children]
    priced = [child for child in children if child.stated is not None]
    priced_below = [child for child in priced if child.line != picks[0].line]
    charged_elsewhere = [child for child in children if child.option.may_charge]
    fair = [whole]
    for left_out in (charged_elsewhere, priced_below, priced):
        fair.append(whole - sum(_cost(child, holder) for child in left_out))
    if picks[0].option.per_model:
        fair.append(divide(pricing.price(picks[0], 0), TICKS))
    return fair


def _check_totals(root: Pick, roster: Roster) -> Iterator[WrongPrice]:
    costs = sorted((pick.line or 0, pricing.price(pick, 0) * pick.size * pick.total) for pick in root.inside)
    lines, running_totals = [line for line, _ in costs], [0, *accumulate(cost for _, cost in costs)]

    def cost_between(start: int, end: int) -> Exact:
        before, through = (running_totals[bisect_left(lines, line)] for line in (start, end))
        return divide(through - before, TICKS)

    end = max(lines, default=0) + 1
    marks = sorted({0, end, *(each.line for each in roster.headings), *(each.line for each in roster.totals)})
    whole, charged = _cost(root, root), pricing.category_totals(root.frame, 0)
    for heading in roster.headings:
        if heading.stated is not None:
            following = marks[min(bisect_left(marks, heading.line) + 1, len(marks) - 1)]
            real = divide(sum(charged.get(category, 0) for category in set(heading.categories)), TICKS)
            if heading.stated not in (real, cost_between(heading.line, following)):
                yield WrongPrice(f"{heading.categories[0].name} cost", real, heading.stated, heading.line)
    for total in roster.totals:
        section = cost_between(marks[bisect_left(marks, total.line) - 1], total.line)
        is_subtotal = total is not roster.totals[-1] or total.line < end
        if total.stated != whole and not (is_subtotal and section and total.stated == section):
            yield WrongPrice("The army costs", whole, total.stated, total.line)


def _cost(pick: Pick, holder: Pick) -> Exact:
    return divide(pricing.cost_of_all(pick, 0), TICKS * holder.total)
