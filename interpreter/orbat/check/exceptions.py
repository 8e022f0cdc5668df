"""Finds the rosters that are legal, or have their price, only because an exception hides a house rule.

If one of its picks has such an exception, the roster is checked again as if the exception were not there.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from attrs import evolve

from orbat.base.findings import Finding
from orbat.base.numbers import Exact
from orbat.base.spans import Span
from orbat.check.rules import RuleChecker
from orbat.describe.names import shown_name
from orbat.describe.values import format_value
from orbat.engine.build_army import build_army
from orbat.engine.entries import CompiledEntry, Engine
from orbat.engine.picks import Pick
from orbat.engine.roster_items import GameSetup, RosterItem
from orbat.model import clauses, offer_prices
from orbat.model.currencies import unit_of
from orbat.model.lazy_entries import OFFERED_BY, LazyEntries
from orbat.model.ruleset import Book, HiddenClause
from orbat.model.symbols import Symbol

# A hidden house rule, and the pick that it would be about. That is None for an entry that the roster lacks.
_Hidden = tuple[HiddenClause, Pick | None]


class ExceptionChecker:
    def __init__(self, engine: Engine) -> None:
        self._ruleset = engine.ruleset

    def check(
        self, root: Pick, items: list[RosterItem], setup: GameSetup, is_legal: bool
    ) -> Iterator[Finding]:
        """A roster that is illegal either way stays so, and a price that is in question is then a warning."""
        hidden = list(self._hidden(root)) if self._ruleset.variants else []
        if not any(is_legal or _sets_a_price(each.clause) for each, _ in hidden):
            return
        engine, rules = self._without_exceptions
        findings: list[Finding] = []
        other = build_army(_for_engine(items, root.compiled, engine.army.compiled), engine, setup, findings)
        prices: list[Finding] = []
        if rules.price(other, findings):
            prices = list(self._changed_prices(hidden, other))
            rules.check(other, setup, findings)
        faults = [each for each in findings if each.severity == "error"]
        if not is_legal and faults:
            yield from (evolve(each, severity="warning") for each in prices)
            return
        yield from prices
        for fault in () if prices else faults:
            for each, pick in _causes(fault, hidden):
                yield _question(each, fault.message, pick.line if pick else fault.line)

    def _hidden(self, root: Pick) -> Iterator[_Hidden]:
        for pick in root.inside:
            resolved = pick.compiled.resolved
            yield from ((each, pick) for each in resolved.hidden)
            categories = pick.option.hidden_categories if pick.option.category else ()
            yield from ((each, pick) for each in categories if not each.house_rule.exceptions)
            if pick.bought:
                costs = (resolved.without_exceptions or resolved).costs
                for cost, house_rule, exception in offer_prices.hidden_costs(pick.option.offer_prices, costs):
                    yield HiddenClause(cost, house_rule, exception.span, resolved.symbol), pick
        present = {pick.compiled.symbol for pick in root.inside}
        for book in self._ruleset.books.values():
            absent = (book.entries[entry] for entry in book.required if entry not in present)
            yield from ((each, None) for resolved in absent for each in resolved.hidden)

    @cached_property
    def _without_exceptions(self) -> tuple[Engine, RuleChecker]:
        books = {symbol: _book_without_exceptions(book) for symbol, book in self._ruleset.books.items()}
        ruleset = evolve(self._ruleset, main=books[self._ruleset.main.symbol], books=books)
        engine = Engine(ruleset, assumes_no_exceptions=True)
        return engine, RuleChecker(engine)

    def _changed_prices(self, hidden: list[_Hidden], other: Pick) -> Iterator[Finding]:
        """An entry's own price is in question only if the house rule is dearer, and an offer's either way."""
        same_picks = {_place(pick): pick for pick in other.inside}
        for each, holder in hidden:
            if not (holder and _sets_a_price(each.clause)):
                continue
            is_own = any(cost.span == each.exception for cost in chain(*holder.compiled.resolved.costs))
            for pick in holder.children if isinstance(each.clause, clauses.Offer) else [holder]:
                new_prices = same_picks.get(_place(pick), pick).prices
                for currency, old, new in zip(self._ruleset.currencies, pick.prices, new_prices, strict=True):
                    assert old is not None
                    assert new is not None
                    if new > old or (new < old and not is_own):
                        yield _question(each, self._new_price(pick, old, new, currency), pick.line)

    def _new_price(self, pick: Pick, old: Exact, new: Exact, currency: str) -> str:
        unit, basis = unit_of(currency, self._ruleset), " per model" if pick.compiled.sized else ""
        name = shown_name(pick.compiled.symbol)
        return f"{name} costs {format_value(new, unit)}{basis}, and not {format_value(old, unit)}."


def _book_without_exceptions(book: Book) -> Book:
    def field(entry: Symbol, name: str) -> Any:
        if name == OFFERED_BY:
            return book.entries.offering(entry)
        resolved = book.entries[entry]
        return getattr(resolved.without_exceptions or resolved, name)

    return evolve(book, entries=LazyEntries(book.symbol, book.entries, field))


def _for_engine(items: Sequence[RosterItem], ours: CompiledEntry, theirs: CompiledEntry) -> list[RosterItem]:
    """The items under one holder, with the options that the same holder has in the other engine."""
    keys = {option: key for key, option in ours.options.items()} if items else {}
    found = []
    for item in items:
        key = keys.get(item.option, (item.option.entry, None))
        option = theirs.options.get(key) or theirs.stray(item.option.resolved)
        found.append(
            evolve(item, option=option, items=_for_engine(item.items, item.option.compiled, option.compiled))
        )
    return found


def _place(pick: Pick) -> tuple[object, ...]:
    """What tells the same pick in both checks."""
    return (pick.line, pick.compiled.symbol, bool(pick.bought), *_place(pick.parent)) if pick.parent else ()


def _sets_a_price(clause: clauses.Clause) -> bool:
    if isinstance(clause, clauses.Offer):
        return any(choice.price for choice in clause.choices)
    return isinstance(clause, clauses.Cost)


def _causes(fault: Finding, hidden: list[_Hidden]) -> list[_Hidden]:
    """A limit or a rule is the source of its own fault. Any other clause acts through the book's rules."""
    if own := [(each, pick) for each, pick in hidden if each.clause.span == fault.source]:
        here: list[_Hidden] = [(each, pick) for each, pick in own if pick and pick.line == fault.line]
        return (here or [one for one in own if not one[1]] or own)[:1]
    indirect = [one for one in hidden if not isinstance(one[0].clause, clauses.Limit | clauses.RuleChange)]
    return list({each.clause: (each, pick) for each, pick in indirect or hidden}.values())


def _question(hidden: HiddenClause, otherwise: str, line: int | None) -> Finding:
    clause, heading = hidden.clause, hidden.house_rule.heading
    if clause.span.source is heading.source:
        source, subject = clause.span, _quoted(clause.span)
    else:
        source = heading
        subject = f"{_quoted(heading)} works through {_quoted(clause.span)} ({clause.span.where}), which"
    message = (
        f"The house rule {subject} does not reach {shown_name(hidden.entry)}, because of "
        f"{_quoted(hidden.exception)} ({hidden.exception.where}). If it did: {otherwise} "
        f"The variant has to say which is meant: indent `no exceptions` or `keep exceptions` under "
        f"{_quoted(heading) if heading != source else 'that rule'}."
    )
    return Finding("exception", message, line, source=source)


def _quoted(span: Span) -> str:
    """A cell of a table or a stat's value says little by itself, so the whole of its line is given."""
    from orbat.describe.clauses import as_written  # A legal roster starts faster without it.

    text = as_written(span)
    if not text[:1].isalpha():
        text = " ".join(span.source.line_text(span.line).split())
    return f"`{text}`"
