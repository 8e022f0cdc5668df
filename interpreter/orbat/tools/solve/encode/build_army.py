"""Turns the decision variables into the tree of slots that rules look at, as the engine builds its picks.

What a roster names under a pick is combined with what `has`, `brings` and swaps add or take away.
"""

from collections.abc import Iterator

from attrs import define, evolve

from orbat.base import limits
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.model_counts import adds_a_model
from orbat.engine.roster_items import RosterItem
from orbat.model import clauses
from orbat.roster.writer import how_many
from orbat.tools.solve.encode import restrictions
from orbat.tools.solve.encode.decision_variables import Decision, Gap
from orbat.tools.solve.encode.game_index import has_separate_picks
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, CpLiteral, Linear, one_if, total
from orbat.tools.solve.encode.slots import Slot, SlotArmy, SlotFrame
from orbat.tools.solve.interface import ModelTooLargeError

_MAX_SLOTS = 40_000

# What a holder comes with, less what is swapped or named.
_Stock = dict[Option, Linear]


@define
class _Pending:
    """`number` of an option under one holder. `conditions` are the `when`s of its `brings` clauses."""

    option: Option
    number: Linear
    bought: Linear | None
    size: Linear
    decision: Decision | None = None
    conditions: tuple[tuple[clauses.Including, CpLiteral], ...] = ()

    @property
    def original(self) -> RosterItem | None:
        return self.decision.candidate.original if self.decision else None


def add_slots_under(holder: Slot, made: list[Slot], depth: int = 0) -> None:
    """`made` is every slot of the model so far, and the new ones are appended to it."""
    builder, game, start = holder.builder, holder.frame.game, len(made)
    game.deadline.check()
    if depth > limits.NESTING or len(made) > _MAX_SLOTS:
        raise ModelTooLargeError
    for pending in _IncludedItemsEncoder(holder).pending_slots():
        maximum = int(builder.bounds(pending.number)[1])
        if maximum > 1 and game.needs_slot_per_copy(pending.option):
            if maximum > _MAX_SLOTS:
                raise ModelTooLargeError
            builder.can_prove &= not pending.number.inexact_if
            for copy in range(1, maximum + 1):
                one = one_if(builder.at_most(Linear(copy), pending.number))
                _add_slot(holder, evolve(pending, number=one, bought=pending.bought and one), made, depth)
        elif maximum > 0 or pending.number.more_if:
            _add_slot(holder, pending, made, depth)
    for gap in holder.decision.gaps if holder.decision else ():
        present = builder.both(holder.present, gap.present)
        _attach(Slot(gap.options[0], holder, present, one_if(present), gap=gap), holder, made)
    holder.inside = made[start:]
    if holder.compiled.is_unit and not (holder.compiled.sized or holder.compiled.symbol.models):
        # A unit that is not sized counts as one model only while it has no model picks.
        own = (each for each in holder.inside if each.unit is holder and not each.gap)
        holder.models = one_if(~builder.any(each.present for each in own if each.compiled.sort == "model"))


def _add_slot(holder: Slot, pending: _Pending, made: list[Slot], depth: int) -> None:
    builder, decision = holder.builder, pending.decision
    option, compiled = pending.option, pending.option.compiled
    if (present := builder.nonzero(pending.number)) == FALSE:
        return
    if pending.number.inexact_if and pending.number.nonzero is None:
        builder.require(holder.present, [present])
    number = builder.never_negative(pending.number)
    if builder.bounds(number)[0] < 0:
        # A difference gets a variable of its own, whose bounds show that it is never below 0.
        variable = builder.new_int(0, builder.bounds(number)[1])
        builder.require_equal(variable, number)
        number = variable.inexact(number.more_if, number.less_if)
    slot = Slot(option, holder, present, number.with_nonzero(present), decision=decision)
    slot.bought = pending.bought and builder.never_negative(pending.bought)
    slot.may_be_several = builder.bounds(number)[1] > 1 or bool(number.more_if)
    slot.separate_picks = has_separate_picks(option)
    _attach(slot, holder, made)
    if compiled.is_unit:
        slot.unit = slot
        slot.size = pending.size if compiled.sized else ONE
        slot.models = Linear(compiled.symbol.models) if compiled.symbol.models else slot.size
    elif compiled.is_force:
        slot.unit, slot.forces = None, (slot, *holder.forces)
        army = SlotArmy(slot, holder.frame) if compiled.army else holder.frame.army
        slot.frame = SlotFrame(holder.encoder, army, slot)
    elif compiled.sort == "model" and adds_a_model(option, _entries_around(slot)):
        slot.models = ONE
    holder.encoder.pending_conditions += [(clause, literal, slot) for clause, literal in pending.conditions]
    if compiled.has or (decision and (decision.inner or decision.gaps)):
        add_slots_under(slot, made, depth + 1)


