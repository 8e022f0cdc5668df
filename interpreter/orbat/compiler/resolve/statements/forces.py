"""Resolves what is counted in each force by itself: `unlocks` lines, and `rule … in each force`."""

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.expressions.namesakes import counted_once
from orbat.compiler.resolve.expressions.selections import narrow
from orbat.compiler.resolve.statements.say_lines import say_and_source
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Connective, Narrowing
from orbat.model.symbols import any_of


def every_force(span: Span) -> model.Selection:
    """The main force and all others."""
    return model.Either(span, (model.Place(span, Anchor.FORCE), _any(span, "force")))


def _forces_in_use(span: Span) -> model.Selection:
    """An army whose units are all in forces has no main force."""
    main, forces = model.Place(span, Anchor.FORCE), _any(span, "force")
    has_units = model.Exists(span, narrow(span, Narrowing.IN, _any(span, "unit"), _own_force(span)))
    is_alone = model.Logic(span, Connective.NOT, (model.Exists(span, forces),))
    in_use = model.Where(span, main, model.Logic(span, Connective.OR, (has_units, is_alone)))
    return model.Either(span, (in_use, forces))


def in_each_force(test: tree.Expression, env: Environment) -> model.Condition:
    span, condition = test.span, evolve(env, holder="force").condition(test)
    return model.EachForce(span, None, _forces_in_use(span), _with_own_force(condition))


def resolve_unlock(line: tree.Unlock, env: Environment) -> clauses.Unlock:
    env = evolve(env, holder="force")
    keys = env.over_army().selection(line.keys)
    words = Span(line.span.source, line.keys.span.end, line.span.end).text.removeprefix("unlocks").strip()
    grant = _with_own_force(_grant(line, keys, env)) if line.slots else None
    return clauses.Unlock(line.span, line.keys.span.text, words, grant, line.changes)


def _grant(line: tree.Unlock, keys: model.Selection, env: Environment) -> model.Grant:
    when = None
    if guard := line.guard:
        test = env.condition(guard.test)
        when = model.Logic(guard.span, Connective.NOT, (test,)) if guard.unless else test

    def whole(number: tree.Number) -> int:
        if not isinstance(number.value, int):
            env.error(number.span, "This must be a whole number.")
        return int(number.value)

    def takers(slots: tree.Slots) -> model.Selection:
        written = slots.alternatives[0].span.to(slots.alternatives[-1].span)
        return counted_once(_in_this(env.over_army().selection(tree.Brackets(written, slots.alternatives))))

    givers = keys if isinstance(keys, model.Place) else counted_once(_in_this(keys))
    picks = tuple(map(takers, line.slots))
    room = tuple(whole(slots.number) if slots.number else 1 for slots in line.slots)
    total = whole(line.different) if line.different else None
    return model.Grant(line.span, keys, givers, when, picks, room, total, *say_and_source(line, env))


def _with_own_force(expression: model.E) -> model.E:
    """`force` then means what is being judged, except in a `define` of imported data."""

    def replacement(node: model.Expression) -> model.Expression | None:
        is_force = isinstance(node, model.Place) and node.word is Anchor.FORCE
        return _own_force(node.span) if is_force and not node.span.source.imported else None

    return model.substituted(expression, replacement)


def _in_this(picks: model.Selection) -> model.Selection:
    return narrow(picks.span, Narrowing.IN, picks, model.Place(picks.span, Anchor.THIS))


def _any(span: Span, sort: str) -> model.Selection:
    return model.Named(span, frozenset([any_of(sort)]))


def _own_force(span: Span) -> model.Selection:
    return model.OwnForce(span, Anchor.FORCE)
