"""Resolves the operators that give picks."""

from orbat.base.spans import Span
from orbat.compiler.resolve.expressions.environment import Environment, Invalid
from orbat.compiler.syntax import tree
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing, Relation
from orbat.model.symbols import Symbol


def bare_name(span: Span, symbols: frozenset[Symbol], env: Environment) -> model.Selection:
    """In an entry's block, a name by itself counts only inside the pick: `Lance` means `Lance in this`."""
    picks = model.Named(span, symbols)
    if env.army_wide or env.holder == "army":
        return picks
    return model.Narrowed(span, Narrowing.IN, picks, model.Place(span, Anchor.THIS))


def has_implied_this(picks: model.Narrowed) -> bool:
    """Whether `bare_name` added the `in this`, which then has no text of its own."""
    return picks.by.span == picks.picks.span


def anchor(span: Span, word: Anchor, env: Environment) -> model.Selection:
    if env.holder == "army" and word is Anchor.THIS:
        return model.Place(span, Anchor.ARMY)
    if (env.holder, word) in (("army", Anchor.UNIT), ("force", Anchor.UNIT), ("army", Anchor.PARENT)):
        hint = "Put this in the block of an entry or a kind, or start the rule with `each unit in army:`."
        return env.error(span, f"There is no {word.value} here: this is about the whole {env.holder}.", hint)
    return model.Place(span, word)


def union(brackets: tree.Brackets, env: Environment) -> model.Selection:
    """`(A, B)`. If its members are only names, they become one `Named`, which is quicker to evaluate."""
    members = [env.selection(member) for member in brackets.members]
    if any(isinstance(member, Invalid) for member in members):
        return Invalid(brackets.span)
    if symbols := _symbols_of(members):
        return model.Named(brackets.span, symbols)
    bare = [each.picks for each in members if isinstance(each, model.Narrowed) and has_implied_this(each)]
    if len(bare) == len(members) and (symbols := _symbols_of(bare)):
        return bare_name(brackets.span, symbols, env)
    return model.Either(brackets.span, tuple(members))


def _symbols_of(members: list[model.Selection]) -> frozenset[Symbol] | None:
    named = [member.symbols for member in members if isinstance(member, model.Named)]
    return frozenset().union(*named) if len(named) == len(members) else None


def is_this(expression: tree.Expression) -> bool:
    """Nothing inside a pick can contain that pick, so in `Knights has this` the name covers the army."""
    return isinstance(expression, tree.Keyword) and expression.word == "this"


def narrowing(operation: tree.Operation, env: Environment) -> model.Selection:
    """`A in B`, `own A in B`, `A with B`, `A without B` and `A except B`."""
    how, (left, right) = Narrowing(operation.operator), operation.operands
    is_army_wide = how is Narrowing.IN or (how is not Narrowing.EXCEPT and is_this(right))
    if how is Narrowing.IN and isinstance(left, tree.Operation) and left.operator == "own":
        how, left = Narrowing.OWN, left.operands[0]
    picks = (env.over_army() if is_army_wide else env).selection(left)
    by = env.over_army().selection(right)
    is_one_pick = isinstance(picks, model.Place)
    if how is Narrowing.EXCEPT and is_one_pick and not isinstance(by, model.Place | Invalid):
        whole, part = left.span.text, right.span.text
        message = f"`except` leaves out whole picks, so it cannot take {part} out of `{whole}`."
        hint = (
            f"Subtract, as in `points of {whole} - points of {part} in {whole}`, "
            f"or end the rule with `unless unit is {part}`."
        )
        return env.error(operation.span, message, hint)
    return narrow(operation.span, how, picks, by)


def narrow(span: Span, how: Narrowing, picks: model.Selection, by: model.Selection) -> model.Selection:
    if isinstance(picks, Invalid) or isinstance(by, Invalid):
        return Invalid(span)
    return model.Narrowed(span, how, picks, by)


def where(operation: tree.Operation, env: Environment) -> model.Selection:
    picks = env.selection(operation.operands[0])
    test = env.at_each_pick().condition(operation.operands[1])
    return picks if isinstance(picks, Invalid) else model.Where(operation.span, picks, test)


def relative(operation: tree.Operation, env: Environment) -> model.Selection:
    """`own A`, `earlier A` and `copies of A`."""
    span, how = operation.span, operation.operator
    picks = env.over_army().selection(operation.operands[0])
    if how == "copies of":
        return picks if isinstance(picks, Invalid) else model.Related(span, Relation.COPIES, picks)
    if how == "earlier" and env.holder == "army":
        return env.error(span, "`earlier` needs a pick to be earlier than.", "Use it in an entry's block.")
    return narrow(span, Narrowing(how), picks, anchor(span, Anchor.THIS, env))
