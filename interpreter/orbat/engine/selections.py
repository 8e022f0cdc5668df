"""Compiles selections. A result may be cached, so a caller must not change it."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import assert_never

from orbat.engine import forces, pricing
from orbat.engine.closures import Compiler
from orbat.engine.picks import ConditionFn, EvaluationError, Frame, Pick, Picks, SelectionFn
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing, Relation
from orbat.model.symbols import Sort, Symbol

_IN_ROSTER_ORDER = attrgetter("index")
# Evaluating a block at a pick takes about as long as looking at this many picks.
BLOCK_STEPS = 4


def plain_labels(node: model.Selection, compiler: Compiler) -> frozenset[Symbol] | None:
    """The named symbols, if a pick's entry and fixed kinds are enough to tell whether it matches."""
    if isinstance(node, model.Named) and node.symbols.isdisjoint(compiler.ruleset.conditional_kinds):
        return None if any(symbol.sort == "category" for symbol in node.symbols) else node.symbols
    return None


def locator(node: model.Place) -> Callable[[Pick, Frame], Pick]:
    word = node.word
    match word:
        case Symbol():
            return lambda pick, frame: frame.bound[word]
        case Anchor.THIS:
            return lambda pick, frame: pick
        case Anchor.PARENT:
            return _parent
        case Anchor.UNIT:
            return _unit
        case Anchor.FORCE if isinstance(node, model.OwnForce):
            return forces.own_force
        case Anchor.FORCE:
            return lambda pick, frame: pick.force or frame.army.home
        case Anchor.ARMY:
            return lambda pick, frame: frame.army.root
        case _:
            assert_never(word)


def _parent(pick: Pick, frame: Frame) -> Pick:
    if pick.parent is None:
        raise EvaluationError("the army has no parent")
    return pick.parent


def _unit(pick: Pick, frame: Frame) -> Pick:
    if pick.unit is None:
        raise EvaluationError(f"{pick.compiled.name} is not in a unit")
    return pick.unit


def place(node: model.Place, compiler: Compiler) -> SelectionFn:
    locate = locator(node)
    return lambda pick, frame: {locate(pick, frame): 1}


def named(node: model.Named, compiler: Compiler) -> SelectionFn:
    symbols = node.symbols
    categories = frozenset(symbol for symbol in symbols if symbol.sort == "category")
    labels = symbols - categories
    conditional = labels & compiler.ruleset.conditional_kinds

    def run(pick: Pick, frame: Frame) -> Picks:
        found: list[Pick] = []
        by_entry = frame.army.by_entry
        for compiled, picks in by_entry.items():
            if not labels.isdisjoint(compiled.labels):
                found += picks
            elif conditional and compiled.conditional_kinds:
                found += [each for each in picks if _has_conditional_kind(each, conditional)]
        if categories:
            found += charged(categories, frame)
            found += also_counted(categories, frame)
        frame.state.spend(len(by_entry) + len(found))
        found.sort(key=_IN_ROSTER_ORDER)
        return {each: each.total for each in found}

    return run


def recogniser(node: model.Selection, compiler: Compiler) -> ConditionFn | None:
    """A test of whether one pick is among those named.

    It looks at no other pick, because their conditional kinds may depend on the answer.
    """
    if not isinstance(node, model.Named):
        return None
    categories = frozenset(symbol for symbol in node.symbols if symbol.sort == "category")
    labels = node.symbols - categories

    def is_one(pick: Pick, frame: Frame) -> bool:
        compiled, view = pick.compiled, frame.view
        if not labels.isdisjoint(compiled.labels) or (
            compiled.conditional_kinds and _has_conditional_kind(pick, labels)
        ):
            return True
        return (
            bool(categories)
            and 0 < pick.index - view.index <= len(view.inside)
            and (_begins_charge(pick, categories, frame) or _also_counts(pick, categories, frame))
        )

    return is_one


def _has_conditional_kind(pick: Pick, kinds: frozenset[Symbol]) -> bool:
    return any(
        pick.frame.state.once(
            (pick, label),
            partial(test, pick, pick.frame),
            f"whether {pick.compiled.name} is {label.symbol.name}",
        )
        for label, test in pick.compiled.conditional_kinds
        if label.symbol in kinds
    )


def charged(categories: frozenset[Symbol], frame: Frame) -> list[Pick]:
    """The outermost picks that are charged to one of these categories."""
    frame.state.spend(len(frame.view.inside))
    return [pick for pick in frame.view.inside if _begins_charge(pick, categories, frame)]


def _begins_charge(pick: Pick, categories: frozenset[Symbol], frame: Frame) -> bool:
    return (
        not categories.isdisjoint(pick.option.possible_categories)
        and (category := pricing.category(pick, frame)) in categories
        and pick.parent is not None
        and pricing.category(pick.parent, frame) is not category
    )


