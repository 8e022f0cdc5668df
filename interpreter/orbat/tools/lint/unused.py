"""Finds names that nothing uses, and entries and aliases that no roster can use."""

from collections import Counter
from collections.abc import Iterator

from orbat.analysis.bounds import constant
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.engine.entries import Engine
from orbat.model import clauses
from orbat.model.clauses import with_blocks
from orbat.model.symbols import PLAIN, Symbol
from orbat.tools.lint.context import LintContext


def never_offered(context: LintContext) -> Iterator[Problem]:
    """Reports only the outermost entry, because offering that one also makes its contents available."""
    if not (context.whole and any(symbol.is_entry for symbol in context.declared)):
        return
    reached: set[Symbol] = set()
    excluded: dict[Symbol, Span] = {}
    for resolved in context.entries:
        for clause in with_blocks((*resolved.has, *resolved.brings, *resolved.offers)):
            if isinstance(clause, clauses.Offer):
                is_closed = _allows_nothing(clause, context)
                for choice in (each for each in clause.choices if each.symbol is not resolved.symbol):
                    if is_closed or context.affordable(choice, clause) == 0:
                        excluded.setdefault(choice.symbol, clause.span)
                    else:
                        reached.add(choice.symbol)
            elif isinstance(clause, clauses.Including):
                reached.add(clause.entry)
    reported = {each.span for each in context.resolution.problems if each.code == "never-offered"}
    for symbol in context.declared:
        if symbol in excluded and symbol not in reached:
            message = f"No roster can have {symbol.name}: no offer that lists it has room for one."
            hint, offer = "Check the offer's bound and condition.", ("it is listed", excluded[symbol])
            yield context.warning("never-offered", symbol.span, message, hint, [offer])
        elif symbol.is_entry and symbol not in reached and symbol.span not in reported:
            hint = f"List it in an offer, as in `may take {symbol.span.text}`."
            if symbol.sort == "unit" and not symbol.owner:
                hint = "Give it a category with `in`, or list it in an offer."
            message = f"No roster can have {symbol.name}: nothing offers it or comes with it."
            yield context.warning("never-offered", symbol.span, message, hint)


def _allows_nothing(offer: clauses.Offer, context: LintContext) -> bool:
    is_none = offer.maximum and offer.maximum.dimension == PLAIN and constant(offer.maximum) == 0
    return bool(is_none or (offer.when and context.certainty.decide(offer.when) is False))


def unused_names(context: LintContext) -> Iterator[Problem]:
    used = {symbol for symbols in context.resolution.references.values() for symbol in symbols}
    for symbol in context.declared if context.whole else ():
        if not symbol.is_entry and symbol not in used:
            message = f"The {symbol.sort} {symbol.name} is never used."
            yield context.warning("unused", symbol.span, message, "Use it, or take it out.")


def unused_defaults(context: LintContext) -> Iterator[Problem]:
    """A default acts only through a `must take` of the same entry that lists it."""
    used = {
        default.span
        for resolved in context.entries
        for default in resolved.defaults
        for offer in resolved.offers
        if offer.must and any(choice.symbol is default.entry for choice in offer.choices)
    }
    for clause in context.written if context.whole else ():
        if isinstance(clause, clauses.Including) and clause.word == "default" and clause.span not in used:
            message = f"No `must take` here lists {clause.entry.name}, so this default is never used."
            hint = "For what always comes with it, write `has`."
            yield context.warning("unused", clause.span, message, hint)


def ambiguous_aliases(context: LintContext) -> Iterator[Problem]:
    """Entries may share an alias, so long as somewhere a roster can mean each of them by it."""
    entries = list({resolved.symbol: resolved for resolved in context.entries}.values())
    uses = Counter(name for each in entries for name in {*map(fold, (each.symbol.name, *each.akas))})
    # The sizes of a unit share its aliases, and a roster tells them apart by the size.
    entries = [each for each in entries if not each.symbol.size]
    shared = {(each.symbol, fold(aka)) for each in entries for aka in each.akas if uses[fold(aka)] > 1}
    if not (shared and context.whole):
        return
    other_meanings: dict[tuple[Symbol, str], dict[str, None]] = {}
    holders = [Engine(context.ruleset).army.compiled]
    seen = set(holders)
    for compiled in holders:
        for option in compiled.options.values() if shared else ():
            entry = option.resolved.symbol
            for aka in map(fold, option.resolved.akas) if not option.category else ():
                if others := [each.name for each in compiled.names[aka] if each is not option]:
                    other_meanings.setdefault((entry, aka), {}).update(dict.fromkeys(others))
                else:
                    shared.discard((entry, aka))
            holds = option.resolved.offers or option.resolved.has or option.resolved.whole
            if (holds or any(offer.block for offer, _ in option.listings)) and option.compiled not in seen:
                seen.add(option.compiled)
                holders.append(option.compiled)
    for block in context.resolution.blocks:
        for clause in block.clauses:
            if isinstance(clause, clauses.Text) and clause.word == "aka":
                key = block.target, fold(clause.text)
                if key in shared and key in other_meanings:
                    message = (
                        f"No roster can call {block.target.name} by the name {clause.text}: "
                        f"wherever {context.ruleset.main.symbol.name} offers it, "
                        f"that also stands for {listed(other_meanings[key], 'or')}."
                    )
                    yield context.warning("ambiguous-alias", clause.span, message, "Give it another alias.")
