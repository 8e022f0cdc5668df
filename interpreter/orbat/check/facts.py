"""The facts about a roster that decide a condition, and the sentences that are made of them.

They are read from what a condition means and from the picks that it found, so a player never sees its source.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import assert_never

from attrs import evolve, frozen

from orbat.base.text import joined, listed, with_article
from orbat.check.measurements import Measurements, names_of
from orbat.check.trace import Trace
from orbat.describe.names import is_bookkeeping, name_of, shown_name
from orbat.engine.picks import Pick
from orbat.model import expressions as model
from orbat.model.operators import Connective, Metric, Narrowing
from orbat.model.shapes import named_in_place
from orbat.model.symbols import Symbol

_MAX_FACTS = 3


class _Relation(Enum):
    HAS = auto()
    IS = auto()
    # One of the picks around the subject is of that kind.
    TAKEN_BY = auto()
    IN_FORCE = auto()


@frozen
class _Membership:
    """Whether the `subject` has, is or is inside something. `names` are what was found, or sought."""

    subject: Pick
    relation: _Relation
    names: tuple[str, ...]
    found: bool
    line: int | None = None


@frozen
class _Other:
    """Any other fact. `demand` is what would have to be so instead, unless the fact is a circumstance."""

    statement: str
    demand: str = ""


_Fact = _Membership | _Other


def measurements_of(trace: Trace) -> Measurements:
    return Measurements(trace.compiler, trace.pick, trace.frame)


def because(guards: Iterable[Trace], about: Pick | None = None, *, only_if_telling: bool = False) -> str:
    """Why the conditions came out as they did: `Levy has Bow and Year is less than 1300`.

    The pick that the sentence is `about` is called "it". An import guards its rules with many tests that mean
    nothing to a player, so `only_if_telling` keeps just what such a roster has or lacks.
    """
    guards = list(guards)
    facts = _merged(fact for guard in guards for fact in _facts(guard, set()))
    if any(guard.node.span.source.imported for guard in guards):
        facts = [
            each for each in facts if isinstance(each, _Other) or not all(map(is_bookkeeping, each.names))
        ]
        memberships = [each for each in facts if isinstance(each, _Membership)]
        facts = (
            [*(each for each in memberships if each.found)]
            or [*memberships]
            or ([] if only_if_telling else facts)
        )
    return _statements(facts, about)


def state_facts(trace: Trace) -> str:
    """The facts behind any condition, whether it holds or not."""
    return (
        _statements(_merged(_facts(trace, set())), None) or f"it is {'always' if trace.holds else 'never'} so"
    )


def what_is_wrong(trace: Trace, guards: Sequence[Trace]) -> tuple[int | None, str]:
    """The line at fault and the sentence for a condition that fails, such as `Lance needs a Mount`.

    What is missing is a need, and what is there is the reason for it. So are the `guards` that make it apply.
    """
    pick, facts = trace.pick, _merged(_facts(trace, set()))
    missing = [each for each in facts if isinstance(each, _Membership) and not each.found]
    demands = [each.demand for each in facts if isinstance(each, _Other) and each.demand]
    present = [each for each in facts if (each.found if isinstance(each, _Membership) else not each.demand)]
    # Where a pick stands goes without saying once there is more to tell.
    present = [each for each in present if not _is_in_force(each)] or present
    line = pick.line or next((each.line for each in present if isinstance(each, _Membership)), None)
    who, guarded = name_of(pick), because(guards, pick, only_if_telling=True)
    if missing or demands:
        needs = f"{who} needs {', or '.join(_need(each, pick) for each in missing)}" if missing else ""
        claim = ", or else ".join(filter(None, (needs, *demands)))
        reasons = [_statements(present, pick if missing else None), guarded if missing else because(guards)]
    elif present and all(map(_is_about_contents, present)):
        claim, reasons = (
            f"{_statements(present, None)}, which is not allowed",
            [because(guards, only_if_telling=True)],
        )
        if pick.parent and not any(
            isinstance(each, _Membership) and each.subject is pick for each in present
        ):
            claim, reasons = f"{who} is not allowed", [_statements(present, pick), guarded]
    else:
        claim, reasons = (
            f"{who} is not allowed{'' if present or guarded else ' here'}",
            [_statements(present, pick), guarded],
        )
    reason = " and ".join(dict.fromkeys(filter(None, reasons)))
    return line, f"{claim}, because {reason}" if reason else claim


def _is_in_force(fact: _Fact) -> bool:
    return isinstance(fact, _Membership) and fact.relation is _Relation.IN_FORCE


def _is_about_contents(fact: _Fact) -> bool:
    return isinstance(fact, _Other) or fact.relation is _Relation.HAS


# Finding the facts


def _facts(trace: Trace, seen: set[Hashable]) -> Iterator[_Fact]:
    """The fewest that settle it: one for an `or` that holds, and all for one that does not."""
    if trace.key in seen:
        return
    seen.add(trace.key)
    node = model.concrete(trace.node)
    if isinstance(node, model.Logic) or (isinstance(node, model.Each) and _has_a_deciding_pick(trace)):
        for part in _deciding_parts(trace):
            yield from _facts(part, seen)
    elif not (isinstance(node, model.Truth) and isinstance(node.value, bool)):
        yield _membership(trace) or _other(trace)


def _has_a_deciding_pick(each: Trace) -> bool:
    return len(each.parts) == 1 or not each.holds


def _deciding_parts(trace: Trace) -> list[Trace]:
    if trace.connective is Connective.NOT:
        assert isinstance(trace.node, model.Logic)
        return [Trace(trace.node.operands[0], trace.compiler, trace.pick, trace.frame)]
    if trace.guard:
        return [trace.guard, *trace.parts]
    if trace.holds == (trace.connective is Connective.OR):
        return [next(part for part in trace.parts if part.holds == trace.holds)]
    return trace.parts


def _membership(trace: Trace) -> _Membership | None:
    at = measurements_of(trace)
    match trace.node:
        case model.Exists(
            picks=model.Narrowed(how=Narrowing.WITH, picks=around, by=model.Place() as place)
        ) if not isinstance(around, model.Place):
            return _inside(at.locate(place), around, list(at.picks(trace.node.picks)), at)
        case model.Exists(
            picks=model.Narrowed(how=Narrowing.WITH | Narrowing.IS as how, picks=subjects, by=by)
        ):
            if len(found := list(at.picks(subjects))) == 1:
                return _has(found[0], by, at) if how is Narrowing.WITH else _is(found[0], by, trace.holds, at)
        case model.Comparison(
            left=model.Measure(what=Metric.COUNT) as count, right=model.Literal(value=int(number)), sign=sign
        ):
            # Data often says `= 1` for "has one", which is the same as long as there is no second.
            is_like_one = at.value(count) in (0, 1) or sign.holds(1, number) == sign.holds(2, number)
            if (
                sign.holds(0, number) != sign.holds(1, number)
                and is_like_one
                and (where := named_in_place(count.picks))
            ):
                holder = at.locate(where[1]) if where[1] else at.frame.army.root
                return _contents(holder, where[0], list(at.picks(count.picks)), at)
    return None


def _has(holder: Pick, sought: model.Selection, at: Measurements) -> _Membership:
    members = at.picks(sought)
    at.frame.state.spend(len(holder.inside))
    return _contents(holder, sought, [each for each in holder.inside if each in members], at)


def _contents(holder: Pick, sought: model.Selection, found: list[Pick], at: Measurements) -> _Membership:
    if not found:
        return _Membership(holder, _Relation.HAS, _names(sought, at), False)
    names, kinds = (
        names_of(found),
        _names_among(sought, found[0], at) if isinstance(sought, model.Named) else (),
    )
    is_one_kind = len(found) == 1 or len(_names(sought, at)) == 1
    if kinds and is_one_kind and kinds[0] not in names and "(" not in kinds[0]:
        names += f" ({kinds[0]})"
    return _Membership(holder, _Relation.HAS, (names,), True, found[0].line)


def _is(subject: Pick, sought: model.Selection, holds: bool, at: Measurements) -> _Membership:
    if at.pick in subject.inside:
        return _inside(at.pick, sought, [subject] if holds else [], at, is_force=subject.compiled.is_force)
    return _Membership(
        subject, _Relation.IS, _names_among(sought, subject, at) if holds else _names(sought, at), holds
    )


def _inside(
    pick: Pick, sought: model.Selection, found: list[Pick], at: Measurements, is_force: bool = False
) -> _Membership:
    symbols = sought.symbols if isinstance(sought, model.Named) else frozenset()
    is_force = is_force or any(
        each.sort == "force" for each in (*symbols, *(one.compiled.symbol for one in found))
    )
    names = _names_among(sought, found[0], at) if found else _names(sought, at)
    if found and name_of(found[0]) == name_of(at.frame.army.root):
        return _Membership(found[0], _Relation.IS, names, True)
    return _Membership(pick, _Relation.IN_FORCE if is_force else _Relation.TAKEN_BY, names, bool(found))


def _names(sought: model.Selection, at: Measurements) -> tuple[str, ...]:
    return tuple(at.english.alternatives(sought))


def _names_among(sought: model.Selection, pick: Pick, at: Measurements) -> tuple[str, ...]:
    """Of the names that were sought, those that fit the pick."""
    if not isinstance(sought, model.Named) or len(sought.symbols) == 1:
        return (at.english.picks(sought),)
    fitting: frozenset[Symbol] = sought.symbols & pick.compiled.labels
    return _names(evolve(sought, symbols=fitting), at)[:1] if fitting else (shown_name(pick.compiled.symbol),)


def _other(trace: Trace) -> _Other:
    node, at = trace.node, measurements_of(trace)
    statement, demand = (at.english.condition(node, verb, trace.holds != bool(verb)) for verb in ("", "must"))
    match node:
        case model.Matches(left=left, right=right):
            first, second = at.contents(left), at.contents(right)
            owner = at.english.picks(right)
            rest = f"the same as {owner}" if trace.holds else f"but must match {owner}, which is {second}"
            return _Other(
                f"{name_of(at.pick)} has {first}, {rest}",
                "" if trace.holds else f"{name_of(at.pick)} has {first}, {rest}",
            )
        case model.Comparison():
            (subject, found), sign, _ = trace.comparison()
            is_count = isinstance(subject, model.Measure) and subject.what.is_count
            if is_count and (sign if trace.holds else sign.negated).sets_minimum:
                return _Other(at.statement(subject, found))
            if is_count:
                statement = at.statement(subject, found)
    return _Other(statement, demand)


def _merged(facts: Iterable[_Fact]) -> list[_Fact]:
    """`has no A` and `has no B` become `has no A or B`."""
    merged: dict[Hashable, _Fact] = {}
    for fact in facts:
        key = (fact.subject, fact.relation, fact.found) if isinstance(fact, _Membership) else fact
        if isinstance(earlier := merged.get(key), _Membership) and isinstance(fact, _Membership):
            fact = evolve(earlier, names=tuple(dict.fromkeys((*earlier.names, *fact.names))))
        merged[key] = fact
    return list(merged.values())


# Wording them


def _statements(facts: Sequence[_Fact], about: Pick | None) -> str:
    words = (
        each.statement if isinstance(each, _Other) else _statement(each, about) for each in facts[:_MAX_FACTS]
    )
    return joined(list(dict.fromkeys(words)), "and")


def _statement(fact: _Membership, about: Pick | None) -> str:
    who = "it" if fact.subject is about else name_of(fact.subject)
    names, is_ = listed(fact.names, "and" if fact.found else "or"), "is" if fact.found else "is not"
    match fact.relation:
        case _Relation.HAS:
            return f"{who} has {names}" if fact.found else f"{who} has no {names}"
        case _Relation.IS:
            return f"{who} {is_} {names}"
        case _Relation.TAKEN_BY:
            return f"{who} {is_} taken by {names}"
        case _Relation.IN_FORCE:
            return f"{who} {is_} in {names}"
    assert_never(fact.relation)


def _need(fact: _Membership, pick: Pick) -> str:
    """What follows "needs"."""
    names, other = listed(fact.names, "or"), "" if fact.subject is pick else f"{name_of(fact.subject)} "
    match fact.relation:
        case _Relation.HAS:
            is_noun = names[:1].isalpha() and not fact.names[0].endswith("s") and not names.startswith("The ")
            some = with_article(names) if is_noun else names
            if not other or name_of(fact.subject) == name_of(pick):
                return some
            is_group = fact.subject.compiled.is_force or not fact.subject.parent
            return f"{some} in {name_of(fact.subject)}" if is_group else f"{other}to have {some}"
        case _Relation.IS:
            return f"{other}to count as {names}"
        case _Relation.TAKEN_BY:
            return f"{other}to be taken by {names}"
        case _Relation.IN_FORCE:
            return f"{other}to be in {names}"
    assert_never(fact.relation)
