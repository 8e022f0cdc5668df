"""Converts New Recruit's modifiers that change other entries, by their `scope` and `affects`.

In Orbat an entry states its own price and categories. So each such modifier is turned round: it becomes an
effect on every entry that can receive it, under the condition that a sender is in the right place.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from attrs import frozen

from orbat.base.numbers import Exact

from .conversion_log import UnconvertibleError
from .convert_modifiers import ModifierEffect, effect_of
from .convert_queries import QueryTarget, exists, select_picks
from .convert_scopes import CHILD_KEYWORDS, TYPE_SCOPES, QueryContext
from .plan_game import GamePlan, Selector
from .plan_layout import PlannedEntry
from .read_nodes import DataNode, is_id
from .text_amounts import NumberExpr, PerExpr, format_amount
from .text_conditions import BoolExpr, MemberExpr, all_of, any_of, format_union

# Any other word in `affects` is the id of what the receivers must be.
_GIVING = ("add", "set-primary")
_AFFECTS_KEYWORDS = ("", "self", "entries", "recursive", "forces", "group")


@frozen(eq=False)
class _CrossEntryModifier:
    modifier: DataNode
    owner: DataNode
    senders: int
    # The entries that receive it by being its scope, and those that do by being inside its scope.
    as_scope: int
    inside_scope: int
    receiver_id: str
    # Equal for modifiers that do the same, whoever sends them.
    action: tuple[str | None, ...]


class CrossEntryModifiers:
    """`failures` holds, by the node that it is on, the rule for a modifier that cannot be converted."""

    def __init__(self, plan: GamePlan) -> None:
        self._plan = plan
        # By field and receiver.
        self._sent_to = defaultdict[tuple[str, PlannedEntry], list[_CrossEntryModifier]](list)
        context = cache(partial(QueryContext, plan))
        self._effect = cache(lambda sent, module: effect_of(sent.modifier, context(module, sent.senders)))
        self.failures = defaultdict[DataNode, list[str]](list)
        fields = {"category", "hidden", *plan.currencies, *(node.id for node in plan.game.all("constraint"))}
        for owner, senders in list(plan.nesting.by_node.items()):
            for modifier in owner.modifiers():
                is_of_text = not {"profiles", "rules"}.isdisjoint(modifier.affects)
                if modifier.is_cross_entry and modifier.get("field") in fields and not is_of_text:
                    register = partial(self._register, modifier, owner, senders)
                    self.failures[owner] += plan.log.attempt(register)
        # These were converted before it was known which entries can be in which category.
        plan.converted_queries.clear()

    def _register(self, modifier: DataNode, owner: DataNode, senders: int) -> list[str]:
        """Finds the entries that can receive the modifier. That needs no clause in the sender."""
        plan, nesting, affects = self._plan, self._plan.nesting, modifier.affects
        at = QueryContext(plan, plan.modules.shared[owner.file], senders)
        scope, field = at.scope(modifier), modifier.get("field", "")
        is_deep = "recursive" in affects
        involves_group = "group" in affects or owner.tag.endswith("Group")
        id, *more = [word for word in affects if word not in _AFFECTS_KEYWORDS] or ["any"]
        is_unknown = more or not (is_id(id) or id in plan.game.by_id or id in CHILD_KEYWORDS)
        is_of_forces = "forces" in affects and not (is_deep and "entries" in affects)
        if involves_group or is_unknown or is_of_forces or (is_deep and modifier.get("scope") == "parent"):
            what = modifier.get("affects") or "its scope"
            raise UnconvertibleError(modifier, f"a modifier that affects {what}")
        # This fails now, in the sender, if the modifier's conditions cannot be converted.
        effect_of(modifier, at)
        as_scope, inside = scope.entries if scope else 0, 0
        if scope and "entries" in affects:
            inside = nesting.children(as_scope or nesting.forces)
            inside = (inside | nesting.below(inside) if is_deep else inside) & nesting.selections
            as_scope &= nesting.selections if "self" in affects else 0
        wanted = nesting.loaded_with(at.module) & (nesting.everything if id == "any" else plan.matching(id))
        as_scope, inside = as_scope & wanted, inside & wanted
        receivers = as_scope | inside
        action = tuple(map(modifier.get, ("type", "value", "scope", "affects")))
        sent = _CrossEntryModifier(modifier, owner, senders, as_scope, inside, id, action)
        for receiver in nesting.each(receivers):
            self._sent_to[field, receiver].append(sent)
        if field == "category" and (category := plan.categories.get(modifier.get("value", ""))):
            category.record_modifier(modifier, receivers, bool(receivers & nesting.roots))
        return []

    def can_change(self, entry: PlannedEntry, field: str) -> bool:
        return (field, entry) in self._sent_to

    def effects_on(self, field: str, entry: PlannedEntry, at: QueryContext) -> Iterator[ModifierEffect]:
        """`at` is the entry's block. Modifiers that differ only in their senders become one effect."""
        merged: dict[object, tuple[_CrossEntryModifier, ModifierEffect, int]] = {}
        for sent in self._sent_to.get((field, entry), ()):
            effect = self._effect(sent, at.module)
            key: object = sent
            if field in ("category", "hidden") and not effect.times:
                key = (sent.action, effect.test, bool(sent.as_scope & at.entries))
            first, _, senders = merged.get(key, (sent, effect, 0))
            merged[key] = first, effect, senders | sent.senders
        for sent, effect, senders in merged.values():
            if effect.test is not False:
                yield self._receive(sent, effect, senders, at)

    def _receive(
        self, sent: _CrossEntryModifier, effect: ModifierEffect, senders: int, at: QueryContext
    ) -> ModifierEffect:
        """Restates the sender's effect for the receiver's block."""
        modifier, scope_word = sent.modifier, sent.modifier.get("scope", "self")
        is_additive = modifier.get("type") in ("increment", "decrement")
        test = effect.test if is_additive else effect.applies
        title = sent.owner if senders == sent.senders else self._describe_senders(sent)
        target = QueryTarget("", senders, title, test)

        # For each place where a sender can be: a selection of the senders, and a test that there is one.
        selections: list[str] = []
        tests: list[BoolExpr] = []
        scope = at.this if sent.as_scope & at.entries else None
        if sent.inside_scope & at.entries and scope_word == "self":
            names = self._sender_names(target, at.above, at)
            if "recursive" in modifier.affects:
                tests.append(MemberExpr("this", "within", names))
                selections.append(f"{format_union(names)} with this")
            else:
                tests.append(MemberExpr("parent", "is", names))
                selections.append(f"parent where (parent is {format_union(names)})")
        elif sent.inside_scope & at.entries and not scope:
            scope = at.scope(modifier)
        if scope:
            inside = select_picks(modifier, target, scope, at, deep=scope_word != "parent")
            selections += [inside.text] if inside else []
            tests.append(exists(inside))
            if scope.entries & senders and scope_word not in ("parent", *TYPE_SCOPES):
                names = self._sender_names(target, scope.entries, at)
                tests.append(MemberExpr(scope.text, "is", names))
                selections.append(f"{scope.text} where (this is {format_union(names)})")
        is_receiver = at.scope_is(at.this, sent.receiver_id)

        def times(value: Exact) -> NumberExpr:
            counted = f"sum of ({format_amount(effect.repeats)}) in" if effect.times else "count of"
            return PerExpr(value, f"{counted} ({format_union(selections)})")

        if is_additive and selections:
            return ModifierEffect(modifier, is_receiver, times)
        return ModifierEffect(modifier, all_of(is_receiver, any_of(*tests)))

    def _describe_senders(self, sent: _CrossEntryModifier) -> str:
        """Names a kind for what its entries do, as in `Gives Regimental Option to Infantry`."""
        modifier, by_id = sent.modifier, self._plan.game.by_id
        receiver = by_id[sent.receiver_id].name if sent.receiver_id in by_id else ""
        if modifier.get("field") == "hidden":
            return f"{'Hides' if modifier.flag('value') else 'Shows'} {receiver or 'options'}"
        category = by_id.get(modifier.get("value", ""))
        verb, preposition = ("Gives", "to") if modifier.get("type") in _GIVING else ("Takes", "from")
        return f"{verb} {category.name if category else 'a category'}" + (
            receiver and f" {preposition} {receiver}"
        )

    def _sender_names(self, target: QueryTarget, among: int, at: QueryContext) -> Selector:
        names = self._plan.selector(target.entries, among | target.entries, at.module, target.title)
        return target.filtered(names)
