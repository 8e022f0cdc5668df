"""Resolves the expressions that name picks."""

from attrs import evolve

from orbat.base.spans import Span
from orbat.compiler.resolve.context import Context, Faulty
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing, Relation
from orbat.model.symbols import PLAIN

NARROWING = ("in", "with", "without", "except")
RELATIVE = ("own", "earlier", "copies of")


def here(picks: model.Selection, context: Context) -> model.Selection:
    """In a block, a bare name counts inside the pick."""
    if context.wide or context.holder == "army":
        return picks
    return model.Narrowed(picks.span, Narrowing.IN, picks, model.Place(picks.span, Anchor.THIS))


def place(span: Span, word: Anchor, context: Context) -> model.Selection:
    if context.holder == "army" and word is Anchor.THIS:
        return model.Place(span, Anchor.ARMY)
    if (context.holder, word) in (("army", Anchor.UNIT), ("force", Anchor.UNIT), ("army", Anchor.PARENT)):
        hint = "Put this in the block of an entry or a kind, or start the rule with `each unit in army:`."
        return context.fault(
            span, f"There is no {word.value} here: this is about the whole {context.holder}.", hint
        )
    return model.Place(span, word)


def either(group: tree.Group, context: Context) -> model.Selection:
    members = [context.selection(member) for member in group.members]
    if any(isinstance(member, Faulty) for member in members):
        return Faulty(group.span, PLAIN)
    if (named := _merged(group.span, members)) is not None:
        return named
    bare = [each for each in members if isinstance(each, model.Narrowed) and each.by.span == each.picks.span]
    if len(bare) == len(members) and (named := _merged(group.span, [each.picks for each in bare])):
        return here(named, context)
    return model.Either(group.span, tuple(members))


def _merged(span: Span, members: list[model.Selection]) -> model.Named | None:
    named = [member for member in members if isinstance(member, model.Named)]
    if len(named) < len(members):
        return None
    return model.Named(span, frozenset().union(*(member.symbols for member in named)))


def is_this(expression: tree.Expression) -> bool:
    """Nothing inside a pick can hold that pick, so in `Knights has this` the name ranges over the army."""
    return isinstance(expression, tree.Keyword) and expression.word == "this"


def narrowed(operation: tree.Operation, context: Context) -> model.Selection:
    how, (left, right) = Narrowing(operation.operator), operation.operands
    if how is Narrowing.IN and isinstance(left, tree.Operation) and left.operator == "own":
        how, left = Narrowing.OWN, left.operands[0]
    is_wide = how in (Narrowing.IN, Narrowing.OWN) or (
        how in (Narrowing.WITH, Narrowing.WITHOUT) and is_this(right)
    )
    picks = (context.over_army() if is_wide else context).selection(left)
    by = context.over_army().selection(right)
    if (
        how is Narrowing.EXCEPT
        and isinstance(picks, model.Place)
        and not isinstance(by, model.Place | Faulty)
    ):
        whole, part = left.span.text, right.span.text
        message = f"`except` leaves out whole picks, so it cannot take {part} out of `{whole}`."
        hint = (
            f"Subtract, as in `points of {whole} - points of {part} in {whole}`, "
            f"or end the rule with `unless unit is {part}`."
        )
        return context.fault(operation.span, message, hint)
    return narrow(operation.span, how, picks, by)


def narrow(span: Span, how: Narrowing, picks: model.Selection, by: model.Selection) -> model.Selection:
    if isinstance(picks, Faulty) or isinstance(by, Faulty):
        return Faulty(span, PLAIN)
    return model.Narrowed(span, how, picks, by)


def where(operation: tree.Operation, context: Context) -> model.Selection:
    picks = context.selection(operation.operands[0])
    test = evolve(context.at_pick(), usual=None).condition(operation.operands[1])
    return picks if isinstance(picks, Faulty) else model.Where(operation.span, picks, test)


def relative(operation: tree.Operation, context: Context) -> model.Selection:
    span, how = operation.span, operation.operator
    picks = context.over_army().selection(operation.operands[0])
    if how == "copies of":
        return picks if isinstance(picks, Faulty) else model.Related(span, Relation.COPIES, picks)
    if how == "earlier" and context.holder == "army":
        return context.fault(
            span, "`earlier` needs a pick to be earlier than.", "Use it in an entry's block."
        )
    return narrow(span, Narrowing(how), picks, place(span, Anchor.THIS, context))
