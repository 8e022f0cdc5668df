"""What a player owns, typed like a roster, as a bound on what an army may hold."""

from collections import Counter

from orbat.base.text import fold
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.entries import CompiledEntry, Option
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.tools.solve.encode.game_index import UpperBound, holds_units
from orbat.tools.solve.encode.linear import ZERO, Linear, one_if, total
from orbat.tools.solve.encode.restrictions import Restriction
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask, refuse_undecided
from orbat.tools.solve.interface import RefusedInputError

# The folded names of a holder and of what it has. The holder is `_ANYONE` for a unit, and for an option
# on a line of its own, which any unit may borrow.
_Key = tuple[str, str]
_ANYONE = ""
_UNREADABLE = "The collection cannot be read."
_EMPTY_FORCES = Restriction("the forces of which the collection has no units")


class OwnedCollection:
    """What the roster has already counts as owned, whether the collection lists it or not."""

    def __init__(self, task: SolveTask, text: str) -> None:
        roster = task.checker.reader.read(text)
        refuse_undecided(_UNREADABLE, roster.findings)
        if not roster.items:
            raise RefusedInputError("The collection lists no units.")
        try:
            listed = _count(build_army(roster.items, task.checker.engine, task.setup, []))
        except (TooManyPicksError, EvaluationError, StepLimitError) as error:
            raise RefusedInputError(_UNREADABLE, str(error)) from None
        in_roster = _count(task.outcome.army) if task.outcome.army else Counter()
        self._owned = listed.copy()
        # A spare option can be borrowed only once.
        lent: Counter[str] = Counter()
        for (holder, name), count in (in_roster - listed).items():
            borrowed = min(count, listed[_ANYONE, name] - lent[name]) if holder else 0
            lent[name] += borrowed
            self._owned[holder, name] += count - borrowed

    def maximum(self, holder: CompiledEntry, option: Option) -> UpperBound | None:
        """How many picks there may be, or how many models of a sized unit. None if it need not be owned."""
        if not _must_be_owned(option) or (option.included and not option.compiled.is_unit):
            return None
        owner, name = _key(holder, option)
        return UpperBound(sum(self._owned[each, name] for each in {owner, _ANYONE}), _restriction(option))

    def lists(self, holder: CompiledEntry, option: Option) -> bool:
        return self._owned[_key(holder, option)] > 0

    def _is_empty_force(self, option: Option) -> bool:
        """Whether it is a free force that could hold nothing but units that are not owned."""
        force = option.compiled
        if not force.is_force or option.prices[0] != 0:
            return False
        return all(each.compiled.is_unit and not self.lists(force, each) for each in force.options.values())

    def constrain(self, model: RosterModel) -> None:
        builder = model.builder
        used: dict[str, dict[str, list[Linear]]] = {}
        restrictions: dict[str, Restriction] = {}
        for slot in model.root.inside:
            assert slot.parent
            amount = ZERO
            if slot.gap:
                if all(map(self._is_empty_force, slot.gap.with_brought)):
                    builder.require_at_most(slot.gap.costs[0], ZERO, [builder.enforced(_EMPTY_FORCES)])
                is_brought = slot.option in model.game.brought_under(slot.parent.compiled)
                if len(slot.gap.options) == 1 and not (slot.option.included or is_brought):
                    amount = one_if(slot.present)
            elif slot.bought is not None or slot.compiled.is_unit:
                amount = builder.times(slot.total, slot.size)
            if amount is not ZERO and _must_be_owned(slot.option):
                holder, name = _key(slot.parent.compiled, slot.option)
                used.setdefault(name, {}).setdefault(holder, []).append(amount)
                restrictions[name] = _restriction(slot.option)
        for name, by_holder in used.items():
            borrowed = ZERO
            for holder, amounts in by_holder.items():
                own = Linear(self._owned[holder, name])
                borrowed += builder.maximum([total(amounts) - own, ZERO]) if holder else total(amounts)
            spare = Linear(self._owned[_ANYONE, name])
            builder.require_at_most(borrowed, spare, [builder.enforced(restrictions[name])])


def _must_be_owned(option: Option) -> bool:
    """An item that is free, or that the rules force on its holder, is taken for granted."""
    if option.resolved.symbol.sort != "item":
        return not option.compiled.is_force
    return option.prices[0] != 0 and not any(each.offer.must for each in option.offered_by)


def _key(holder: CompiledEntry, option: Option) -> _Key:
    owner = _ANYONE if option.compiled.is_unit or holds_units(holder) else fold(holder.name)
    return owner, fold(option.resolved.symbol.name)


def _restriction(option: Option) -> Restriction:
    return Restriction(f"how many {option.resolved.symbol.name} the collection has")


def _count(army: Pick) -> Counter[_Key]:
    counts: Counter[_Key] = Counter()
    for pick in army.inside:
        if pick.parent and (pick.bought or pick.compiled.is_unit):
            counts[_key(pick.parent.compiled, pick.option)] += pick.total * pick.size
    return counts
