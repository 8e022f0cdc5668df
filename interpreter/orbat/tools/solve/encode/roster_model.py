"""Puts together one CP-SAT model of the legal rosters that a tree of candidates allows.

It has a constraint for all that `orbat.check` asks of an army: its rules, offers, limits and bans.
"""

from contextlib import suppress
from operator import attrgetter

from orbat.engine.entries import CompiledOffer, Option
from orbat.engine.picks import TICKS
from orbat.model import clauses
from orbat.model.expressions import Logic
from orbat.model.operators import Connective
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import PLAIN, Symbol, Value
from orbat.tools.solve.encode import categories, expressions, measures, pricing, restrictions
from orbat.tools.solve.encode.build_army import add_slots_under
from orbat.tools.solve.encode.decision_variables import Decisions
from orbat.tools.solve.encode.linear import FALSE, TRUE, ZERO, CpLiteral, Linear, one_if, total
from orbat.tools.solve.encode.model_builder import ModelBuilder
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.encode.slots import Encoder, Slot
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import ModelTooLargeError


class RosterModel(Encoder):
    """A model of the task's candidates as they are now. The solver chooses what the header leaves free.

    With `keep`, the roster may only grow. `switchable` is for explaining why there is no army.
    """

    def __init__(self, task: SolveTask, keep: bool = False, switchable: bool = False) -> None:
        super().__init__(task, ModelBuilder(switchable), expressions.encode)
        self.keeps_roster = keep
        for setting in self.game.ruleset.settings:
            if setting.symbol in task.settings:
                self.settings[setting.symbol] = self.value(task.settings[setting.symbol])
            else:
                self.settings[setting.symbol] = self._any_value(setting.default, setting.choices)
        for currency in task.free_currencies:
            self.free_limits[currency] = self.builder.new_bool(), self._any_value(0, ()) * TICKS

        self.decisions = Decisions(self.builder, task.candidates, keep)
        self.root.decision = self.decisions.root
        add_slots_under(self.root, [])
        self.advice_followed = _require_legal(self, with_advice=keep and not switchable)
        self.spent = pricing.cost_of_one(self.root, 0)
        for slot in self.root.inside:
            if slot.bought is not None and None in slot.option.prices:
                pricing.require_no_division_by_zero(slot)
        if not (task.roster.header and self.root.compiled.has):
            # A roster must name something, unless it has a header and the army is a fixed list.
            army = self.decisions.root
            present = [each.present for each in army.inner] + [gap.present for gap in army.gaps]
            self.builder.require_any(present)

    def _any_value(self, default: Value, choices: tuple[str, ...]) -> Linear:
        builder = self.builder
        if isinstance(default, bool):
            return one_if(builder.new_bool())
        if isinstance(default, str):
            codes = [self.value(choice).constant for choice in choices]
            return builder.new_int(min(codes), max(codes))
        return builder.new_int(0, 10_000 + max(default, 0) // 1).inexact([builder.relaxed], [builder.relaxed])


def _require_legal(encoder: Encoder, with_advice: bool) -> list[CpLiteral]:
    """`with_advice`, it returns a literal for each piece of advice, which holds only if that is followed."""
    builder, root = encoder.builder, encoder.root
    followed: dict[clauses.Rule, CpLiteral] = {}
    for clause, literal, slot in encoder.pending_conditions:
        builder.require_same(literal, slot.holds(clause), slot.present)
    for slot in (root, *(each for each in root.inside if not each.gap)):
        encoder.game.deadline.check()
        for rule, *_ in slot.compiled.rules:
            if not rule.advice:
                _require_rule(rule, slot, builder.enforced(restrictions.of_rule(rule)))
            elif with_advice:
                if rule not in followed:
                    followed[rule] = builder.new_bool()
                _require_rule(rule, slot, followed[rule])
        if encoder.game.ruleset.variants and slot is not root:
            _require_hidden_house_rules(slot)
        if slot.children or slot.compiled.required:
            _require_offers(slot)
        if slot is root or slot.compiled.army:
            _require_spending(slot)
            _require_limits(slot)
            _require_bans(slot)
    _require_no_doubt(root)
    return list(followed.values())


def _require_hidden_house_rules(slot: Slot) -> None:
    """Rules and prices. A limit is required with the others, and the rest is left to the interpreter."""
    resolved = slot.compiled.resolved
    if other := resolved.without_exceptions:
        changes = {each.clause.span: each.clause for each in resolved.hidden}
        for rule in (rule for rule in other.rules if rule.span in changes):
            _require_rule(rule, slot, slot.builder.enforced(restrictions.of_house_rule(changes[rule.span])))
    if slot.bought is not None:
        pricing.require_settled_price(slot)


def _require_no_doubt(root: Slot) -> None:
    for doubt in root.frame.game.ruleset.doubts:
        given = [root.builder.enforced(restrictions.of_doubt(doubt))]
        if doubt.missing_limit:
            given.append(~pricing.agreed_limit(root.frame.army, doubt.missing_limit)[0])
        with suppress(ModelTooLargeError):
            expressions.require(
                Logic(doubt.test.span, Connective.NOT, (doubt.test,)), root, root.frame, given, set()
            )


def _require_rule(rule: clauses.Rule, slot: Slot, enforced: CpLiteral) -> None:
    # A rule whose numbers are too large for the solver is left to the interpreter.
    with suppress(ModelTooLargeError):
        expressions.require(rule.test, slot, slot.frame, [enforced, slot.present, slot.holds(rule)], set())


def _require_spending(army: Slot) -> None:
    for currency, name in enumerate(army.frame.game.currencies):
        has_limit, limit = pricing.agreed_limit(army.frame.army, name)
        if has_limit != FALSE:
            given = [army.builder.enforced(restrictions.of_spending(name)), has_limit, army.present]
            army.builder.require_at_most(pricing.cost_of_one(army, currency), limit, given)


def _require_offers(holder: Slot) -> None:
    builder, compiled = holder.builder, holder.compiled
    is_open = {each: holder.holds(each.offer) for each in compiled.offers}
    taken: dict[CompiledOffer, list[Slot]] = {each: [] for each in compiled.required}
    for slot in holder.children:
        if slot.gap:
            counters = (each for option in slot.gap.with_brought for each in option.counted_by)
            for counter in dict.fromkeys(counters):
                taken.setdefault(counter, []).append(slot)
        elif slot.bought is not None:
            ways = [is_open.get(each, TRUE) for each in slot.option.offered_by]
            if TRUE not in ways:
                builder.require_any([~builder.enforced(_not_offered(slot, holder)), ~slot.present, *ways])
            for counter in slot.option.counted_by:
                taken.setdefault(counter, []).append(slot)
    for counter, slots in taken.items():
        offer, applies = counter.offer, is_open.get(counter, TRUE)
        if (offer.minimum or offer.maximum) and applies != FALSE:
            given = [builder.enforced(restrictions.of_offer(offer, compiled.name)), holder.present, applies]
            for group in _counted_together(offer, slots):
                with suppress(ModelTooLargeError):
                    _require_bounds(offer, group, holder, given)


def _not_offered(slot: Slot, holder: Slot) -> Restriction:
    option, holder_name = slot.option, holder.compiled.name if holder.parent else "The army"
    if option.offered_by:
        return restrictions.of_offer(option.offered_by[0].offer, holder.compiled.name)
    if option.included:
        return Restriction(f"{holder_name} may have no more {option.name} than it comes with")
    if holder.parent:
        return Restriction(f"{holder_name} may not take {option.name}")
    return Restriction(f"{option.name} cannot stand by itself in this army")


def _counted_together(offer: clauses.Offer, slots: list[Slot]) -> list[list[Slot]]:
    """An offer's bounds apply either to all that is taken from it, or to each entry apart."""
    if not offer.apart:
        return [slots]
    groups: dict[Symbol, list[Slot]] = {choice.symbol: [] for choice in offer.choices} if offer.must else {}
    for slot in slots:
        if not slot.gap:
            groups.setdefault(slot.compiled.symbol, []).append(slot)
    for slot in slots:
        for entry in {option.resolved.symbol for option in slot.gap.with_brought} if slot.gap else ():
            groups.get(entry, []).append(slot)
    return list(groups.values())


def _require_bounds(offer: clauses.Offer, group: list[Slot], holder: Slot, given: list[CpLiteral]) -> None:
    builder = holder.builder
    for bound in filter(None, (offer.minimum, offer.maximum)):
        allowed = holder.frame.number(bound, holder)
        if bound.dimension != PLAIN:
            picks = {each: each.unknown_count if each.gap else each.number for each in group}
            taken = measures.amount(picks, bound.dimension, holder.frame)
        elif offer.given_up:
            taken = _count_swaps(group, holder)
        else:
            taken = total(each.bought or each.unknown_count for each in group)
        # Under `may take`, taking nothing is allowed even where it is outside the bounds.
        excludes_zero = bound is offer.minimum or builder.bounds(allowed)[0] < 0 or allowed.less_if
        applies = TRUE
        if excludes_zero and not offer.must:
            applies = builder.any(each.present for each in group if not each.gap)
        if bound is offer.minimum:
            builder.require_at_most(allowed, taken, [*given, applies])
        if bound is offer.maximum:
            builder.require_at_most(taken, allowed, [*given, applies])


def _count_swaps(group: list[Slot], holder: Slot) -> Linear:
    bought: dict[Option, Linear] = {}
    for each in group:
        if each.bought is not None:
            bought[each.option] = bought.get(each.option, ZERO) + each.bought
    per_swap = {option: Linear(option.swap[1].number if option.swap else 1) for option in bought}
    swaps = (holder.builder.ceiling(count, per_swap[option]) for option, count in bought.items())
    return total(swaps).inexact(each.present for each in group if each.gap)


def _belongs_to(army: Slot, slot: Slot) -> bool:
    """Whether the slot is in this army, and not in another army inside it."""
    return slot.parent is not None and slot.parent.frame.army is army.frame.army


def _limited_entries(army: Slot) -> dict[ResolvedEntry, list[CpLiteral]]:
    """Each entry's limit applies if any of its literals holds: it is present, or its book is in use."""
    entries: dict[ResolvedEntry, list[CpLiteral]] = {}
    books: dict[Symbol, list[CpLiteral]] = {army.compiled.resolved.army_book: [TRUE]}
    for slot in army.inside:
        if not slot.gap and _belongs_to(army, slot):
            if slot.compiled.resolved.limits:
                entries.setdefault(slot.compiled.resolved, []).append(slot.present)
            offers = slot.compiled.resolved.offers if slot.compiled.is_force else ()
            for book in dict.fromkeys(each.book for offer in offers for each in offer.choices if each.book):
                books.setdefault(book, []).append(slot.present)
    for symbol, in_use in books.items():
        rulebook = army.frame.game.ruleset.books[symbol]
        for entry in rulebook.required:
            entries.setdefault(rulebook.entries[entry], []).extend(in_use)
    for resolved, reasons in list(entries.items()):
        if other := resolved.without_exceptions:
            entries[other] = reasons
    return entries


def _require_limits(army: Slot) -> None:
    builder, has_one_book = army.builder, len(army.frame.game.ruleset.books) == 1
    for resolved, reasons in _limited_entries(army).items():
        counted = resolved.limited_with or resolved.symbol
        picks = {
            each: each.unknown_count if each.gap else each.total
            for each in army.encoder.labelled(frozenset([counted]), army)
            if _belongs_to(army, each) and (each.gap or counted in each.compiled.labels)
        }
        for side in ("minimum", "maximum"):
            bound_of = attrgetter(side)
            bounds = (bound_of(limit) for tier in resolved.limits for limit in tier)
            dimensions = {bound.dimension for bound in bounds if bound}
            # Limits on one entry that count in different units are left to the interpreter.
            if len(dimensions) != 1:
                continue
            has_bound, allowed = pricing.winning_value(resolved.limits, bound_of, army)
            taken = measures.amount(picks, dimensions.pop(), army.frame)
            allows_zero = side == "maximum" and builder.bounds(allowed)[0] >= 0 and not allowed.less_if
            given = [builder.enforced(restrictions.of_limit(resolved)), army.present, has_bound]
            if not (allows_zero and has_one_book):
                given.append(builder.any(reasons))
            small, large = (allowed, taken) if side == "minimum" else (taken, allowed)
            builder.require_at_most(small, large, given)


def _require_bans(army: Slot) -> None:
    builder = army.builder
    for ban, only_book in army.frame.game.ruleset.bans_in_army(army.compiled.resolved.army_book):
        given = [builder.enforced(restrictions.of_ban(ban)), army.present, army.holds(ban)]
        banned = [
            (slot, builder.nonzero(number)) for slot, number in army.frame.select(ban.picks, army).items()
        ]
        if named := army.encoder.split_categories(ban.picks.symbols)[0]:
            picks = (slot for slot in army.inside if not slot.gap)
            banned += [
                (slot, builder.both(slot.present, categories.is_member(slot, named))) for slot in picks
            ]
        for slot, is_taken in banned:
            is_from_book = slot.compiled.resolved.book is only_book and _belongs_to(army, slot)
            if (only_book is None or is_from_book) and not slot.gap:
                builder.require(~is_taken, given)
