"""Translates selections. A gap is kept wherever anything in it might be."""

from collections.abc import Callable, Iterable
from typing import assert_never

from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing, Relation
from orbat.model.symbols import Symbol, any_of
from orbat.tools.solve.encode.linear import FALSE, ONE, TRUE, ZERO, Amount, Lit
from orbat.tools.solve.encode.membership import has_label, is_one
from orbat.tools.solve.encode.slots import Found, Frame, Slot, perhaps
from orbat.tools.solve.order import precedes

_MANY = 30


def locate(node: model.Place, slot: Slot, frame: Frame) -> Slot | None:
    """None where the interpreter would find the rule unworkable."""
    match node.word:
        case Symbol():
            return frame.bound[node.word]
        case Anchor.THIS:
            return slot
        case Anchor.PARENT:
            return slot.parent
        case Anchor.UNIT:
            return slot.unit
        case Anchor.FORCE:
            return slot.force or frame.army.home
        case Anchor.ARMY:
            return frame.army.root
        case _:
            assert_never(node.word)


def place(node: model.Place, slot: Slot, frame: Frame) -> Found:
    found = locate(node, slot, frame)
    return {found: ONE} if found else {}


def named(node: model.Named, slot: Slot, frame: Frame) -> Found:
    root = frame.army.root
    return _among(node, frame.space.labelled(node.symbols, root), frame, lambda each: each.total)


def _among(node: model.Named, slots: Iterable[Slot], frame: Frame, number: Callable[[Slot], Amount]) -> Found:
    algebra = frame.space.algebra
    return {
        each: perhaps(each) if each.gap else algebra.only_if(test, number(each))
        for each in slots
        if (test := is_one(each, node.symbols, frame)) != FALSE
    }


def either(node: model.Either, slot: Slot, frame: Frame) -> Found:
    return joined([frame.space.select(member, slot, frame) for member in node.members], frame)


def joined(parts: Iterable[Found], frame: Frame) -> Found:
    found: Found = {}
    for part in parts:
        for each, number in part.items():
            keep_most(found, each, number, frame)
    return found


def keep_most(found: Found, slot: Slot, number: Amount, frame: Frame) -> None:
    old = found.get(slot)
    if old is None or number is slot.total:
        found[slot] = number
    elif old is not slot.total:
        found[slot] = frame.space.algebra.greatest([old, number])


def narrowed(node: model.Narrowed | model.Where, slot: Slot, frame: Frame) -> Found:
    space = frame.space
    if (
        isinstance(node, model.Narrowed)
        and isinstance(node.picks, model.Named)
        and isinstance(node.by, model.Place)
    ):
        if (holder := locate(node.by, slot, frame)) is None:
            return {}
        if node.how in (Narrowing.IN, Narrowing.OWN):
            view = holder.frame if holder.compiled.is_force or holder.parent is None else frame
            return _under(node.picks, holder, node.how is Narrowing.OWN, view)
        if node.how is Narrowing.WITH:
            return _among(node.picks, _above(holder, frame), frame, _of_one_pick)
        if node.how is Narrowing.EARLIER:
            # Only these are asked about, because a later pick's kinds may depend on the answer.
            slots = space.labelled(node.picks.symbols, frame.army.root)
            before = [each for each in slots if each.gap or precedes(each, holder) != FALSE]
            return _earlier(_among(node.picks, before, frame, lambda each: each.total), {holder: ONE}, frame)
    return narrowing(lambda view: space.select(node.picks, slot, view), node, slot, frame)


def _under(node: model.Named, holder: Slot, directly: bool, frame: Frame) -> Found:
    if (key := (node.symbols, holder, directly)) not in frame.memo:
        space, contents = frame.space, holder.children if directly else holder.inside
        if len(contents) > _MANY:
            named = set(space.labelled(node.symbols, holder))
            contents = [each for each in contents if each in named]
        if directly:
            contents = [each for each in contents if _may_begin_with(each, node.symbols)]
        frame.memo[key] = _among(node, contents, frame, lambda each: space.within(each, holder))
    found: Found = frame.memo[key]
    return found


def _may_begin_with(slot: Slot, symbols: frozenset[Symbol]) -> bool:
    """Whether one of these may be at the top of a gap, and not merely somewhere in it."""
    return (
        not slot.gap
        or any(symbol.sort == "category" for symbol in symbols)
        or any(
            not symbols.isdisjoint(
                [*option.compiled.labels, *(label.symbol for label, _ in option.compiled.conditional_kinds)]
            )
            for option in slot.gap.beside
        )
    )


def _above(slot: Slot, frame: Frame) -> Iterable[Slot]:
    while slot.parent and slot.parent.index > frame.army.root.index:
        yield (slot := slot.parent)


def _of_one_pick(slot: Slot) -> Amount:
    """How many the interpreter has in one of the picks that it makes of the slot."""
    above = _of_one_pick(slot.parent) if slot.parent else ONE
    return above if slot.split or not slot.several else slot.frame.space.algebra.times(above, slot.number)


