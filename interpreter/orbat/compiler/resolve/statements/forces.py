"""Resolves what is counted in each force by itself: `unlocks` lines, and `rule … in each force`."""

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.expressions.selections import narrow
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective, Metric, Narrowing, Operator
from orbat.model.symbols import PLAIN, any_of


def every_force(span: Span) -> model.Selection:
    """The main force and all others. An army whose units are all in forces has no main force."""
    main, forces = model.Place(span, Anchor.FORCE), _any(span, "force")
    has_units = model.Exists(span, narrow(span, Narrowing.IN, _any(span, "unit"), _this(span)))
    is_alone = model.Logic(span, Connective.NOT, (model.Exists(span, forces),))
    in_use = model.Where(span, main, model.Logic(span, Connective.OR, (has_units, is_alone)))
    return model.Either(span, (in_use, forces))


def in_each_force(test: tree.Expression, env: Environment) -> model.Condition:
    span = test.span
    return model.EachForce(span, None, every_force(span), evolve(env, holder="force").condition(test))


def resolve_unlock(line: tree.Unlock, env: Environment) -> clauses.Unlock:
    env = evolve(env, holder="force")
    keys = env.over_army().selection(line.keys)
    words = Span(line.span.source, line.keys.span.end, line.span.end).text.removeprefix("unlocks").strip()
    grant = _grant(line, keys, env) if line.slots else None
    return clauses.Unlock(line.span, line.keys.span.text, words, grant, line.changes)


def _grant(line: tree.Unlock, keys: model.Selection, env: Environment) -> model.Grant:
    span = line.keys.span
    counted = keys if isinstance(keys, model.Place) else _in_this_force(keys)
    count: model.Quantity = model.Measure(span, PLAIN, Metric.COUNT, counted)
    if guard := line.guard:
        branches = (count, model.Literal(span, PLAIN, 0))
        count = model.If(span, PLAIN, env.condition(guard.test), *branches[:: -1 if guard.unless else 1])

    def for_each_key(number: tree.Number | None) -> model.Quantity:
        if number is None:
            return count
        if not isinstance(number.value, int):
            env.error(number.span, "This must be a whole number.")
        factor = model.Literal(number.span, PLAIN, number.value)
        return model.Arithmetic(number.span, PLAIN, Operator.MULTIPLY, (factor, count))

    def takers(slots: tree.Slots) -> model.Selection:
        written = slots.alternatives[0].span.to(slots.alternatives[-1].span)
        return _in_this_force(env.over_army().selection(tree.Brackets(written, slots.alternatives)))

    room = tuple(for_each_key(slots.number) for slots in line.slots)
    total = for_each_key(line.different) if line.different else None
    return model.Grant(line.span, keys, tuple(map(takers, line.slots)), room, total)


def _in_this_force(picks: model.Selection) -> model.Selection:
    """Leaves out what is in a force inside this one, which has slots of its own."""
    span = picks.span
    inner_forces = narrow(span, Narrowing.IN, _any(span, "force"), _this(span))
    inside, deeper = (narrow(span, Narrowing.IN, picks, holder) for holder in (_this(span), inner_forces))
    return narrow(span, Narrowing.EXCEPT, inside, deeper)


def _any(span: Span, sort: str) -> model.Selection:
    return model.Named(span, frozenset([any_of(sort)]))


def _this(span: Span) -> model.Selection:
    return model.Place(span, Anchor.THIS)
