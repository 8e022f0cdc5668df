"""Folds a run of modifiers into the one value that it comes to."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from attrs import evolve, frozen

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe import arithmetic
from orbat.exchange.importing.battlescribe.categories import is_remote
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_conditions import Known, holds, repeated, value_of
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import (
    Adjusted,
    Amount,
    Choice,
    Comparison,
    Test,
    all_of,
    any_of,
    choice,
    negated,
    parts_of,
    size,
    term,
    total,
)

# Each step can nest the value once more, or double its length.
_LARGEST = 40_000
_DEEPEST = 100

# New Recruit applies modifiers by type, in this order. Arithmetic that is not listed has the place 2.
_ORDER = {"set": 0, "append": 1, "prepend": 1, "floor": 3, "ceil": 3, "replace": 4}
_ORDER |= dict.fromkeys(("cumulative-add", "cumulative-multiply", "cumulative-power"), 4)

# A node of the source, with the standpoint from which its conditions are written.
Sources = Sequence[tuple[Node, Standpoint]]


@frozen
class Effect:
    """A modifier in one place. `times` gives the value for all the times that it applies."""

    modifier: Node
    test: Test
    times: Callable[[Exact], Amount] | None = None

    @property
    def applies(self) -> Test:
        times = self.times(1) if self.times else 1
        return all_of(self.test, times > 0 if isinstance(times, Exact) else Comparison(term(times), ">", "0"))


def effect(modifier: Node, at: Standpoint, known: Known | None = None, *, is_counted: bool = True) -> Effect:
    around = [modifier]
    while (parent := around[0].parent) and parent.tag == "modifierGroup":
        around.insert(0, parent)
    test = all_of(*(holds(each, at, known) for each in around))
    levels = [repeats for each in around if (repeats := each.all("repeat"))]

    def times(value: Exact) -> Amount:
        amount = total(*(repeated(each, value, at) for each in levels[-1]))
        for outer in levels[:-1]:
            amount = Adjusted("×", amount, total(*(repeated(each, 1, at) for each in outer)))
        return amount

    if is_counted:
        at.words.tally.done(modifier)
    return Effect(modifier, test, times if levels else None)


def effects(sources: Sources, field: str) -> Iterator[Effect]:
    for node, at in sources:
        for modifier in node.modifiers():
            if modifier.get("field") == field and not is_remote(modifier):
                yield effect(modifier, at)


def hidden(sources: Sources, others: Iterable[Effect] = ()) -> Test:
    test: Test = any(node.flag("hidden") for node, _ in sources)
    for place, each in enumerate((*effects(sources, "hidden"), *others)):
        if each.modifier.get("type") != "set":
            raise Unconvertible(
                each.modifier, f"a modifier of the type {each.modifier.get('type')} on hidden"
            )
        hides = each.modifier.flag("value")
        test = any_of(test, each.applies) if hides else all_of(test, negated(each.applies))
        if place > _DEEPEST:
            _check_size(test, each.modifier)
    return test


def order_of(modifier: Node) -> int:
    """A key for a stable sort. BattleScribe keeps the order of the file."""
    return _ORDER.get(modifier.get("type", ""), 2) if modifier.file.is_for_new_recruit else 2


def amount(base: Exact, changes: Iterable[Effect]) -> Amount:
    value: Amount = base
    for each in sorted(changes, key=lambda change: order_of(change.modifier)):
        value = _changed(value, each)
        _check_size(value, each.modifier)
    return value


def _changed(value: Amount, effect: Effect) -> Amount:
    if isinstance(value, Choice) and set(parts_of(value.test)) <= set(asked := parts_of(effect.test)):
        # It can only apply where the earlier one did, so it is written inside that.
        rest = all_of(*(each for each in asked if each not in parts_of(value.test)))
        return choice(value.test, _changed(value.then, evolve(effect, test=rest)), value.otherwise)
    if isinstance(value, Choice) and not set(map(negated, parts_of(value.test))).isdisjoint(
        parts_of(effect.test)
    ):
        # It can only apply where the earlier one did not.
        return choice(value.test, value.then, _changed(value.otherwise, effect))
    modifier = effect.modifier
    how, by = modifier.get("type"), value_of(modifier)
    if how in ("increment", "decrement"):
        by = by if how == "increment" else -by
        step = effect.times(by) if effect.times else by
        if isinstance(value, Exact) and isinstance(step, Exact):
            return choice(effect.test, value + step, value)
        return total(value, choice(effect.test, step, 0))
    if how == "set":
        return choice(effect.applies, by, value)
    if how in ("floor", "ceil"):
        word, pick = ("greatest of", max) if how == "floor" else ("least of", min)
        return choice(
            effect.applies, pick(value, by) if isinstance(value, Exact) else Adjusted(word, value, by), value
        )
    if how == "multiply" and not effect.times:
        if isinstance(value, Exact):
            return choice(effect.test, value * by, value)
        return Adjusted("×", value, choice(effect.test, by, 1))
    if how == "divide" and by and not effect.times:
        return Adjusted("/", value, choice(effect.test, by, 1))
    times = effect.times(1) if effect.times else 1
    if effect.applies is False:
        return value
    if (changed := arithmetic.changed(how or "", value, by, times)) is not None:
        return choice(effect.applies, changed, value)
    raise Unconvertible(modifier, f"a {'repeated ' * bool(effect.times)}modifier of the type {how}")


def _check_size(value: Amount | Test, modifier: Node) -> None:
    parts, depth = size(value)
    if parts > _LARGEST or depth > _DEEPEST:
        raise Unconvertible(modifier, "more modifiers on one value than a line can hold")
