"""Writes what may stand under a pick: its offers, and the rules that its entries and groups need there."""

from collections.abc import Iterator
from functools import cache

from attrs import define, evolve, field

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe import (
    convert_constraints,
    convert_modifiers,
    convert_queries,
    defaults,
    offers,
)
from orbat.exchange.importing.battlescribe.conversion_log import undecided
from orbat.exchange.importing.battlescribe.convert_conditions import present
from orbat.exchange.importing.battlescribe.convert_constraints import Bound
from orbat.exchange.importing.battlescribe.convert_entries import Entries
from orbat.exchange.importing.battlescribe.convert_modifiers import Sources
from orbat.exchange.importing.battlescribe.convert_queries import Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.offers import Offer
from orbat.exchange.importing.battlescribe.plan_sized_units import EACH_MODEL
from orbat.exchange.importing.battlescribe.plan_types import Body, Group, Member, is_local
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.battlescribe.text_statements import Block
from orbat.exchange.importing.phrases import (
    Comparison,
    Test,
    all_of,
    name,
    negated,
    quoted,
    said,
    term,
    when,
    without,
)


@define
class _Writing:
    """One body's block so far. `prices` are by the name of a choice."""

    body: Body
    holders: int
    block: Block = field(factory=Block)
    prices: dict[str, str] = field(factory=dict)


@define
class _Around:
    """What the groups around a place say. If `is_listed`, an offer of theirs permits whatever is there."""

    shown: Test = True
    is_listed: bool = False
    cap: Exact | None = None


