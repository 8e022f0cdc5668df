"""The entries of an army book: which it has, and each one's price, profile, options and rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, get_args

from attrs import evolve, field, frozen

from orbat.analysis.always_true_or_false import Certainty
from orbat.analysis.bounds import fixed_price
from orbat.base.findings import own_words
from orbat.base.text import fold
from orbat.check.checker import Checker
from orbat.describe.clauses import NO_LIMIT, ClauseDescriber
from orbat.describe.english_clauses import LONGEST_PRICE, BookDescriber, is_inner, main_category
from orbat.describe.english_offers import OfferDescriber
from orbat.describe.notes import Stats, changeable, printed_entry
from orbat.describe.picks import costs_of, format_costs
from orbat.describe.values import sentence
from orbat.engine.roster_items import Roster, RosterItem
from orbat.exchange.print import profiles
from orbat.exchange.print.profiles import FEW_STATS, NamedText, NoteSorter, StatBlock
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol, any_of
from orbat.tools.diff.changes import Difference
from orbat.tools.diff.properties import Aspect
from orbat.tools.diff.summary import describe_difference

_BRIEF_LINES = 2
_ABOUT_UNLOCKS = "Whatever is unlocked below needs a slot of its own, from the force that it is in."
Rules = Collection[clauses.Rule]
# In the order in which an entry gives them.
Topic = Literal[
    "Sizes", "Price", "Limit", "Comes with", "Brings", "By default", "Options", "Rules", "Special rules"
]


@frozen
class BookLine:
    """`say` is the author's own wording of a rule. `changed` marks what a variant added or altered.

    In an entry, lines stand together under their `topic`.
    """

    text: str
    name: str = ""
    say: str = ""
    changed: bool = False
    topic: Topic = "Rules"


@frozen
class BookEntry:
    """`inner` are the entries declared inside it that have more to say than a price.

    A `brief` entry has nothing but a line or two, which can follow its name.
    """

    name: str
    aka: str
    kinds: str
    price: str
    profile: StatBlock
    lines: tuple[BookLine, ...]
    notes: tuple[str, ...]
    changes: tuple[str, ...]
    inner: tuple["BookEntry", ...]
    brief: bool = field(init=False)

    @brief.default
    def _is_brief(self) -> bool:
        more = self.notes or self.changes or self.inner or self.profile != StatBlock()
        return not more and len(self.lines) <= _BRIEF_LINES and not any(line.say for line in self.lines)


class BookContents:
    """`entries` are the book's own entries, and those of its libraries that a roster can reach.

    Each is either `outermost`, or printed `inside` another. `lists` are the kinds that some offer names.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        book, self.sorter = ruleset.main, NoteSorter(ruleset)
        files = {each.span.source for each in (book.symbol, *ruleset.variants)}
        waiting = [book.army, *(each for each in book.entries.values() if each.symbol.span.source in files)]
        holders: dict[ResolvedEntry, set[ResolvedEntry]] = {resolved: set() for resolved in waiting}
        self.lists: set[Symbol] = set()
        while waiting:
            resolved = waiting.pop()
            for choice in _named_in((*resolved.offers, *resolved.has, *resolved.brings)):
                if choice.by:
                    self.lists.add(choice.by)
                if found := book.entries.get(choice.symbol):
                    if found not in holders:
                        waiting.append(found)
                    holders.setdefault(found, set()).add(resolved)
        self.entries = [resolved for resolved in book.entries.values() if resolved in holders]
        self.inside: defaultdict[ResolvedEntry, list[ResolvedEntry]] = defaultdict(list)
        self.outermost: list[ResolvedEntry] = []
        above: dict[ResolvedEntry, ResolvedEntry | None] = dict.fromkeys(self.entries)
        for resolved in self.entries:
            if resolved.symbol.owner and is_inner(resolved):
                above[resolved] = book.entries.get(resolved.symbol.owner)
            elif self.sorter.imported:
                above[resolved] = self._only_holder(resolved, holders[resolved])
        for resolved, holder in above.items():
            is_placed = holder in above and not _is_in_a_cycle(resolved, above)
            (self.inside[holder] if holder and is_placed else self.outermost).append(resolved)

    def _only_holder(self, resolved: ResolvedEntry, holders: set[ResolvedEntry]) -> ResolvedEntry | None:
        """Imported games often declare separately what only one entry uses. It is printed inside that one."""
        if len(holders) != 1 or main_category(resolved) or resolved.kinds & self.lists:
            return None
        [holder] = holders
        return None if {resolved.symbol.sort, holder.symbol.sort} & {"force", "army"} else holder


def _is_in_a_cycle(start: ResolvedEntry, above: dict[ResolvedEntry, ResolvedEntry | None]) -> bool:
    seen, resolved = set(), above[start]
    while resolved and resolved not in seen:
        seen.add(resolved)
        resolved = above.get(resolved)
    return start in seen


