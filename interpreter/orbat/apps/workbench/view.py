"""All that the page draws of a roster, in words and figures that it has only to lay out."""

from collections.abc import Iterator
from contextlib import suppress

from orbat.apps.workbench.asking import Json
from orbat.apps.workbench.menus import Menus, has_count
from orbat.apps.workbench.notation import Notation, last_line, notation_of
from orbat.apps.workbench.ranks import FAILURES, Parade, Rank
from orbat.base.numbers import for_json, format_number
from orbat.base.text import fold
from orbat.check.figures import shown, stats
from orbat.check.game_setup import game_setup, spoken
from orbat.check.outcome import Outcome
from orbat.check.shares import shares
from orbat.engine import pricing
from orbat.engine.picks import unscaled
from orbat.exchange.print.cards import amounts
from orbat.model.ruleset import Ruleset
from orbat.model.symbols import POINTS
from orbat.rewrite.headers import header_value
from orbat.roster.header import books_named
from orbat.roster.items import HeaderLine
from orbat.roster.matching import is_imported
from orbat.workspace.lookup import SUFFIX

_PER_MILLE = 1000


def roster_view(text: str, outcome: Outcome, focus: list[int]) -> Json:
    """`army` is null unless the rulebook loads."""
    rulebook, variants = books_named(text)
    if outcome.engine and not rulebook:
        # It was found in an imported game, so the page need not ask for it.
        rulebook = outcome.engine.ruleset.main.symbol.span.source.name.removesuffix(SUFFIX)
    header = {"army": header_value(text, "army"), "points": header_value(text, "points")}
    return {
        "header": header | {"rulebook": rulebook or "", "variants": variants},
        "wordings": [each.source.text if each.rule and each.source else None for each in outcome.findings],
        "totals": list(_totals(outcome)),
        "bars": list(_bars(outcome)),
        "army": outcome.engine and _army(text, notation_of(outcome.engine), focus),
    }


def _totals(outcome: Outcome) -> Iterator[Json]:
    for currency, cost in outcome.costs.items():
        assert outcome.army
        ticks, frame = None, outcome.army.frame
        with suppress(*FAILURES):
            ticks = pricing.agreed_limit(frame.army, currency, frame)
        limit = None if ticks is None else unscaled(ticks, currency)
        if cost or limit is not None:
            yield {
                "currency": currency,
                "spent": format_number(cost),
                "limit": None if limit is None else format_number(limit),
                "left": None if limit is None else format_number(max(limit - cost, cost - limit)),
                "over": limit is not None and cost > limit,
            }


def _bars(outcome: Outcome) -> Iterator[Json]:
    """Lengths are in thousandths of the chart."""
    width = max(outcome.limit or 0, outcome.costs.get(POINTS, 0))
    for share in shares(outcome) if width > 0 else ():
        bounds = [
            (words, at) for words, at in (("min", share.minimum), ("max", share.maximum)) if at is not None
        ]
        if share.points or bounds:
            yield {
                "category": share.category,
                "points": format_number(share.points),
                "bounds": ", ".join(f"{words} {format_number(at)}" for words, at in bounds),
                "kept": share.kept,
                "length": for_json(share.points * _PER_MILLE // width),
                "marks": [for_json(at * _PER_MILLE // width) for _, at in bounds],
            }


def _army(text: str, notation: Notation, focus: list[int]) -> Json:
    roster = notation.reader.read(text)
    parade = Parade(roster, notation.engine)
    menus, opened = Menus(parade, notation), parade.army.find(focus)
    # Only rows open. What is inside a unit is in that row's options.
    chain = list(opened.chain())[::-1]
    opened = next((rank for rank in chain if not rank.holds_units), opened)
    force = next(rank for rank in opened.chain() if rank.holds_units)
    return {
        "focus": opened.at,
        "open": None if opened.holds_units else _opened(opened, parade, menus),
        "catalogue": {"at": force.at, "groups": menus.catalogue(force)},
        "takes": "force" if menus.only_forces(parade.army) else "unit",
        "rows": [_row(rank, parade, notation) for rank in parade.army.ranks],
        "settings": list(_settings(notation.engine.ruleset, roster.header)),
        "whole": not any(finding.severity == "error" for finding in roster.findings),
    }


def _row(rank: Rank, parade: Parade, notation: Notation) -> Json:
    costs, item = parade.costs(rank.picks), rank.item
    # Beside a unit whose models are among its options, a 1 would be taken for its size.
    counted = rank.option.resolved.sized or rank.count > 1 or not rank.option.compiled.terms
    return {
        "at": rank.at,
        "name": rank.option.name,
        "copies": item.copies if rank.option.resolved.sized else 1,
        "count": rank.count if counted and has_count(rank) and rank.written else None,
        "sized": rank.option.resolved.sized,
        "written": rank.written,
        "lines": [item.line, max([last_line(item), *parade.lines.get(item, ())])] if item.line else None,
        "price": "?" if costs is None or not rank.picks else amounts(costs),
        "summary": ""
        if rank.holds_units
        else _short(rank, notation)
        if is_imported(rank.option.entry)
        else _summary(rank),
        "rows": [_row(each, parade, notation) for each in rank.ranks] if rank.holds_units else None,
    }


def _short(rank: Rank, notation: Notation) -> str:
    assert rank.holder
    writer, holder = notation.writer, rank.holder.option.compiled
    size = writer.size(rank.item)
    return ", ".join([*[f"{size} models"] * (size > 1), *writer.shortest(rank.item, holder).options])


def _summary(holder: Rank) -> str:
    def said(rank: Rank) -> str:
        count = f"{rank.count} " if rank.count > 1 and not rank.option.per_model else ""
        inner = _summary(rank)
        return f"{count}{rank.option.name}{inner and f' ({inner})'}"

    return ", ".join(
        said(rank) for rank in holder.ranks if rank.written or rank.option.compiled.sort == "model"
    )


def _opened(rank: Rank, parade: Parade, menus: Menus) -> Json:
    figures = (each(pick, parade.engine) for pick in rank.picks[:1] for each in (stats, shown))
    return {
        "profile": [pair for pairs in figures for pair in pairs],
        "notes": [note.text for note in rank.option.resolved.notes],
        "options": menus.options(rank),
    }


def _settings(ruleset: Ruleset, header: dict[str, HeaderLine]) -> Iterator[Json]:
    """The header lines that this rulebook adds. One with no `choices` is a number."""
    values = game_setup(ruleset, header, None).settings
    for setting in ruleset.settings:
        choices = setting.choices or ("yes", "no") * isinstance(setting.default, bool)
        value = spoken(values[setting.symbol])
        yield {"name": setting.symbol.name, "value": value, "choices": choices, "fixed": bool(setting.fixed)}
    for currency in ruleset.currencies[1:]:
        line = header.get(fold(currency))
        yield {"name": currency, "value": line.value if line else "", "choices": (), "fixed": False}