def also_counted(categories: frozenset[Symbol], frame: Frame) -> list[Pick]:
    """The picks that are in one of these categories through `is`, except those inside an allied force."""
    return [pick for pick in frame.view.inside if _also_counts(pick, categories, frame)]


def _also_counts(pick: Pick, categories: frozenset[Symbol], frame: Frame) -> bool:
    compiled = pick.compiled
    return (
        (
            not categories.isdisjoint(compiled.labels)
            or bool(compiled.conditional_kinds and _has_conditional_kind(pick, categories))
        )
        and pick.parent is not None
        and pricing.closing_force(pick.parent, frame) is None
    )


def banned(picks: model.Named, compiler: Compiler) -> SelectionFn:
    """What a ban covers. A category stands for all its entries there, wherever their points go."""
    counted = compiler.selection(picks)
    categories = frozenset(symbol for symbol in picks.symbols if symbol.sort == "category")

    def is_member(pick: Pick) -> bool:
        return not (
            categories.isdisjoint(pick.compiled.labels)
            and categories.isdisjoint(pricing.own_categories(pick))
        ) or _has_conditional_kind(pick, categories)

    def run(pick: Pick, frame: Frame) -> Picks:
        found, inside = counted(pick, frame), frame.army.root.inside
        frame.state.spend(len(inside))
        return {each: each.total for each in inside if each in found or is_member(each)}

    return run if categories else counted


def either(node: model.Either, compiler: Compiler) -> SelectionFn:
    return joined([compiler.selection(member) for member in node.members])


def joined(members: list[SelectionFn]) -> SelectionFn:
    def run(pick: Pick, frame: Frame) -> Picks:
        found: Picks = {}
        for member in members:
            for each, number in member(pick, frame).items():
                found[each] = max(number, found.get(each, 0))
            frame.state.spend(BLOCK_STEPS + len(found))
        return {each: found[each] for each in sorted(found, key=_IN_ROSTER_ORDER)}

    return run if len(members) > 1 else members[0]


