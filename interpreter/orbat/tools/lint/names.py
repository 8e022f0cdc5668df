"""Names that are of no use: to the rulebook itself, or to any roster."""

from collections import Counter
from collections.abc import Iterator

from orbat.base.problems import Problem
from orbat.base.spans import Span
from orbat.base.text import fold, listed
from orbat.engine.plans import Planner
from orbat.model import clauses
from orbat.model.symbols import PLAIN, Thing
from orbat.tools.lint.survey import Survey, with_blocks


def never_offered(survey: Survey) -> Iterator[Problem]:
    """Only the outermost entry is named: what it alone offers comes right with it."""
    if not survey.whole:
        return
    reached: set[Thing] = set()
    shut_out: dict[Thing, Span] = {}
    for sheet in survey.sheets:
        for clause in with_blocks((*sheet.has, *sheet.brings, *sheet.offers)):
            if isinstance(clause, clauses.Offer):
                is_shut = _lets_nothing_in(clause, survey)
                for choice in (each for each in clause.choices if each.thing is not sheet.thing):
                    if is_shut or survey.affordable(choice, clause) == 0:
                        shut_out.setdefault(choice.thing, clause.span)
                    else:
                        reached.add(choice.thing)
            elif isinstance(clause, clauses.Including):
                reached.add(clause.entry)
    for thing in survey.declared:
        if thing in shut_out and thing not in reached:
            message = f"No roster can have {thing.name}: no offer that lists it has room for one."
            hint, offer = "Check the offer's bound and condition.", ("it is listed", shut_out[thing])
            yield survey.warning("never-offered", thing.span, message, hint, [offer])
        elif thing.is_entry and thing not in reached:
            hint = f"List it in an offer, as in `may take {thing.span.text}`."
            if thing.sort == "unit" and not thing.owner:
                hint = "Give it a category with `in`, or list it in an offer."
            message = f"No roster can have {thing.name}: nothing offers it or comes with it."
            yield survey.warning("never-offered", thing.span, message, hint)


def _lets_nothing_in(offer: clauses.Offer, survey: Survey) -> bool:
    is_none = offer.most and offer.most.dimension == PLAIN and survey.sums.constant(offer.most) == 0
    return bool(is_none or (offer.when and survey.certainty.decide(offer.when) is False))


def unused_names(survey: Survey) -> Iterator[Problem]:
    used = {thing for things in survey.resolution.references.values() for thing in things}
    for thing in survey.declared if survey.whole else ():
        if not thing.is_entry and thing not in used:
            message = f"The {thing.sort} {thing.name} is never used."
            yield survey.warning("unused", thing.span, message, "Use it, or take it out.")


def unused_defaults(survey: Survey) -> Iterator[Problem]:
    """A default acts only through a `must take` of the same entry that lists it."""
    used = {
        default.span
        for sheet in survey.sheets
        for default in sheet.defaults
        for offer in sheet.offers
        if offer.must and any(choice.thing is default.entry for choice in offer.choices)
    }
    for clause in survey.written if survey.whole else ():
        if isinstance(clause, clauses.Including) and clause.word == "default" and clause.span not in used:
            message = f"No `must take` here lists {clause.entry.name}, so this default is never used."
            yield survey.warning(
                "unused", clause.span, message, "For what always comes with it, write `has`."
            )


def ambiguous_aliases(survey: Survey) -> Iterator[Problem]:
    """Entries may share an alias, so long as somewhere a roster can mean each of them by it."""
    sheets = {sheet.thing: sheet for sheet in survey.sheets}.values()
    bearers = Counter(name for each in sheets for name in {*map(fold, (each.thing.name, *each.akas))})
    doubted = {(each.thing, fold(aka)) for each in sheets for aka in each.akas if bearers[fold(aka)] > 1}
    if not (doubted and survey.whole):
        return
    rivals: dict[tuple[Thing, str], dict[str, None]] = {}
    plans = [Planner(survey.ruleset).army.plan]
    seen = set(plans)
    for plan in plans:
        for option in plan.options.values() if doubted else ():
            entry = option.sheet.thing
            for aka in map(fold, option.sheet.akas) if not option.category else ():
                if others := [each.name for each in plan.names[aka] if each is not option]:
                    rivals.setdefault((entry, aka), {}).update(dict.fromkeys(others))
                else:
                    doubted.discard((entry, aka))
            holds = option.sheet.offers or option.sheet.has or option.sheet.whole
            if (holds or any(offer.block for offer, _ in option.listings)) and option.plan not in seen:
                seen.add(option.plan)
                plans.append(option.plan)
    for layer in survey.resolution.layers:
        for clause in layer.clauses:
            if isinstance(clause, clauses.Text) and clause.word == "aka":
                key = layer.target, fold(clause.text)
                if key in doubted and key in rivals:
                    message = (
                        f"No roster can call {layer.target.name} by the name {clause.text}: "
                        f"wherever {survey.ruleset.main.thing.name} offers it, "
                        f"that also stands for {listed(rivals[key], 'or')}."
                    )
                    yield survey.warning("ambiguous-alias", clause.span, message, "Give it another alias.")