def _entries_around(slot: Slot) -> Iterator[CompiledEntry]:
    while slot.parent:
        slot = slot.parent
        yield slot.compiled


def _attach(slot: Slot, holder: Slot, made: list[Slot]) -> None:
    slot.unit, slot.forces, slot.frame, slot.index = holder.unit, holder.forces, holder.frame, len(made)
    slot.multiples_above = tuple(each for each in (holder, *holder.multiples_above) if each.may_be_several)
    slot.total = slot.count_in(None)
    made.append(slot)
    holder.children.append(slot)


class _IncludedItemsEncoder:
    """`included` is what the holder comes with, and `named` is what the roster names or something brings."""

    def __init__(self, holder: Slot) -> None:
        self._holder, self._builder, self._game = holder, holder.builder, holder.frame.game
        self._gaps = holder.decision.gaps if holder.decision else []

    def pending_slots(self) -> list[_Pending]:
        """What the holder comes with stands first."""
        holder, included, named = self._holder, [], []
        for clause, option in holder.compiled.has:
            applies = holder.present
            if clause.when:
                applies = self._builder.new_bool(holder.present)
                holder.encoder.pending_conditions.append((clause, applies, holder))
            number = one_if(applies) * (1 if option.resolved.sized else clause.number or 1)
            included.append(_Pending(option, number, None, Linear(clause.number or 0)))
        for decision in holder.decision.inner if holder.decision else ():
            count = self._builder.only_if(holder.present, decision.count)
            named.append(_Pending(decision.candidate.option, count, count, decision.size, decision))
        self._add_brought(included, named)
        models = holder.size
        if in_named_size := holder.compiled.symbol.models:
            models = Linear(in_named_size)
        elif not holder.compiled.sized and any(each.option.per_model for each in named):
            models = self._count_model_picks(included, named)
        return self._combine(included, [self._for_each_model(each, models) for each in named], models)

    def _add_brought(self, included: list[_Pending], named: list[_Pending]) -> None:
        """Adds to `named` whatever is brought and is not named already."""
        builder, holder = self._builder, self._holder
        bringers = [each for each in included if each.option.resolved.brings]
        bringers += [each for each in named if each.option.resolved.brings and not each.option.included]
        if not bringers:
            return
        unclaimed: dict[Option, Linear] = {}
        for each in named:
            unclaimed[each.option] = unclaimed.get(each.option, ZERO) + each.number
        for bringer in bringers:
            for clause in bringer.option.resolved.brings:
                option, applies = self._game.brought(holder.compiled, bringer.option, clause.entry), TRUE
                if clause.when:
                    applies = builder.new_bool(holder.present)
                    bringer.conditions += ((clause, applies),)
                each_time = 1 if option.resolved.sized or option.per_model else clause.number or 1
                needed = builder.only_if(applies, bringer.number) * each_time
                available = unclaimed.get(option, ZERO) + self._taken_by_gaps(option, needed)
                missing = needed if available is ZERO else builder.maximum([needed - available, ZERO])
                unclaimed[option] = available - needed + missing
                if option.per_model:
                    missing = one_if(builder.nonzero(missing))
                named.append(_Pending(option, missing, missing, Linear(clause.number or 1)))
                if option.resolved.brings and len(bringers) < limits.NESTING:
                    bringers.append(named[-1])
                elif option.resolved.brings:
                    builder.can_prove = False

    def _taken_by_gaps(self, option: Option, maximum: Linear) -> Linear:
        """How many of what is included or brought the gaps take over, by naming it or swapping it away."""
        builder = self._builder
        gaps = [gap.present for gap in self._gaps if any(_uses_up(each, option) for each in gap.with_brought)]
        if not gaps:
            return ZERO
        taken = builder.new_count(builder.any(gaps), 0, int(builder.bounds(maximum)[1]))
        builder.require_at_most(taken, maximum)
        return taken.inexact(maximum.more_if)

    def _count_model_picks(self, included: list[_Pending], named: list[_Pending]) -> Linear:
        named = [each for each in named if not each.option.per_model]
        others = self._combine(included, named, ONE, trial=True)
        picks = total(each.number for each in others if each.option.compiled.sort == "model")
        picks = picks.inexact(gap.present for gap in self._gaps if _may_change_models(gap))
        return self._builder.maximum([picks, ONE])

    def _for_each_model(self, pending: _Pending, models: Linear) -> _Pending:
        builder, option, decision, number = self._builder, pending.option, pending.decision, pending.number
        if option.per_model and not option.resolved.sized:
            present = builder.nonzero(number)
            number = builder.times(number, models)
            if option.included and pending.original and pending.original.number:
                # What the unit comes with anyway may be named for just some of its models.
                as_typed = Linear(how_many(pending.original))
                number = builder.if_else(builder.new_bool(present), as_typed, number)
            number = number.with_nonzero(present)
        if decision and option.per_model:
            # Several slots may share the decision, and any of them that is present gives its number.
            decision.number = builder.maximum([decision.number or number, number])
        return evolve(pending, number=number)

    def _combine(
        self, included: list[_Pending], named: list[_Pending], models: Linear, trial: bool = False
    ) -> list[_Pending]:
        """A trial checks no swap."""
        stock: _Stock = {}
        for each in included:
            number = self._builder.times(each.number, self._holder.size)
            stock[each.option] = stock.get(each.option, ZERO) + number
        self._swap(stock, named, trial)
        by_option = {each.option: each for each in included}
        result: list[_Pending] = []
        for pending in named:
            if pending.option in stock:
                size = by_option[pending.option].size
                result += self._take_from_stock(pending, stock, size, models, result)
            else:
                result.append(pending)
        unnamed = []
        for option, left in stock.items():
            number = left - self._taken_by_gaps(option, left)
            size = Linear(by_option[option].size.constant or 1)
            unnamed.append(evolve(by_option[option], number=number, size=size))
        return unnamed + result

    def _swap(self, stock: _Stock, named: list[_Pending], trial: bool) -> None:
        builder, compiled, before = self._builder, self._holder.compiled, dict(stock)
        for option in dict.fromkeys(each.option for each in named if each.option.swap):
            assert option.swap
            offer, choice = option.swap
            assert offer.given_up
            given_up = compiled.options[offer.given_up.symbol, None]
            count = total(each.number for each in named if each.option is option)
            count = builder.maximum([count - before.get(option, ZERO), ZERO])
            swaps = builder.ceiling(count, Linear(choice.number))
            left = stock.get(given_up, ZERO) - swaps * offer.given_up.number
            stock[given_up] = builder.maximum([left, ZERO])
            if not trial:
                enforced = builder.enforced(restrictions.of_offer(offer, compiled.name))
                builder.require_at_most(ZERO, left, [enforced])
                no_gaps = (~gap.present for gap in self._gaps if option in gap.with_brought)
                builder.require_at_most(swaps * choice.number, count, [enforced, *no_gaps])

    def _take_from_stock(
        self, pending: _Pending, stock: _Stock, size: Linear, models: Linear, before: list[_Pending]
    ) -> list[_Pending]:
        """Splits what the roster names into the part that the holder comes with and the part that it buys."""
        builder, option, left = self._builder, pending.option, stock[pending.option]
        fitting = pending.number
        if option.resolved.sized:
            fitting = builder.only_if(builder.equal(pending.size, size), fitting)
        free = builder.minimum([left, fitting])
        paid = builder.maximum([pending.number - left, pending.number - fitting, ZERO])
        if (unnumbered := self._is_unnumbered(pending)) != FALSE:
            earlier = (each for each in before if each.option is option and each.bought is None)
            repeats = [builder.nonzero(each.number) for each in earlier]
            if repeats and not self._game.is_leaf(option.compiled):
                # The engine merges the options of such repeats, so in the strict model each has a number.
                builder.can_prove &= not pending.original
                builder.require(builder.relaxed, [unnumbered, builder.any(repeats)])
            covered = builder.both(unnumbered, builder.any([builder.nonzero(left), *repeats]))
            free, paid = builder.if_else(covered, left, free), builder.only_if(~covered, paid)
        stock[option] = left - free
        bought = builder.ceiling(paid, models) if option.per_model and option.offered_by else paid
        return [evolve(pending, number=free, bought=None), evolve(pending, number=paid, bought=bought)]

    def _is_unnumbered(self, pending: _Pending) -> CpLiteral:
        """An item that is named with no number means all of it that the holder comes with."""
        item = pending.original
        if pending.option.resolved.symbol.sort != "item" or (item and (item.number or item.copies > 1)):
            return FALSE
        return self._builder.equal(pending.bought or ZERO, ONE)


def _uses_up(option: Option, included: Option) -> bool:
    given_up = option.swap and option.swap[0].given_up
    return option is included or bool(given_up and given_up.symbol is included.resolved.symbol)


def _may_change_models(gap: Gap) -> bool:
    return any(option.compiled.sort == "model" or option.swap for option in gap.with_brought)