class Bodies:
    def __init__(self, entries: Entries) -> None:
        self._entries, self._words, self._reach = entries, entries.words, entries.words.reach
        self._tally = entries.words.tally
        self.block = cache(self._block)
        self._keeps_bounds = cache(self._work_out_keeps_bounds)
        self.simple_bounds = cache(self._simple_bounds)
        self.allowance = cache(lambda pool: self._words.names.for_kind(f"Allowed {pool.name}", pool.part))

    def _block(self, body: Body) -> Block:
        writing = _Writing(body, self._reach.holders(body))
        group, around = body.top, _Around(is_listed=False)
        if body.pool_in and self._keeps_bounds(body):
            group = evolve(group, nodes=(body.node,))
        elif body.pool_in:
            at = self._standpoint(writing, group)
            self._tally.attempt(lambda: self._veil(around, [(body.node, at)]))
        found = self._group(writing, group, around)
        writing.block.clauses[:0] = offers.lines(found, writing.prices)
        return writing.block

    def _veil(self, around: _Around, sources: Sources) -> list[str]:
        around.shown = negated(convert_modifiers.hidden(sources))
        return []

    def _work_out_keeps_bounds(self, pool: Body) -> bool:
        """Whether the group's own constraints are the same at every link, and so are written once."""
        ids = {each.id for each in pool.node.all("constraint")} | {"hidden"}
        has_least = any(each.get("type") == "min" for each in pool.node.all("constraint"))
        return not pool.sites or (
            self.simple_bounds(pool) is None
            and all(
                not (veiled and has_least)
                and not (group.members or group.groups)
                and ids.isdisjoint(each.get("field") for link in group.nodes[1:] for each in link.modifiers())
                for _, group, veiled in pool.sites
            )
        )

    def _simple_bounds(self, pool: Body) -> str | None:
        """The words that offer the pool's kind, if each of its entries may be taken once, or all freely."""
        top, words = pool.top, set()
        for member in top.members:
            local = [each for node in member.nodes for each in node.all("constraint")]
            local = [each for each in local if is_local(each) or each.get("type") != "max"]
            changed = {each.get("field") for node in member.nodes for each in node.modifiers()}
            once = all(
                (each.get("type"), each.get("field"), each.get("value")) in _ONCE and each.id not in changed
                for each in local
            )
            words.add("may take" if local and once else "may take any number of" if once else "")
        is_simple = len(words) == 1 and not (top.groups or top.dangling or "" in words) and pool.sites
        return words.pop() if is_simple else None

    def _standpoint(self, writing: _Writing, place: Group | Member) -> Standpoint:
        is_group = isinstance(place, Group)
        subject = self._reach.in_group(place) if isinstance(place, Group) else place.entry.bit
        return Standpoint(self._words, writing.body.part, writing.holders, subject, is_group=is_group)

    def _choices(self, group: Group) -> Iterator[str]:
        for each in group.with_inner():
            yield from (name(member.entry.name) for member in each.members)
            yield from self._kinds(each.pool) if each.pool else ()

    def _kinds(self, pool: Body) -> Iterator[str]:
        yield from [name(pool.name)] if pool.declared else ()
        for group in pool.top.with_inner():
            yield from self._kinds(group.pool) if group.pool else ()

    def _group(self, writing: _Writing, group: Group, around: _Around) -> list[Offer]:
        block, pool = writing.block, group.pool
        at = self._standpoint(writing, group)
        nodes = group.nodes[1:] if pool and self._keeps_bounds(pool) else group.nodes
        sources, choices = [(node, at) for node in nodes], list(self._choices(group)) if nodes else []
        wanted = Wanted("", at.subject, group.nodes[0] if nodes else "")
        title, own, bounds = group.nodes[0].name if nodes else "", _Around(), list[Bound]()

        def write() -> Iterator[str]:
            yield from self._veil(own, sources)
            for each in (each for node in nodes for each in node.all("constraint")):
                bound, shown = convert_constraints.bound(each, sources), all_of(around.shown, own.shown)
                if bound and is_local(each, of_group=True) and choices and not writing.body.root_of:
                    bounds.append(bound)
                elif bound and choices:
                    yield from convert_constraints.rule(
                        bound, wanted, title, at, shown if bound.is_least else True
                    )
                elif bound and bound.is_least:
                    self._tally.broken(nodes[0], "a group from which to choose, with nothing in it")
                    yield from _unmeetable(group, bound, shown)

        block.clauses += self._tally.attempt(write, lambda: self._matters(nodes, wanted, at))
        if any(each.is_least for each in bounds):
            block.clauses += defaults.of_group(group, at)
        for node in nodes:
            self._entries.remarks.add(block, node, at)
        for link in group.dangling:
            if any(
                each.get("type") == "min" and each.get("value", "0").strip("0.")
                for each in link.all("constraint")
            ):
                block.clauses.append(
                    undecided(f"a link to {link.name}, which must be taken and does not exist")
                )
        caps = [each for each in (around.cap, offers.cap(bounds)) if each is not None]
        inside = _Around(
            all_of(around.shown, own.shown), around.is_listed or bool(bounds), min(caps, default=None)
        )
        inner = self._inside(writing, group, inside)
        found = offers.offers(choices, bounds, around.shown, around.is_listed) if bounds else []
        if own.shown is True:
            return [*found, *inner]
        if (
            own.shown is not False
            and self._is_free(writing, around, choices)
            and len(list(offers.lines([*found, *inner], {}))) == 1
            and not any(each.pool and not self.simple_bounds(each.pool) for each in group.with_inner())
        ):
            return _gated([*found, *inner], own.shown)
        found = offers.offers(choices, bounds, inside.shown, around.is_listed) if bounds else []
        block.clauses += self._availability(title, wanted, own.shown, at)
        return [*found, *inner]

    def _is_free(self, writing: _Writing, around: _Around, choices: list[str]) -> bool:
        """Whether a condition on these offers is enough to forbid the choices, and changes no price."""
        body, is_priced = writing.body, any(each in writing.prices for each in choices)
        return not (around.is_listed or body.pool_in or body.root_of or is_priced)

    def _inside(self, writing: _Writing, group: Group, around: _Around) -> list[Offer]:
        found: list[Offer] = []
        if (pool := group.pool) and (words := self.simple_bounds(pool)):
            self.block(pool)
            is_implied = around.cap == 1 if words == "may take" else around.is_listed
            found += [] if is_implied else [Offer(words, (name(pool.name),))]
        elif pool:
            writing.block.kinds.append(name(self.allowance(pool)))
        for member in group.members:
            found += self._member(writing, member, around)
        for inner in group.groups:
            made = self._group(writing, inner, around)
            found += (
                [evolve(each, is_for_each_model=True) for each in made]
                if inner.nodes[0].get(EACH_MODEL)
                else made
            )
        return found

    def _member(self, writing: _Writing, member: Member, around: _Around) -> list[Offer]:
        entry, at = member.entry, self._standpoint(writing, member)
        found: list[Offer] = []
        failed = self._tally.attempt(
            lambda: self._offer(writing, member, around, at, found),
            lambda: self._matters(member.nodes, Wanted("", entry.bit, entry.nodes[-1]), at),
        )
        writing.block.clauses += failed
        is_offered = found or around.is_listed or (writing.body.root_of and not entry.is_force)
        return found if is_offered else [Offer("may take any number of", (name(entry.name),))]

    def _offer(
        self, writing: _Writing, member: Member, around: _Around, at: Standpoint, found: list[Offer]
    ) -> Iterator[str]:
        """Adds the member's offers to `found`, and gives the rules that it needs in its holder."""
        entry, entries, body = member.entry, self._entries, writing.body
        sources, choice = [(node, at) for node in member.nodes], name(entry.name)
        everything = [each for node in member.nodes for each in node.all("constraint")]
        has_least = any(each.get("type") == "min" for each in everything)
        if member.is_common and (price := entries.price_here(member, body)):
            writing.prices[choice] = price
        is_free = self._is_free(writing, around, [choice]) and not entry.is_force
        is_gated = member.is_common or (is_free and entries.can_gate(entry))
        shown = negated(convert_modifiers.hidden(sources[member.is_common :])) if is_gated else True
        entries.gated.update([entry] if is_gated and not member.is_common else [])
        open_for_least = (
            all_of(around.shown, negated(convert_modifiers.hidden(sources))) if has_least else True
        )
        if entry.is_root and has_least:
            open_for_least = all_of(open_for_least, entries.slots.needs(entry, at))
        bounds = []
        for each in everything:
            is_offer = is_local(each) and not entry.is_root
            if not is_offer and (each.get("type") != "min" or entries.is_inward(entry, each)):
                continue
            if bound := convert_constraints.bound(each, sources, entries.remote_for_holder(entry, each)):
                is_joint = is_offer and entries.has_twins(entry, each, writing.holders)
                bounds += [bound] if is_offer and not (is_joint and bound.is_least) else []
                if not is_offer or (is_joint and (bound.is_least or member.is_common)):
                    guard = open_for_least if bound.is_least else True
                    yield from convert_constraints.rule(
                        bound, entries.counted(entry, each), entry.name, at, guard
                    )
        if entry.is_root:
            return
        yield from _default_amount(member, bounds, at)
        if is_free:
            shown, bounds = _closing_at_zero(shown, bounds)
            if shown is not True and shown is not False:
                least_test = True if open_for_least == shown else open_for_least
                found += _gated(offers.offers(choice, bounds, least_test, False), shown)
                return
        if shown is not True:
            yield from self._availability(entry.name, Wanted("", entry.bit, entry.nodes[-1]), shown, at)
        if around.cap is not None:
            bounds = [each for bound in bounds for each in _beyond(bound, around.cap)]
        made = offers.offers(choice, bounds, open_for_least, around.is_listed)
        if is_free and made == [Offer("must take", (choice,))] and entries.can_come_with(member, body):
            made = [Offer("has", (choice,))]
        found += made

    def _availability(self, title: str, wanted: Wanted, shown: Test, at: Standpoint) -> Iterator[str]:
        if (taken := present(convert_queries.taken(wanted, at))) is not False:
            test = said(negated(taken)) if shown is False else said(shown) + when(taken)
            yield f"rule {quoted(f'{title} availability')}: {test}"

    def _matters(self, nodes: tuple[Node, ...], wanted: Wanted, at: Standpoint) -> Test:
        """Without a least, what cannot be converted matters only once one of its entries is taken."""
        if any(each.get("type") != "max" for node in nodes for each in node.all("constraint")):
            return True
        return present(convert_queries.taken(wanted, at))


