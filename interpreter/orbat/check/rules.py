"""Prices an army and checks it against its spending limits, rules, offers, entry limits and bans.

Whatever cannot be worked out becomes a finding that leaves the roster undecided. It is never skipped.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, islice

from attrs import evolve

from orbat.base.findings import Excess, Finding
from orbat.base.numbers import Exact
from orbat.base.spans import Span
from orbat.base.text import listed
from orbat.describe.names import name_of, shown_name
from orbat.describe.values import (
    capitalised,
    compare_with_bound,
    format_amount_of,
    format_value,
    format_without_unit,
)
from orbat.engine import measures, pricing, selections
from orbat.engine.clause_precedence import CompiledTiers, decide
from orbat.engine.entries import CompiledOffer, Engine, Option
from orbat.engine.picks import Army, EvaluationError, Frame, Pick, Picks, UnclearStatError
from orbat.engine.quantities import literal_value
from orbat.engine.roster_items import GameSetup
from orbat.model import clauses
from orbat.model.currencies import unit_of
from orbat.model.expressions import Condition, Quantity, Truth
from orbat.model.operators import Sign
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN, POINTS, Symbol

_MAX_OPTIONS_SEARCHED = 60


class RuleChecker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # The minimum and the maximum of each entry's limit, compiled when they are first needed.
        self._limits: dict[ResolvedEntry, dict[Sign, CompiledTiers[clauses.Limit, Exact | None]]] = {}

    def price(self, root: Pick, findings: list[Finding]) -> bool:
        """Fills in the prices that depend on the roster, and returns whether all of them could be found."""
        before = len(findings)
        for pick in root.inside:
            if None in pick.prices:
                try:
                    for currency in range(len(pick.prices)):
                        pricing.price(pick, currency)
                except EvaluationError as error:
                    source = pick.option.costs[0][0].span
                    findings.append(
                        _evaluation_failed(f"The price of {pick.compiled.name}", error, pick, source)
                    )
        root.frame.state.priced = len(findings) == before
        return root.frame.state.priced

    def check(self, root: Pick, setup: GameSetup, findings: list[Finding]) -> None:
        armies = [root.frame.army]
        if self._engine.has_teams:
            armies += [pick.frame.army for pick in root.inside if pick.compiled.army]
        for army in armies:
            try:
                findings += self._check_spending(army, setup)
            except EvaluationError as error:
                findings.append(_evaluation_failed("The limit", error, army.root))
        for pick in (root, *root.inside):
            compiled = pick.compiled
            for rule, when, test in compiled.rules:
                try:
                    if (when is None or when(pick, pick.frame)) and not test(pick, pick.frame):
                        findings += self._broken(rule, pick)
                except EvaluationError as error:
                    found = _evaluation_failed(f'The rule "{rule.name}"', error, pick, rule.span)
                    findings.append(evolve(found, rule=rule.name, say=rule.say))
            if pick.children or compiled.required:
                try:
                    self._check_offers(pick, findings)
                except EvaluationError as error:
                    findings.append(_evaluation_failed(f"What {compiled.name} may take", error, pick))
        for army in armies:
            self._check_limits_and_bans(army, findings)

    def _check_spending(self, army: Army, setup: GameSetup) -> Iterator[Finding]:
        root = army.root
        for place, currency in enumerate(self._engine.ruleset.currencies):
            spent, limit = pricing.cost_of_all(root, place), pricing.agreed_limit(army, currency, root.frame)
            unit = unit_of(currency, self._engine.ruleset)
            if limit is None:
                if spent and currency == POINTS and root.parent is None:
                    message = (
                        f"No {unit} limit is given, so it is taken to be the {format_value(spent, unit)} "
                        "spent. To set one, add a line such as `Points: 2000`."
                    )
                    yield Finding("no-limit", message, severity="warning")
                continue
            if root.parent is None and currency in setup.overruled:
                stated, line = setup.overruled[currency]
                if stated != limit:
                    real = format_without_unit(limit, currency)
                    message = f"The roster says {line.key}: {line.value}, but the limit is {real}."
                    yield Finding("overruled", message, line.line, "warning")
            if spent > limit:
                measured = f"{root.compiled.name} costs {format_value(spent, unit)}"
                working = f"the {unit} limit"
                message = compare_with_bound(measured, spent, Sign.AT_MOST, limit, currency, working)
                set_by = (each for each, *_ in root.compiled.set_limits if each.value.dimension == currency)
                source = None if currency in army.agreed else next((each.span for each in set_by), None)
                yield Finding("over-limit", message, root.line, source=source)

    def _broken(self, rule: clauses.Rule, pick: Pick) -> Iterator[Finding]:
        # Imported here, so that the check of a legal roster starts faster.
        from orbat.check.reasons import why_false
        from orbat.check.trace import Trace

        # A rule that can only fail has nothing to add to its own words.
        only_says = rule.say and isinstance(rule.test, Truth)
        for reason in why_false(Trace(rule.test, self._engine.compiler, pick, pick.frame)):
            yield Finding(
                "advice" if rule.advice else "rule",
                rule.say if only_says else reason.text,
                reason.line,
                "warning" if rule.advice else "error",
                rule.name,
                reason.source or rule.span,
                "" if only_says else reason.say or rule.say,
                reason.citation or rule.citation,
                rule.replaces.span if rule.replaces else None,
                excess=reason.excess,
                pick=pick.index if pick.parent else None,
            )

    def _working(self, bound: Quantity, pick: Pick, frame: Frame) -> str:
        """How a broken bound was worked out, such as `25% of 1000`."""
        from orbat.check import reasons  # A legal roster starts faster without it.

        return reasons.working(bound, self._engine.compiler, pick, frame)

    def _because(self, guard: Condition | None, pick: Pick) -> str:
        """`, because …`, with the facts that decide a clause's `when` or `unless` at the pick."""
        from orbat.check.facts import because  # A legal roster starts faster without it.
        from orbat.check.trace import Trace

        facts = guard and because([Trace(guard, self._engine.compiler, pick, pick.frame)], pick)
        return f", because {facts}" if facts else ""

    # Offers

    def _check_offers(self, holder: Pick, findings: list[Finding]) -> None:
        """What a pick has taken must be offered to it, and within the bounds of each offer."""
        compiled = holder.compiled
        closed: Collection[CompiledOffer] = ()
        if compiled.has_conditional_offers:
            closed = {each for each in compiled.offers if each.when and not each.when(holder, holder.frame)}
        taken: dict[CompiledOffer, list[Pick]] = {}
        for pick in holder.children:
            if not pick.bought:
                continue
            option = pick.option
            if not option.offered_by or (closed and all(offer in closed for offer in option.offered_by)):
                findings.append(self._not_offered(pick, holder))
            for offer in option.counted_by:
                if offer in taken:
                    taken[offer].append(pick)
                else:
                    taken[offer] = [pick]
        for offer in compiled.required:
            taken.setdefault(offer, [])
        for offer, picks in taken.items():
            if not (offer.one_is_fine and len(picks) == 1 and picks[0].bought == 1) and offer not in closed:
                findings += self._check_bounds(offer, picks, holder)

    def _not_offered(self, pick: Pick, holder: Pick) -> Finding:
        # Even an army's only force is named here, since another force might take the pick.
        option, name, taker = pick.option, _option_name(pick.option), shown_name(holder.compiled.symbol)
        source = (holder if holder.parent else pick).compiled.symbol.span
        if option.offered_by:
            offer = option.offered_by[0].offer
            source, message = offer.span, f"{taker} may not take {name}{self._because(offer.when, holder)}."
        elif option.included:
            same = [each for each in holder.children if each.option is option]
            total = sum(each.number for each in same)
            given = sum(each.number for each in same if not each.bought)
            swapped = " after its swaps" if any(each.option.swap for each in holder.children) else ""
            message = f"{taker} has {total} {name}, but comes with {given}{swapped} and may take no more."
        elif holder.parent:
            message = f"{taker} may not take {name}.{_where_else(pick, holder)}"
        else:
            offering = self._engine.ruleset.main.entries.offering(option.entry)
            holders = listed((each.name for each in offering), "or")
            where = f" It belongs under {holders}, indented or after a colon." if holders else ""
            message = f"{name} cannot stand by itself in this army.{where}"
        return Finding("not-offered", message, pick.line, source=source, pick=pick.index)

    def _check_bounds(self, compiled: CompiledOffer, picks: list[Pick], holder: Pick) -> Iterator[Finding]:
        if compiled.minimum is None and compiled.maximum is None:
            return
        offer, groups = compiled.offer, [picks]
        if offer.apart:
            required = offer.choices if offer.must else ()
            by_entry: dict[Symbol, list[Pick]] = {choice.symbol: [] for choice in required}
            for pick in picks:
                by_entry.setdefault(pick.compiled.symbol, []).append(pick)
            groups = list(by_entry.values())
        for place, group in enumerate(groups):
            for sign, bound, evaluate in (
                (Sign.AT_LEAST, offer.minimum, compiled.minimum),
                (Sign.AT_MOST, offer.maximum, compiled.maximum),
            ):
                if bound is None or evaluate is None:
                    continue
                if bound.dimension == PLAIN:
                    found = _swaps_made(group) if offer.given_up else sum([pick.bought for pick in group])
                else:
                    found = self._amount({pick: pick.number for pick in group}, bound, holder)
                allowed = evaluate(holder, holder.frame)
                if sign.holds(found, allowed):
                    continue
                if group:
                    amount = format_value(found, unit_of(bound.dimension, self._engine.ruleset))
                    has = _what_is_taken(group, amount, offer)
                else:
                    choices = offer.choices[place : place + 1] if offer.apart else offer.choices
                    names = listed(dict.fromkeys(shown_name(choice.symbol) for choice in choices), "or")
                    has = f"has no {names or 'choice that it could make'}"
                measured = f"{capitalised(name_of(holder))} {has}"
                working = self._working(bound, holder, holder.frame)
                message = compare_with_bound(measured, found, sign, allowed, bound.dimension, working)
                line = group[-1].line if sign is Sign.AT_MOST and group else holder.line
                excess = _excess(group, bound, found - allowed)
                yield Finding("offer", message, line, source=offer.span, excess=excess)

    def _amount(self, taken: Picks, bound: Quantity, holder: Pick) -> Exact:
        """What the picks come to in the dimension of the bound."""
        if bound.dimension == PLAIN:
            return sum(taken.values())
        return measures.amount(taken, bound.dimension, self._engine.ruleset.currencies, holder.frame)

    # Limits and bans

    def _check_limits_and_bans(self, army: Army, findings: list[Finding]) -> None:
        for resolved, picks in self._limits_to_check(army):
            try:
                findings += self._check_limit(resolved, picks, army)
            except EvaluationError as error:
                source = resolved.limits[0][0].span
                findings.append(
                    _evaluation_failed(f"The limit on {resolved.symbol.name}", error, army.root, source)
                )
        for ban, book in self._engine.ruleset.bans_in_army(army.root.compiled.resolved.army_book):
            try:
                findings += self._check_ban(ban, book, army)
            except EvaluationError as error:
                findings.append(_evaluation_failed(f"The ban on {ban.span.text}", error, army.root, ban.span))

    def _limits_to_check(self, army: Army) -> Iterator[tuple[ResolvedEntry, list[Pick]]]:
        """Each entry whose limit the army could break, with all its picks, from whichever book."""
        by_entry: dict[Symbol, list[Pick]] = {}
        limited: dict[ResolvedEntry, None] = {}
        books: set[Symbol | None] = {army.root.compiled.resolved.army_book}
        for compiled, picks in army.by_entry.items():
            own = [pick for pick in picks if _army_of(pick) is army] if self._engine.has_teams else picks
            symbol = compiled.symbol
            by_entry[symbol] = by_entry[symbol] + own if symbol in by_entry else own
            if own and compiled.resolved.limits:
                limited[compiled.resolved] = None
            if own and compiled.is_force:
                books.update(choice.book for offer in compiled.resolved.offers for choice in offer.choices)
        for book in self._engine.ruleset.books.values():
            for entry in book.required if book.symbol in books else ():
                limited[book.entries[entry]] = None
        for resolved in (each for each in limited if each.limits):
            picks, limit = by_entry.get(resolved.symbol, []), resolved.limits[0][0]
            if unit := resolved.limited_with:
                picks = [pick for same in by_entry.values() for pick in same if unit in pick.compiled.labels]
            if limit.when or limit.minimum:
                yield resolved, picks
            elif limit.maximum:
                # Most limits are a plain maximum that is kept, and need not be compiled.
                maximum = literal_value(limit.maximum) if limit.maximum.dimension == PLAIN else None
                if maximum is None or sum([each.total for each in picks]) > maximum:
                    yield resolved, picks

    def _check_limit(self, resolved: ResolvedEntry, picks: list[Pick], army: Army) -> Iterator[Finding]:
        root = army.root
        if resolved not in self._limits:
            self._limits[resolved] = {
                Sign.AT_LEAST: self._engine.figures(resolved.limits, lambda limit: limit.minimum, None),
                Sign.AT_MOST: self._engine.figures(resolved.limits, lambda limit: limit.maximum, None),
            }
        for sign, tiers in self._limits[resolved].items():
            limit, allowed = decide(tiers, root, root.frame, None)
            if limit is None or allowed is None:
                continue
            bound = limit.minimum if sign is Sign.AT_LEAST else limit.maximum
            assert bound
            found = self._amount({pick: pick.total for pick in picks}, bound, root)
            if not sign.holds(found, allowed):
                unit = unit_of(bound.dimension, self._engine.ruleset)
                amount = format_amount_of(found, unit, shown_name(resolved.limited_with or resolved.symbol))
                measured = f"{root.compiled.name} has {amount}"
                place = next(place for place, tier in enumerate(resolved.limits) if limit in tier)
                usual = decide(tiers[place + 1 :], root, root.frame, None)[1]
                working = self._working(bound, root, root.frame.replacing(usual))
                line = max((pick.line or 0 for pick in picks), default=0) or root.line
                message = compare_with_bound(measured, found, sign, allowed, bound.dimension, working)
                excess = _excess(picks, bound, found - allowed)
                yield Finding("limit", message, line, source=limit.span, excess=excess)

    def _check_ban(self, ban: clauses.Ban, book: Symbol | None, army: Army) -> Iterator[Finding]:
        """With a `book`, the ban covers only the army's own picks from that book."""
        root = army.root
        banned = list(selections.banned(ban.picks, self._engine.compiler)(root, root.frame))
        if book:
            banned = [one for one in banned if one.compiled.resolved.book is book and _army_of(one) is army]
        if not banned or ((when := self._engine.test(ban)) and not when(root, root.frame)):
            return
        groups = {shown_name(symbol) for symbol in ban.picks.symbols}
        for pick in banned:
            name = name_of(pick)
            like = "" if name in groups else f", like all {listed(sorted(groups))}"
            yield Finding(
                "ban", f"{name} is banned{like}{self._because(ban.when, root)}.", pick.line, source=ban.span
            )


