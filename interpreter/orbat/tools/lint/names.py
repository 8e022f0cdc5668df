"""Names that are of no use: to the rulebook itself, or to any roster."""

from collections import Counter
from collections.abc import Iterator

from orbat.analysis.bounds import constant
from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.engine.plans import Engine
from orbat.model import clauses
from orbat.model.symbols import PLAIN, Symbol
from orbat.tools.lint.survey import Survey, with_blocks


def never_offered(survey: Survey) -> Iterator[Problem]:
    """Only the outermost entry is named: what it alone offers comes right with it."""
    if not survey.whole:
        return
    reached: set[Symbol] = set()
    shut_out: dict[Symbol, Span] = {}
    for resolved in survey.entries:
        for clause in with_blocks((*resolved.has, *resolved.brings, *resolved.offers)):
            if isinstance(clause, clauses.Offer):
                is_shut = _lets_nothing_in(clause, survey)
                for choice in (each for each in clause.choices if each.symbol is not resolved.symbol):
                    if is_shut or survey.affordable(choice, clause) == 0:
                        shut_out.setdefault(choice.symbol, clause.span)
                    else:
                        reached.add(choice.symbol)
            elif isinstance(clause, clauses.Including):
                reached.add(clause.entry)
    for symbol in survey.declared:
        if symbol in shut_out and symbol not in reached:
            message = f"No roster can have {symbol.name}: no offer that lists it has room for one."
            hint, offer = "Check the offer's bound and condition.", ("it is listed", shut_out[symbol])
            yield survey.warning("never-offered", symbol.span, message, hint, [offer])
        elif symbol.is_entry and symbol not in reached:
            hint = f"List it in an offer, as in `may take {symbol.span.text}`."
            if symbol.sort == "unit" and not symbol.owner:
                hint = "Give it a category with `in`, or list it in an offer."
            message = f"No roster can have {symbol.name}: nothing offers it or comes with it."
            yield survey.warning("never-offered", symbol.span, message, hint)


def _lets_nothing_in(offer: clauses.Offer, survey: Survey) -> bool:
    is_none = offer.maximum and offer.maximum.dimension == PLAIN and constant(offer.maximum) == 0
    return bool(is_none or (offer.when and survey.certainty.decide(offer.when) is False))


def unused_names(survey: Survey) -> Iterator[Problem]:
    used = {symbol for symbols in survey.resolution.references.values() for symbol in symbols}
    for symbol in survey.declared if survey.whole else ():
        if not symbol.is_entry and symbol not in used:
            message = f"The {symbol.sort} {symbol.name} is never used."
            yield survey.warning("unused", symbol.span, message, "Use it, or take it out.")


def unused_defaults(survey: Survey) -> Iterator[Problem]:
    """A default acts only through a `must take` of the same entry that lists it."""
    used = {
        default.span
        for resolved in survey.entries
        for default in resolved.defaults
        for offer in resolved.offers
        if offer.must and any(choice.symbol is default.entry for choice in offer.choices)
    }
    for clause in survey.written if survey.whole else ():
        if isinstance(clause, clauses.Including) and clause.word == "default" and clause.span not in used:
            message = f"No `must take` here lists {clause.entry.name}, so this default is never used."
            yield survey.warning(
                "unused", clause.span, message, "For what always comes with it, write `has`."
            )


def ambiguous_aliases(survey: Survey) -> Iterator[Problem]:
    """Entries may share an alias, so long as somewhere a roster can mean each of them by it."""
    sheets = {resolved.symbol: resolved for resolved in survey.entries}.values()
    bearers = Counter(name for each in sheets for name in {*map(fold, (each.symbol.name, *each.akas))})
    doubted = {(each.symbol, fold(aka)) for each in sheets for aka in each.akas if bearers[fold(aka)] > 1}
    if not (doubted and survey.whole):
        return
    rivals: dict[tuple[Symbol, str], dict[str, None]] = {}
    plans = [Engine(survey.ruleset).army.compiled]
    seen = set(plans)
    for compiled in plans:
        for option in compiled.options.values() if doubted else ():
            entry = option.resolved.symbol
            for aka in map(fold, option.resolved.akas) if not option.category else ():
                if others := [each.name for each in compiled.names[aka] if each is not option]:
                    rivals.setdefault((entry, aka), {}).update(dict.fromkeys(others))
                else:
                    doubted.discard((entry, aka))
            holds = option.resolved.offers or option.resolved.has or option.resolved.whole
            if (holds or any(offer.block for offer, _ in option.listings)) and option.compiled not in seen:
                seen.add(option.compiled)
                plans.append(option.compiled)
    for layer in survey.resolution.layers:
        for clause in layer.clauses:
            if isinstance(clause, clauses.Text) and clause.word == "aka":
                key = layer.target, fold(clause.text)
                if key in doubted and key in rivals:
                    message = (
                        f"No roster can call {layer.target.name} by the name {clause.text}: "
                        f"wherever {survey.ruleset.main.symbol.name} offers it, "
                        f"that also stands for {listed(rivals[key], 'or')}."
                    )
                    yield survey.warning("ambiguous-alias", clause.span, message, "Give it another alias.")