_ONCE = {("max", "selections", "1"), ("max", "selections", "1.0")}


def _default_amount(member: Member, bounds: list[Bound], at: Standpoint) -> Iterator[str]:
    """An entry that must be taken needs a default only where its number can be chosen."""
    leasts = [each.amount for each in bounds if each.is_least and not each.currency]
    if leasts and not any(each.amount in leasts for each in bounds if not each.is_least):
        fixed = (int(each) for each in leasts if isinstance(each, Exact))
        yield from defaults.of_member(member, at, max(fixed, default=1))


def _unmeetable(group: Group, minimum: Bound, shown: Test) -> Iterator[str]:
    """The least of a group that has nothing in it."""
    asks = isinstance(minimum.amount, Exact) or Comparison(term(minimum.amount), ">", "0")
    if (binds := all_of(shown, minimum.test, asks)) is not False:
        title = group.nodes[0].name
        yield undecided(f"nothing left in the group {title}, from which something must be taken", binds)


def _gated(found: list[Offer], shown: Test) -> list[Offer]:
    return [evolve(each, test=all_of(shown, each.test)) for each in found]


def _closing_at_zero(shown: Test, bounds: list[Bound]) -> tuple[Test, list[Bound]]:
    """A most that is 0 under some condition is an offer that is closed then."""
    if len(bounds) == 1 and not (bounds[0].is_least or bounds[0].currency) and bounds[0].test is True:
        is_open, amount = without(bounds[0].amount, lambda value: value == 0)
        if is_open is not False:
            return all_of(shown, is_open), [evolve(bounds[0], amount=amount)]
    return shown, bounds


def _beyond(bound: Bound, cap: Exact) -> list[Bound]:
    """What is left of a bound where the group allows only so many anyway."""
    if bound.is_least or bound.currency:
        return [bound]
    binds, amount = without(bound.amount, lambda value: value >= cap)
    return [] if binds is False else [evolve(bound, amount=amount, test=all_of(bound.test, binds))]