def _named_in(block: Iterable[clauses.Clause]) -> Iterator[clauses.Choice]:
    for clause in block:
        if isinstance(clause, clauses.Including):
            yield clauses.Choice(clause.span, clause.entry)
        elif isinstance(clause, clauses.Offer):
            yield from clause.choices
            yield from _named_in(clause.block)


class EntryWriter:
    """Writes the entries of a ruleset's own book. `changes` are what its variants do to it."""

    def __init__(self, ruleset: Ruleset, changes: Sequence[Difference]) -> None:
        self._checker, self.contents = Checker(ruleset), BookContents(ruleset)
        self._engine, self.sorter = self._checker.engine, self.contents.sorter
        self.describer = BookDescriber(ruleset, self.sorter.label, self.sorter.imported)
        self._causes = {change.cause for change in changes}
        self._changed_places = {cause.span for cause in self._causes if cause}
        self._changes: defaultdict[ResolvedEntry, list[Difference]] = defaultdict(list)
        for change in changes:
            self._changes[change.entry or change.book.army].append(change)
        self._decide = _certainty(ruleset).decide
        profile, entries = ClauseDescriber(ruleset).profile, self.contents.entries
        self.notes = {
            each: self.sorter.of(each, printed_entry(each, list(profile(each.profile).items()), self._decide))
            for each in entries
        }
        self._column_sets = profiles.column_sets(self.notes.values())
        uses = Counter(text for each in self.notes.values() for text in set(each.texts))
        self.glossary = profiles.one_of_each_name({text: times for text, times in uses.items() if times > 1})

    def entry(self, resolved: ResolvedEntry, shared_rules: Rules = (), own_row: bool = True) -> BookEntry:
        """The `shared_rules` are left out. Without `own_row`, its stats are in its holder's table."""
        symbol, owned, notes = resolved.symbol, self.contents.inside[resolved], self.notes[resolved]
        price, lines = self.describer.price(resolved) or self._price_by_model(resolved), []
        if (alone := self._price_alone(resolved)) or len(price) > LONGEST_PRICE:
            lines.append(BookLine(sentence(price), "Price", topic="Price"))
            price = alone and f"{alone} without options"
        lines += [*self.lines(resolved, shared_rules), *self._place_in_army(resolved)]
        named = dict.fromkeys(text.name for text in notes.texts if text in self.glossary)
        # Where the glossary has it under much the same name, the reader needs no pointer.
        others = [name for name in named if name != symbol.name]
        if not all(fold(name) in fold(symbol.name) or fold(symbol.name) in fold(name) for name in others):
            lines.append(BookLine(f"{', '.join(others)}.", "Special rules", topic="Special rules"))
        if len(lines) == 1 and not own_row and lines[0].topic in ("Price", "Special rules"):
            lines = [evolve(lines[0], name="")]
        lines.sort(key=lambda line: get_args(Topic).index(line.topic))
        rows = list(notes.rows) if own_row else []
        if symbol.sort == "item" and len(rows) == 1 and 0 < len(rows[0][1]) <= FEW_STATS:
            lines[:0], rows = (BookLine(value, stat) for stat, value in rows[0][1]), []
        for each in sorted(owned, key=lambda each: each.symbol.sort == "item"):
            rows += self.notes[each].rows
        own = (text for text in notes.texts if text not in self.glossary)
        here = (NamedText("", text.text) if text.name == symbol.name else text for text in own)
        inner = (self.entry(each, shared_rules, own_row=False) for each in owned)
        changes = (
            sentence(describe_difference(change))
            for change in self._changes[resolved]
            if change.aspect is not Aspect.NOTE and change.cause not in shared_rules
        )
        return BookEntry(
            symbol.name,
            ", ".join(resolved.akas),
            self.sorter.labels(notes.kinds),
            price,
            profiles.stat_block(rows, self._column_sets, here),
            tuple(dict.fromkeys(lines)),
            notes.notes,
            tuple(dict.fromkeys(changes)),
            tuple(each for each in inner if each.lines or not each.brief),
        )

    def stat_block(self, rows: Iterable[tuple[str, Stats]]) -> StatBlock:
        return profiles.stat_block(rows, self._column_sets, ())

    def _price_alone(self, resolved: ResolvedEntry) -> str:
        """What a unit that is priced by a formula comes to in a roster with nothing else in it."""
        option = self._engine.army.compiled.options.get((resolved.symbol, None))
        if option is None or resolved.sized or fixed_price(resolved.costs, self._engine.ruleset) is not None:
            return ""
        parts = (part for tier in option.costs for cost in tier for part in (cost.when, *cost.price.values()))
        if any(map(_is_agreed_by_players, model.everything_in(*parts))):
            return ""
        army = self._checker.check_roster(Roster(items=[RosterItem(option, 1)])).army
        bought = [pick for pick in army.children if pick.option is option and pick.bought] if army else []
        return format_costs(costs_of(bought[:1], self._engine), self._engine.ruleset)

    def _price_by_model(self, resolved: ResolvedEntry) -> str:
        """For a unit that has no price but that of the one sort of model that it must take."""
        options = self._engine.compiled(resolved).options
        musts = (each for offer in resolved.offers if offer.must and not offer.when for each in offer.choices)
        models = {options[each.symbol, each.category] for each in musts if each.symbol.sort == "model"}
        if resolved.symbol.sort != "unit" or len(models) != 1:
            return ""
        price = self.describer.price(models.pop())
        return f"{price} per model" if price[:1].isdigit() and len(price) < LONGEST_PRICE // 2 else ""

    def lines(self, resolved: ResolvedEntry, shared_rules: Rules = ()) -> Iterator[BookLine]:
        """The lines that the army can have as well as an entry."""
        describer = self.describer.inside(resolved)
        lists: dict[Topic, tuple[clauses.Including, ...]] = {
            "Comes with": resolved.has,
            "Brings": resolved.brings,
            "By default": resolved.defaults,
        }
        for topic, included in lists.items():
            if included:
                changed = not self._causes.isdisjoint(included)
                yield BookLine(f"{describer.included(included)}.", topic, changed=changed, topic=topic)
        offers = resolved.offers
        # The army also has an offer that nobody wrote, of every unit that has a category.
        written = [each for each in offers if any(one.span != one.symbol.span for one in each.choices)]
        for offer, words in OfferDescriber(resolved, self.describer, self._engine).sentences(written):
            yield self._line(words, offer, "Options")
        others = (*resolved.set_limits, *resolved.stat_changes, *resolved.conditional_kinds, *resolved.bans)
        for clause in (*others, *changeable(resolved, self._decide)):
            yield self._line(describer.sentence_for(clause), clause)
        if resolved.unlocks:
            yield BookLine(_ABOUT_UNLOCKS, "Unlocks")
            for unlock in resolved.unlocks:
                say = own_words(unlock.grant.say, unlock.grant.citation) if unlock.grant else ""
                yield evolve(self._line(describer.sentence_for(unlock), unlock), say=say)
        yield from (self.rule(rule, resolved) for rule in resolved.rules if rule not in shared_rules)

    def rule(self, rule: clauses.Rule, holder: ResolvedEntry) -> BookLine:
        words = self.describer.inside(holder).sentence_for(rule)
        name = self.sorter.rule_name(rule.name) + (" (advice)" if rule.advice else "")
        changed = any(change.cause is rule for change in self._changes[holder])
        return BookLine(sentence(words), name.strip(), own_words(rule.say, rule.citation), changed)

    def changed(self, resolved: ResolvedEntry, label: str) -> bool:
        return any(change.label == label for change in self._changes[resolved])

    def _line(self, words: str, clause: clauses.Clause, topic: Topic = "Rules") -> BookLine:
        return BookLine(sentence(words), changed=clause.span in self._changed_places, topic=topic)

    def _place_in_army(self, resolved: ResolvedEntry) -> Iterator[BookLine]:
        """Its bans, its limit and its categories."""
        describer = self.describer.inside(resolved)
        for ban in self.describer.bans_on(resolved):
            yield self._line(f"may not be taken{self.describer.english.guard(ban)}", ban, "Limit")
        if (limit := describer.limit(resolved.limits)) != NO_LIMIT:
            yield BookLine(sentence(limit), changed=self.changed(resolved, "limit"), topic="Limit")
        if any(label.when for tier in resolved.categories for label in tier):
            yield BookLine(sentence(describer.category(resolved.categories)), "Category")
        if resolved.charges:
            category = describer.category(resolved.charges, otherwise="the same category as its holder's")
            changed = self.changed(resolved, "charged to")
            yield BookLine(f"Its points are charged to {category}.", changed=changed)
        if resolved.whole:
            yield BookLine(f"A whole army, chosen by the rules of {resolved.whole.name}.")


def _certainty(ruleset: Ruleset) -> Certainty:
    """It knows the kinds that nothing in these books has, such as those of a game's other factions."""
    entries = [each for book in ruleset.books.values() for each in book.entries.values()]
    in_use = {kind for each in entries for kind in each.kinds} | ruleset.conditional_kinds
    in_use |= {any_of(each.symbol.sort) for each in entries}
    return Certainty(lambda symbol: symbol.sort == "kind" and symbol not in in_use, has_refunds=lambda: True)


def _is_agreed_by_players(node: model.Expression) -> bool:
    is_switch = isinstance(node, model.Truth) and isinstance(node.value, Symbol)
    return is_switch or isinstance(node, model.AgreedLimit | model.SettingValue)