def narrowing(
    picks: Callable[[Frame], Found], node: model.Narrowed | model.Where, slot: Slot, frame: Frame
) -> Found:
    space, algebra = frame.space, frame.space.algebra
    if isinstance(node, model.Where):
        return _kept(picks(frame), lambda each: space.test(node.test, each, frame.entering(each)), frame)
    if (
        node.how in (Narrowing.IS, Narrowing.WITH, Narrowing.WITHOUT)
        and isinstance(node.picks, model.Place)
        and isinstance(node.by, model.Named)
    ):
        symbols = node.by.symbols

        def by_name(holder: Slot) -> Lit:
            if node.how is Narrowing.IS:
                return is_one(holder, symbols, frame)
            assert isinstance(node.by, model.Named)
            holds = algebra.any(map(algebra.some, _under(node.by, holder, False, frame).values()))
            return holds if node.how is Narrowing.WITH else ~holds

        return _kept(picks(frame), by_name, frame)
    others = space.select(node.by, slot, frame)
    if node.how is Narrowing.IN or node.how is Narrowing.OWN:
        return _inside(picks, others, node.how is Narrowing.OWN, frame)
    found = picks(frame)
    match node.how:
        case Narrowing.IS:
            found = {each: number for each, number in found.items() if each in others}
            return _kept(found, lambda each: algebra.some(others[each]), frame)
        case Narrowing.EXCEPT:
            return {
                each: number if each.gap or each not in others else _less(number, others[each], frame)
                for each, number in found.items()
                if each.gap or others.get(each) is not each.total
            }
        case Narrowing.EARLIER:
            return _earlier(found, others, frame)
        case Narrowing.WITH:
            return _kept(found, lambda each: _holds(each, others, frame), frame)
        case Narrowing.WITHOUT:
            return _kept(found, lambda each: ~_holds(each, others, frame), frame)
        case _:
            assert_never(node.how)


def _kept(found: Found, test: Callable[[Slot], Lit], frame: Frame) -> Found:
    only_if = frame.space.algebra.only_if
    kept = {each: number if each.gap else only_if(test(each), number) for each, number in found.items()}
    return {each: number for each, number in kept.items() if number is not ZERO}


def _less(number: Amount, taken: Amount, frame: Frame) -> Amount:
    return frame.space.algebra.greatest([number - taken, ZERO])


def _holds(holder: Slot, others: Found, frame: Frame) -> Lit:
    algebra = frame.space.algebra
    return algebra.any([algebra.some(others[each]) for each in holder.inside if each in others])


def _earlier(found: Found, others: Found, frame: Frame) -> Found:
    algebra = frame.space.algebra
    anchors = {each: algebra.some(number) for each, number in others.items()}

    def before_all(slot: Slot) -> Lit:
        return algebra.all(algebra.any([~there, precedes(slot, other)]) for other, there in anchors.items())

    return _kept(found, before_all, frame)


def _inside(picks: Callable[[Frame], Found], holders: Found, directly: bool, frame: Frame) -> Found:
    space, algebra = frame.space, frame.space.algebra
    found: Found = {}
    seen_from: dict[Slot, Found] = {}
    for holder, number in holders.items():
        if holder.gap:
            found[holder] = perhaps(holder)
            continue
        view = holder.frame.view if holder.compiled.is_force or holder.parent is None else frame.view
        if view not in seen_from:
            seen_from[view] = picks(frame if view is frame.view else view.frame.binding(frame.bound))
        candidates = seen_from[view]
        for each in holder.children if directly else holder.inside:
            if each not in candidates:
                continue
            meant = candidates[each]
            if not each.gap and (held := space.under(each, holder, number)) is not each.total:
                meant = held if meant is each.total else algebra.minimum([meant, held])
            keep_most(found, each, meant, frame)
    return found


def related(node: model.Related, slot: Slot, frame: Frame) -> Found:
    space, algebra = frame.space, frame.space.algebra
    picks = space.select(node.picks, slot, frame)
    if node.how is not Relation.COPIES:
        return of_sort(picks, node.how.value, frame)
    entries: dict[Symbol, list[Lit]] = {}
    for each, number in picks.items():
        if not each.gap:
            entries.setdefault(each.compiled.symbol, []).append(algebra.some(number))
    gaps = [each for each in picks if each.gap]
    found: Found = {}
    for each in frame.army.root.inside if gaps else space.labelled(frozenset(entries), frame.army.root):
        if each.gap:
            found[each] = perhaps(each)
        else:
            unseen = [
                gap.there for gap in gaps if gap.gap and each.compiled.symbol in gap.gap.contents.labels
            ]
            found[each] = algebra.only_if(
                algebra.any(entries.get(each.compiled.symbol, ())), each.total
            ).doubted(unseen)
    return {each: number for each, number in found.items() if number is not ZERO}


def of_sort(picks: Found, sort: str, frame: Frame) -> Found:
    label = frozenset([any_of(sort)])
    return outermost(picks, lambda each: has_label(each, label), frame)


def outermost(picks: Found, wanted: Callable[[Slot], Lit], frame: Frame) -> Found:
    """The wanted slots at or below these that are inside no other such."""
    space, algebra = frame.space, frame.space.algebra
    found: Found = {}

    def descend(slot: Slot, top: Slot, number: Amount) -> None:
        test = wanted(slot)
        if test != FALSE and slot.gap:
            found[slot] = perhaps(slot)
        elif test != FALSE:
            keep_most(found, slot, algebra.only_if(test, space.under(slot, top, number)), frame)
        if test != TRUE:
            for each in slot.children:
                descend(each, top, number)

    for top, number in picks.items():
        descend(top, top, number)
    outer = {
        each: algebra.all(~algebra.some(found[above]) for above in _above(each, frame) if above in found)
        for each in found
        if not each.gap
    }
    return _kept(found, outer.__getitem__, frame)