def narrowed(node: model.Narrowed, compiler: Compiler) -> SelectionFn:
    labels, is_one = plain_labels(node.picks, compiler), recogniser(node.picks, compiler)
    if is_one and node.how is Narrowing.WITH and isinstance(node.by, model.Place):
        return _ancestors(is_one, locator(node.by))
    if is_one and labels is None and node.how is Narrowing.EARLIER:
        return _before(is_one)
    if (
        is_one is None
        or node.how not in (Narrowing.IN, Narrowing.OWN)
        or not isinstance(node.by, model.Place)
    ):
        return narrowing(compiler.selection(node.picks), node, compiler)
    locate, directly = locator(node.by), node.how is Narrowing.OWN

    def inside_one(pick: Pick, frame: Frame) -> Picks:
        holder = locate(pick, frame)
        contents = holder.children if directly else holder.inside
        frame.state.spend(len(contents))
        if labels is not None:
            return {
                each: each.total // holder.total
                for each in contents
                if not labels.isdisjoint(each.compiled.labels)
            }
        view = holder.frame if holder.compiled.is_force or holder.parent is None else frame
        return {each: each.total // holder.total for each in contents if is_one(each, view)}

    return inside_one


def _ancestors(is_one: ConditionFn, locate: Callable[[Pick, Frame], Pick]) -> SelectionFn:
    def run(pick: Pick, frame: Frame) -> Picks:
        found, above = [], locate(pick, frame).parent
        while above is not None and above.index > frame.army.root.index:
            frame.state.spend(1)
            if is_one(above, frame):
                found.append(above)
            above = above.parent
        return {each: each.total for each in reversed(found)}

    return run


def _before(is_one: ConditionFn) -> SelectionFn:
    """Tests only earlier picks, so that `is Leader when force has no earlier Leader` is not circular."""

    def run(pick: Pick, frame: Frame) -> Picks:
        root = frame.army.root
        earlier = root.inside[: max(0, pick.index - root.index - 1)]
        frame.state.spend(len(earlier))
        return {each: each.total for each in earlier if is_one(each, frame)}

    return run


def narrowing(picks: SelectionFn, node: model.Narrowed | model.Where, compiler: Compiler) -> SelectionFn:
    """Filters `picks` as the node says. A measure passes the node's own picks one category at a time."""
    if isinstance(node, model.Where):
        test = compiler.condition(node.test)
        return lambda pick, frame: {
            each: number for each, number in picks(pick, frame).items() if test(each, entering(each, frame))
        }
    by = compiler.selection(node.by)
    match node.how:
        case Narrowing.IN:
            return _inside(picks, by, attrgetter("inside"))
        case Narrowing.OWN:
            return _inside(picks, by, attrgetter("children"))
        case Narrowing.WITH:
            return _filtered(
                picks, by, lambda pick, n, others, frame: n if _holds(pick, others, frame) else 0
            )
        case Narrowing.WITHOUT:
            return _filtered(
                picks, by, lambda pick, n, others, frame: 0 if _holds(pick, others, frame) else n
            )
        case Narrowing.IS:
            return _filtered(picks, by, lambda pick, n, others, frame: n if pick in others else 0)
        case Narrowing.IS_OR_HAS:
            return _filtered(
                picks,
                by,
                lambda pick, n, others, frame: n if pick in others or _holds(pick, others, frame) else 0,
            )
        case Narrowing.EXCEPT:
            return _filtered(picks, by, lambda pick, n, others, frame: n - others.get(pick, 0))
        case Narrowing.EARLIER:
            return _filtered(picks, by, lambda pick, n, others, frame: n if _precedes(pick, others) else 0)
        case _:
            assert_never(node.how)


def _filtered(
    picks: SelectionFn, by: SelectionFn, keep: Callable[[Pick, int, Picks, Frame], int]
) -> SelectionFn:
    """`keep` is given a pick, how many of it are selected, and the other selection. It says how many stay."""

    def run(pick: Pick, frame: Frame) -> Picks:
        found, others = picks(pick, frame), by(pick, frame)
        frame.state.spend(BLOCK_STEPS + len(found))
        return {
            each: kept for each, number in found.items() if (kept := keep(each, number, others, frame)) > 0
        }

    return run


def _holds(holder: Pick, others: Picks, frame: Frame) -> bool:
    frame.state.spend(len(holder.inside))
    return not others.keys().isdisjoint(holder.inside)


def _precedes(pick: Pick, others: Picks) -> bool:
    return all(pick.index < each.index for each in others)


def _inside(picks: SelectionFn, holders: SelectionFn, contents: Callable[[Pick], list[Pick]]) -> SelectionFn:
    def run(pick: Pick, frame: Frame) -> Picks:
        found: Picks = {}
        seen_from: dict[Pick, Picks] = {}
        for holder, number in holders(pick, frame).items():
            # In a force, a category means what it would if that force were the whole army.
            view = holder.frame.view if holder.compiled.is_force or holder.parent is None else frame.view
            if view not in seen_from:
                seen_from[view] = picks(
                    pick, frame if view is frame.view else view.frame.binding(frame.bound)
                )
            candidates = seen_from[view]
            frame.state.spend(1 + len(contents(holder)))
            for each in contents(holder):
                if each in candidates:
                    found[each] = max(
                        min(candidates[each], each.total * number // holder.total), found.get(each, 0)
                    )
        return found

    return run


def entering(pick: Pick, frame: Frame) -> Frame:
    """The frame in which to evaluate an expression at this pick. It keeps the variables of `each`."""
    frame.state.spend(BLOCK_STEPS)
    inner = pick.frame
    if inner.army is not frame.army and not pick.compiled.is_force:
        # A rule about a team keeps looking at the team, also from a pick in one member's army.
        inner = frame.army.root.frame
    return inner.binding(frame.bound)


def where(node: model.Where, compiler: Compiler) -> SelectionFn:
    return narrowing(compiler.selection(node.picks), node, compiler)


def related(node: model.Related, compiler: Compiler) -> SelectionFn:
    picks = compiler.selection(node.picks)
    if node.how is not Relation.COPIES:
        sort: Sort = node.how.value
        return lambda pick, frame: outermost(
            picks(pick, frame), lambda each: each.compiled.sort == sort, frame
        )

    def copies(pick: Pick, frame: Frame) -> Picks:
        entries = frozenset(each.compiled.resolved.copy_of for each in picks(pick, frame))
        if entries not in frame.memo:
            by_entry = frame.army.by_entry
            alike = (same for compiled, same in by_entry.items() if compiled.resolved.copy_of in entries)
            found = [each for same in alike for each in same]
            frame.state.spend(len(by_entry) + len(found))
            frame.memo[entries] = {each: each.total for each in sorted(found, key=_IN_ROSTER_ORDER)}
        same_entries: Picks = frame.memo[entries]
        return same_entries

    return copies


def outermost(picks: Picks, wanted: Callable[[Pick], bool], frame: Frame) -> Picks:
    """The wanted picks, at or below these, that are not inside another wanted pick."""
    found: Picks = {}

    def descend(level: Iterable[Pick], top: Pick, number: int) -> None:
        for pick in level:
            if wanted(pick):
                found[pick] = max(pick.total * number // top.total, found.get(pick, 0))
            elif pick.children:
                descend(pick.children, top, number)

    for top, number in picks.items():
        frame.state.spend(1 + len(top.inside))
        descend((top,), top, number)
    return {pick: number for pick, number in found.items() if not _below_one_of(pick, found)}


def _below_one_of(pick: Pick, others: Picks) -> bool:
    above = pick.parent
    while above is not None and above not in others:
        above = above.parent
    return above is not None
