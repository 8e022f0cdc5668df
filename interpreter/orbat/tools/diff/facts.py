"""All that a sheet or a ruleset states, cut into facts that can be compared one by one. Offers are apart."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from attrs import evolve, frozen

from orbat.analysis.bounds import fixed_limit, fixed_price
from orbat.base.text import fold, listed
from orbat.describe import phrasing
from orbat.engine.plans import Engine
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import Book, C, ResolvedEntry, Ruleset, Tiers
from orbat.model.symbols import POINTS
from orbat.tools.diff.identities import books_in_play
from orbat.tools.diff.meaning import Meanings

T = TypeVar("T")


@frozen
class Fact:
    """Facts with one `topic` take each other's place. One with no topic is only there or not."""

    aspect: str
    words: str
    meaning: Hashable
    topic: Hashable = None
    said: tuple[clauses.Clause, ...] = ()


class Facts:
    """Of one of the two rulesets."""

    def __init__(self, ruleset: Ruleset, meanings: Meanings) -> None:
        self.ruleset = ruleset
        self.engine = Engine(ruleset)
        self._meanings = meanings

    def of_ruleset(self) -> Iterator[Fact]:
        ruleset, of = self.ruleset, self._meanings.of
        for setting in ruleset.settings:
            aspect, topic = f"setting {setting.symbol.name}", of(setting.symbol)
            meaning = of((setting.default, bool(setting.fixed)))
            yield Fact(aspect, phrasing.setting_words(setting), meaning, topic)
            if setting.choices:
                words = listed(setting.choices, "or")
                yield Fact(f"choices of {aspect}", words, of(frozenset(setting.choices)), ("choices", topic))
        yield from (Fact("currency", each, of(each)) for each in ruleset.currencies if each != POINTS)
        stats = {(fold(stat.name), stat in ruleset.rolls): stat.name for stat in ruleset.stats}
        for (name, roll), written in stats.items():
            yield Fact("stat", written + ", a dice roll" * roll, (name, roll), name)

    def of_book(self, book: Book) -> Iterator[Fact]:
        yield Fact("title", book.symbol.name, fold(book.symbol.name), "title")
        yield from (Fact("category", each.name, self._meanings.of(each)) for each in book.categories)
        yield from self._listed(book.army)

    def of_entry(self, resolved: ResolvedEntry) -> Iterator[Fact]:
        yield Fact("name", resolved.symbol.name, fold(resolved.symbol.name), "name")
        yield Fact("sort", resolved.symbol.sort, resolved.symbol.sort, "sort")
        yield self.cost("cost", resolved.costs, resolved.sized)
        bounds = fixed_limit(resolved.limits)
        yield self._decided(
            "limit", resolved.limits, phrasing.limit_words(resolved.limits, self.engine), bounds
        )
        for aspect, labels in (("category", resolved.categories), ("charged to", resolved.charges)):
            yield self._decided(aspect, labels, phrasing.category_words(labels))
        for kind in sorted(resolved.kinds, key=lambda kind: kind.name):
            yield Fact("is", kind.name, self._meanings.of(kind), self._meanings.of(kind))
        for label in resolved.conditional_kinds:
            yield self._one("is", label.symbol.name + phrasing.condition_words(label), label, label.symbol)
        for stat, values in _grouped(resolved.profile, lambda value: value.stat):
            words = phrasing.profile_words(values, self.ruleset)
            yield Fact(stat.name, words, self._meanings.of(values), "profile", values)
        for aspect, names in (("aka", resolved.akas), ("id", resolved.ids)):
            yield from (
                Fact(aspect, name, fold(name)) for name in {fold(each): each for each in names}.values()
            )
        if resolved.whole:
            yield Fact("a whole army of", resolved.whole.name, self._meanings.of(resolved.whole), "whole")
        yield from self._listed(resolved)

    def cost(self, aspect: str, costs: Tiers[clauses.Cost], sized: bool) -> Fact:
        amounts = fixed_price(costs, self.ruleset)
        words = phrasing.cost_words(costs, self.engine, sized)
        fact = self._decided(aspect, costs, words, None if amounts is None else frozenset(amounts))
        return evolve(fact, meaning=(fact.meaning, sized, bool(costs) and costs[0][0].for_all_models))

    def compounding_changes(self) -> dict[str, list[clauses.StatChange]]:
        """By stat, the changes built on `usual`, in the order in which they are made."""
        found = {
            change: None
            for book in books_in_play(self.ruleset)
            for resolved in (book.army, *book.entries.values())
            for change in _stat_changes((*resolved.stat_changes, *resolved.offers))
            if model.has_usual(change.value)
        }
        ordered = sorted(found, key=lambda change: change.rank)
        return {name: list(same) for name, same in _grouped(ordered, lambda change: fold(change.stat.name))}

    def _listed(self, resolved: ResolvedEntry) -> Iterator[Fact]:
        """The clauses that add up, which the army has as well as an entry."""
        for included in (*resolved.has, *resolved.brings, *resolved.defaults):
            yield self._one(included.word, phrasing.included_words(included), included, included.entry)
        for rule in resolved.rules:
            yield self._one(phrasing.rule_title(rule), phrasing.rule_words(rule), rule, "rule")
        for change in resolved.stat_changes:
            aspect, _, words = phrasing.clause_words(change, self.ruleset).partition(": ")
            yield self._one(aspect, words, change, change.stat)
        for show in resolved.shows:
            words = phrasing.expression_words(show.value) + phrasing.condition_words(show)
            yield self._one(f"show {show.label}", words, show, "show")
        for ban in resolved.bans:
            yield self._one(
                "ban", phrasing.as_written(ban.span) + phrasing.condition_words(ban), ban, ban.picks
            )
        yield from (self._one("note", f'"{note.text}"', note, "note") for note in resolved.notes)
        for currency, limits in _grouped(resolved.set_limits, lambda limit: limit.value.dimension):
            each = (phrasing.expression_words(one.value) + phrasing.condition_words(one) for one in limits)
            yield Fact(
                f"{currency} limit", ", otherwise ".join(each), self._meanings.of(limits), "limit", limits
            )

    def _one(self, aspect: str, words: str, clause: clauses.Clause, topic: object) -> Fact:
        return Fact(aspect, words, self._meanings.of(clause), self._meanings.of(topic), (clause,))

    def _decided(self, aspect: str, tiers: Tiers[clauses.Clause], words: str, fixed: object = None) -> Fact:
        meaning = (
            self._meanings.of(fixed) if fixed is not None else tuple(map(self._meanings.in_any_order, tiers))
        )
        return Fact(aspect, words, meaning, aspect, tuple(clause for tier in tiers for clause in tier))


def _grouped(said: Iterable[C], key: Callable[[C], T]) -> Iterator[tuple[T, tuple[C, ...]]]:
    groups: dict[T, list[C]] = {}
    for clause in said:
        groups.setdefault(key(clause), []).append(clause)
    return ((name, tuple(group)) for name, group in groups.items())


def _stat_changes(said: Iterable[clauses.Clause]) -> Iterator[clauses.StatChange]:
    for clause in said:
        if isinstance(clause, clauses.StatChange):
            yield clause
        elif isinstance(clause, clauses.Offer):
            yield from _stat_changes(clause.block)
