"""New Recruit's modifiers that change other entries, as clauses of the entries that they change."""

from collections import defaultdict
from collections.abc import Iterator

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.exchange.importing.battlescribe import categories, convert_queries
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_conditions import is_one, present
from orbat.exchange.importing.battlescribe.convert_modifiers import Effect, effect
from orbat.exchange.importing.battlescribe.convert_queries import Picks, Wanted
from orbat.exchange.importing.battlescribe.convert_scopes import TYPE_SCOPES, Scope, Standpoint
from orbat.exchange.importing.battlescribe.plan_game import Vocabulary
from orbat.exchange.importing.battlescribe.plan_types import Entry
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import (
    Amount,
    Membership,
    Repeated,
    Test,
    all_of,
    any_of,
    either,
    figure,
    said,
)

_WORDS = ("", "self", "entries", "recursive", "forces", "group")


@frozen
class _Sending:
    """`anchors` are the targets that are the modifier's scope, and `beneath` those that stand in it."""

    modifier: Node
    owner: Node
    sources: int
    anchors: int
    beneath: int
    filter: str

    @property
    def words(self) -> list[str]:
        return self.modifier.get("affects", "").split(".")


class Remote:
    def __init__(self, words: Vocabulary) -> None:
        self._words, reach = words, words.reach
        self._sent = defaultdict[str, list[_Sending]](list)
        self._targets = defaultdict[str, int](int)
        self._views: dict[object, Standpoint] = {}
        self.failed = defaultdict[Node, list[str]](list)
        constraints = {
            node.id for file in words.game.files for node in file.nodes if node.tag == "constraint"
        }
        fields = {"category", "hidden", *words.currencies, *constraints}
        for owner, sources in list(reach.by_node.items()):
            for modifier in owner.modifiers():
                is_shown = not {"profiles", "rules"}.isdisjoint(modifier.get("affects", "").split("."))
                if categories.is_remote(modifier) and modifier.get("field") in fields and not is_shown:
                    self.failed[owner] += words.tally.attempt(lambda: self._send(modifier, owner, sources))  # noqa: B023

    def _send(self, modifier: Node, owner: Node, sources: int) -> list[str]:
        words, reach = self._words, self._words.reach
        part = words.parts.shared[owner.file]
        at, affects = Standpoint(words, part, sources), modifier.get("affects", "self").split(".")
        scope, field = at.scope(modifier), modifier.get("field", "")
        is_deep = "recursive" in affects
        if (
            "group" in affects
            or owner.tag.endswith("Group")
            or (is_deep and modifier.get("scope") == "parent")
        ):
            raise Unconvertible(modifier, f"a modifier that affects {modifier.get('affects') or 'its scope'}")
        effect(modifier, at)
        anchors = scope.entries if scope else 0
        beneath = 0
        if scope and "entries" in affects:
            beneath = reach.children(anchors or reach.forces)
            beneath = (beneath | reach.below(beneath) * is_deep) & reach.selections
        filter = next((word for word in affects if word not in _WORDS), "any")
        wanted = reach.company(part) & (reach.everything if filter == "any" else words.matching(filter))
        anchors &= wanted if "self" in affects or "entries" not in affects else 0
        anchors &= reach.everything if "entries" not in affects else reach.selections
        sending = _Sending(modifier, owner, sources, anchors, beneath & wanted, filter)
        targets = sending.anchors | sending.beneath
        self._sent[field].append(sending)
        self._targets[field] |= targets
        if field == "category":
            category = words.categories.get(modifier.get("value", ""))
            categories.change(category, modifier, targets, bool(targets & reach.roots))
        return []

    def reaches(self, entry: Entry, field: str) -> bool:
        return bool(self._targets.get(field, 0) & entry.bit)

    def effects(self, entry: Entry, field: str, at: Standpoint) -> Iterator[Effect]:
        """`at` is the entry's own block. Senders that differ only in who they are share one condition."""
        alike: dict[object, tuple[_Sending, Effect, int]] = {}
        for sending in self._sent[field] if self.reaches(entry, field) else ():
            if (sending.anchors | sending.beneath) & entry.bit:
                key = (sending.sources, at.part)
                view = self._views[key] = self._views.get(key) or Standpoint(
                    self._words, at.part, sending.sources
                )
                sent, get = effect(sending.modifier, view), sending.modifier.get
                same = (
                    *map(get, ("type", "value", "scope", "affects")),
                    sent.test,
                    sending.anchors & entry.bit,
                )
                key_of = same if field in ("category", "hidden") and not sent.times else sending
                first, _, sources = alike.get(key_of, (sending, sent, 0))
                alike[key_of] = first, sent, sources | sending.sources
        for sending, sent, sources in alike.values():
            if sent.test is not False:
                yield self._received(sending, sent, sources, entry, at)

    def _received(
        self, sending: _Sending, sent: Effect, sources: int, entry: Entry, at: Standpoint
    ) -> Effect:
        modifier = sending.modifier
        is_counted = modifier.get("type") in ("increment", "decrement")
        test = sent.test if is_counted else sent.applies
        given = self._words.categories.get(modifier.get("value", ""))
        about = f"Giver of {given.name}" if given and sources != sending.sources else sending.owner
        wanted = Wanted("", sources, about, "" if test is True else said(test))
        found: list[Picks] = []
        tests: list[Test] = []
        scopes = [at.this] if sending.anchors & entry.bit else []
        if sending.beneath & entry.bit and modifier.get("scope", "self") == "self":
            names = self._called(wanted, at.above, at)
            is_deep = "recursive" in sending.words
            tests.append(
                Membership("this", "within", names) if is_deep else Membership("parent", "is", names)
            )
            found.append(
                Picks(f"{either(names)} with this" if is_deep else f"parent where ({said(tests[0])})", names)
            )
        elif sending.beneath & entry.bit and not scopes:
            scopes += filter(None, [at.scope(modifier)])
        for scope in scopes:
            inside = convert_queries.picks(modifier, wanted, scope, at, modifier.get("scope") != "parent")
            found += [inside] if inside else []
            tests.append(present(inside))
            if scope.entries & sources and modifier.get("scope") not in ("parent", *TYPE_SCOPES):
                names = self._called(wanted, scope.entries, at)
                tests.append(Membership(scope.text, "is", names))
                found.append(Picks(f"{scope.text} where (this is {either(names)})", names))
        passes = is_one(Scope("this", entry.bit), sending.filter, at)

        def times(value: Exact) -> Amount:
            senders = either(each.text for each in found)
            if sent.times:
                return Repeated(value, f"sum of ({figure(sent.times(1))}) in ({senders})")
            return Repeated(value, f"count of ({senders})")

        if is_counted and found:
            return Effect(modifier, passes, times)
        return Effect(modifier, all_of(passes, any_of(*tests)))

    def _called(self, wanted: Wanted, among: int, at: Standpoint) -> tuple[str, ...]:
        names = self._words.words(wanted.entries, among | wanted.entries, at.part, wanted.about)
        return (f"({either(names)} where ({wanted.where}))",) if wanted.where else names
