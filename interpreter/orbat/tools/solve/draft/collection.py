"""What a player owns, typed like a roster, as a bound on what an army may hold."""

from collections import Counter

from orbat.base.text import fold
from orbat.engine.build_army import TooManyPicksError, build_army
from orbat.engine.options import Option
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.engine.plans import CompiledEntry
from orbat.tools.solve.encode.candidates import holds_units
from orbat.tools.solve.encode.game_index import Ceiling
from orbat.tools.solve.encode.linear import ZERO, Amount, one_if, total
from orbat.tools.solve.encode.restrictions import Cause
from orbat.tools.solve.encode.roster_model import Space
from orbat.tools.solve.interface import Refused
from orbat.tools.solve.search.task import Question, refuse_doubts

# Whose it is, and what. A unit is nobody's, and neither is an option that stands on a line of its own.
_Key = tuple[str, str]
_UNREADABLE = "The collection cannot be read."
_NO_FORCE = Cause("The forces of which the collection has no units")


class Collection:
    """What the roster has already counts as owned, whether the collection lists it or not."""

    def __init__(self, question: Question, text: str) -> None:
        roster = question.reader.read(text)
        refuse_doubts(_UNREADABLE, roster.findings)
        if not roster.items:
            raise Refused("The collection lists no units.")
        try:
            listed = _counted(build_army(roster.items, question.checker.engine, question.setup, []))
        except (TooManyPicksError, EvaluationError, StepLimitError) as error:
            raise Refused(_UNREADABLE, str(error)) from None
        fielded = _counted(question.outcome.army) if question.outcome.army else Counter()
        self._owned = listed.copy()
        # What is for anyone can be lent only once.
        lent: Counter[str] = Counter()
        for (whose, name), count in (fielded - listed).items():
            borrowed = min(count, listed["", name] - lent[name]) if whose else 0
            lent[name] += borrowed
            self._owned[whose, name] += count - borrowed

    def maximum(self, holder: CompiledEntry, option: Option) -> Ceiling | None:
        """Of picks, or of a sized unit's models. None if it needs no owning."""
        if not _needs_owning(option) or (option.included and not option.compiled.is_unit):
            return None
        whose, name = _key(holder, option)
        return Ceiling(self._owned["", name] + (self._owned[whose, name] if whose else 0), _cause(option))

    def lists(self, holder: CompiledEntry, option: Option) -> bool:
        return self._owned[_key(holder, option)] > 0

    def _is_empty(self, force: Option) -> bool:
        """Whether it is free, and could hold nothing but units that are not owned."""
        inner = force.compiled.options.values()
        return (
            force.compiled.is_force
            and force.prices[0] == 0
            and all(each.compiled.is_unit and not self.lists(force.compiled, each) for each in inner)
        )

    def bind(self, space: Space) -> None:
        algebra = space.algebra
        used: dict[str, dict[str, list[Amount]]] = {}
        causes: dict[str, Cause] = {}
        for slot in space.root.inside:
            assert slot.parent
            if slot.gap:
                if all(map(self._is_empty, slot.gap.beside)):
                    algebra.insist(slot.gap.costs[0], ZERO, [space.asked(_NO_FORCE)])
                counts = (
                    len(slot.gap.options) == 1
                    and not slot.option.included
                    and slot.option not in space.scope.atlas.brought_under(slot.parent.compiled)
                )
                amount = one_if(slot.there) if counts else ZERO
            else:
                counts = slot.bought is not None or slot.compiled.is_unit
                amount = algebra.times(slot.total, slot.size) if counts else ZERO
            if amount is not ZERO and _needs_owning(slot.option):
                whose, name = _key(slot.parent.compiled, slot.option)
                used.setdefault(name, {}).setdefault(whose, []).append(amount)
                causes[name] = _cause(slot.option)
        for name, by_holder in used.items():
            borrowed = (
                algebra.greatest([total(amounts) - Amount(self._owned[whose, name]), ZERO])
                if whose
                else total(amounts)
                for whose, amounts in by_holder.items()
            )
            algebra.insist(total(borrowed), Amount(self._owned["", name]), [space.asked(causes[name])])


def _needs_owning(option: Option) -> bool:
    """An item that is free, or that the rules force on its bearer, is taken for granted."""
    if option.resolved.symbol.sort != "item":
        return not option.compiled.is_force
    return option.prices[0] != 0 and not any(terms.offer.must for terms in option.offered_by)


def _key(holder: CompiledEntry, option: Option) -> _Key:
    return "" if option.compiled.is_unit or holds_units(holder) else fold(holder.name), fold(
        option.resolved.symbol.name
    )


def _cause(option: Option) -> Cause:
    return Cause(f"How many {option.resolved.symbol.name} the collection has")


def _counted(army: Pick) -> Counter[_Key]:
    counted: Counter[_Key] = Counter()
    for pick in army.inside:
        if pick.parent and (pick.bought or pick.compiled.is_unit):
            counted[_key(pick.parent.compiled, pick.option)] += pick.total * pick.size
    return counted