def _option_name(option: Option) -> str:
    return shown_name(option.entry) + option.suffix


def _excess(picks: list[Pick], bound: Quantity, amount: Exact) -> Excess | None:
    return Excess(frozenset(pick.index for pick in picks), bound.dimension, amount) if picks else None


def _evaluation_failed(what: str, error: EvaluationError, pick: Pick, source: Span | None = None) -> Finding:
    code = "rulebook" if isinstance(error, UnclearStatError) else "unworkable"
    return Finding(code, f"{what} cannot be worked out: {error}.", pick.line, source=source)


def _where_else(pick: Pick, holder: Pick) -> str:
    """A hint. Often a pick that is not offered has only been written in the wrong place."""
    key, name = (pick.compiled.symbol, None), pick.option.name
    taken = (each.option for each in holder.children)
    for option in islice(chain(taken, holder.compiled.options.values()), _MAX_OPTIONS_SEARCHED):
        beside = option.compiled
        if key in beside.options and not beside.is_force:
            return f" If it is for {beside.name}, write `{beside.name} ({name})`."
    outer = holder.parent
    if outer and key in outer.compiled.options and not holder.compiled.is_force:
        if outer.parent is None or outer.compiled.is_force:
            return " If it is a unit of its own, give it a line of its own."
        return f" If it is for {outer.compiled.name}, list it beside {holder.compiled.name}."
    return ""


def _what_is_taken(picks: list[Pick], amount: str, offer: clauses.Offer) -> str:
    """What follows the holder's name when the picks break a bound of the offer: `has 3 Pistol`."""
    taken = listed(dict.fromkeys(_option_name(pick.option) for pick in picks))
    if offer.given_up:
        return f"makes {amount} swaps for {taken}"
    if len({pick.option for pick in picks}) == 1:
        return f"has {amount} {'of ' if ' ' in amount else ''}{taken}"
    return f"has {taken}, which is {amount} from one choice"


def _swaps_made(picks: list[Pick]) -> Exact:
    """The bounds of a swap count swaps, and one swap may give several picks."""
    bought: defaultdict[Option, int] = defaultdict(int)
    for pick in picks:
        bought[pick.option] += pick.bought
    return sum(-(-count // (option.swap[1].number if option.swap else 1)) for option, count in bought.items())


def _army_of(pick: Pick) -> Army:
    assert pick.parent
    return pick.parent.frame.army
