"""Finds a house rule about an imported unit's options, where it is the unit's models that have them."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from orbat.base.problems import Problem
from orbat.base.text import fold, listed
from orbat.compiler.resolve.entries.book_builder import BookBuilder, entries_inside
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Label, Offer, choice_groups
from orbat.model.operators import Narrowing
from orbat.model.ruleset import Doubt, ResolvedEntry
from orbat.model.symbols import Symbol


def options_changed(clause: Clause) -> list[Symbol]:
    """What the clause withdraws, or offers in place of an older offer or at another price."""
    match clause:
        case Label(word="may not take" | "has no"):
            return [clause.symbol]
        case Offer():
            return [choice.symbol for choice in clause.choices if clause.replaces or choice.price]
    return []


def missed_inner_options(
    blocks: Iterable[ResolvedBlock], books: Sequence[BookBuilder]
) -> Iterator[tuple[Clause, Doubt]]:
    for block in blocks:
        if block.amends and block.module.is_house_rules:
            for clause in filter(options_changed, block.clauses):
                reached = (each for each in books if not block.book or each.book is block.book.symbol)
                doubts = (_doubt(clause, block.target, book) for book in reached)
                yield from ((clause, doubt) for doubt in doubts if doubt)


def _doubt(clause: Clause, target: Symbol, book: BookBuilder) -> Doubt | None:
    # The data may declare an option of the same name for each model, so names are compared.
    names = {fold(each.name) for symbol in options_changed(clause) for each in book.members(symbol)}
    members = (each for each in book.members(target) if each in book.membership.places)
    units = [each for each in members if each.sort == "unit" and each.span.source.imported]
    missed = {
        inner.symbol: options
        for inner in _models_inside(units, book)
        if (options := [each for each in _unchanged_options(clause, inner) if fold(each.name) in names])
    }
    if not missed:
        return None
    span, models = clause.span, listed(dict.fromkeys(each.name for each in missed))
    message = f"This changes only the unit, and the option belongs to its model {models}."
    hint = f"Put the line under `amend {', '.join(dict.fromkeys(map(_path, missed)))}`."
    holders = model.Narrowed(
        span, Narrowing.IN, model.Named(span, frozenset(missed)), model.Named(span, frozenset(units))
    )
    taken = model.Named(span, frozenset(each for options in missed.values() for each in options))
    test = model.Exists(span, model.Narrowed(span, Narrowing.OWN, taken, holders))
    return Doubt(Problem("meaning", message, span, hint, severity="warning"), test)


def _models_inside(units: Collection[Symbol], book: BookBuilder) -> Iterator[ResolvedEntry]:
    """Only the unit's own models. What a mount may take is the mount's affair."""
    inside = (each for unit in units for each in entries_inside(book.entry(unit), set()))
    return (book.entry(each) for each in dict.fromkeys(inside) if each.sort == "model")


def _unchanged_options(clause: Clause, inner: ResolvedEntry) -> Iterator[Symbol]:
    if isinstance(clause, Label) and clause.word == "has no":
        return (each.entry for each in inner.has if not each.house_rule)
    offers = (offer for offer in inner.offers if not offer.house_rule)
    return (entry for offer in offers for _, entries in choice_groups(offer) for entry in entries)


def _path(entry: Symbol) -> str:
    return f"{entry.span.text} in {entry.owner.span.text if entry.owner else 'rulebook'}"
