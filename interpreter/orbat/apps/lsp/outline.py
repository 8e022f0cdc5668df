"""A document's outline, and the price to show beside each roster line."""

from collections.abc import Iterable, Iterator

from attrs import frozen

from orbat.apps.lsp.rosters import Mention, RosterText, rosters_in
from orbat.apps.lsp.workspace import EditorDocument
from orbat.base.numbers import Exact
from orbat.base.spans import Span
from orbat.compiler.syntax import tree
from orbat.describe.picks import numbered_name
from orbat.describe.values import format_value
from orbat.engine import pricing
from orbat.engine.roster_items import RosterItem
from orbat.model.currencies import printed_costs
from orbat.model.symbols import POINTS


@frozen
class OutlineNode:
    """`sort` is the word that declares it. `whole` runs to the end of its block."""

    name: str
    sort: str
    span: Span
    whole: Span
    inside: tuple["OutlineNode", ...] = ()


def document_outline(document: EditorDocument) -> list[OutlineNode]:
    if not document.is_roster:
        return list(_of_statements(document.workspace.file_loader.parse(document.source).statements))
    for roster in rosters_in(document):
        return list(_of_roster_items(roster.roster.items, roster.item_mentions(), roster))
    return []


def _of_statements(statements: Iterable[tree.Statement]) -> Iterator[OutlineNode]:
    for statement in statements:
        inside = tuple(_of_statements(statement.block))
        named = list(_names(statement))
        whole = Span(statement.span.source, statement.span.start, _end(statement))
        for name, sort, span in named:
            yield OutlineNode(name.strip() or '""', sort, span, whole, inside)
        if not named:
            yield from inside


def _end(statement: tree.Statement) -> int:
    return max([statement.span.end, *map(_end, statement.block[-1:])])


def _names(statement: tree.Statement) -> Iterator[tuple[str, str, Span]]:
    match statement:
        case tree.Declaration():
            yield from ((name.text, statement.sort, name.span) for name in statement.names)
        case tree.Define(name=name) | tree.Setting(name=name):
            yield name.text, type(statement).__name__.lower(), name.span
        case tree.Rule(name=name):
            yield name.text, "advice" if statement.advice else "rule", name.span
        case tree.Amend():
            yield from ((target.span.text, "amend", target.span) for target in statement.targets)
        case tree.Test():
            yield statement.name, "test", statement.span
        case tree.Army():
            yield "army", "army", statement.span


def _of_roster_items(
    items: list[RosterItem], found: dict[RosterItem, Mention], roster: RosterText
) -> Iterator[OutlineNode]:
    for item in items:
        inside = tuple(_of_roster_items(item.items, found, roster))
        if item.implied:
            yield from inside
            continue
        span = found[item].span if item in found else roster.line(item.line or 1)
        whole = Span(span.source, span.start, max([span.end, *(each.whole.end for each in inside)]))
        name = numbered_name(item.option.name, item.number)
        yield OutlineNode(name, item.option.resolved.symbol.sort, span, whole, inside)


def line_prices(document: EditorDocument) -> Iterator[tuple[Span, str]]:
    """What each roster line costs, including the lines that belong to it."""
    for roster in rosters_in(document):
        currencies, army = roster.game.ruleset.currencies, roster.outcome.army
        totals: dict[int, dict[str, Exact]] = {}
        for pick in army.inside if army else ():
            if pick.line and pick.parent and pick.parent.line != pick.line:
                total = totals.setdefault(pick.line, dict.fromkeys(currencies, 0))
                for place, currency in enumerate(currencies):
                    total[currency] += pricing.cost_of_all(pick, place)
        for line, total in sorted(totals.items()):
            printed = printed_costs(
                {it: ticks for it, ticks in total.items() if ticks or it == POINTS}, roster.game.ruleset
            )
            parts = (format_value(ticks, name) for name, ticks in printed.items())
            yield roster.line(line), " + ".join(parts)
