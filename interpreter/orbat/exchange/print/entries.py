"""One entry of the army book: its price, profile, options and rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from attrs import evolve, field, frozen

from orbat.base.findings import own_words
from orbat.base.text import fold, joined
from orbat.check.checker import Checker
from orbat.describe import phrasing
from orbat.describe.rules import English, sentence
from orbat.exchange.print.captions import FEW_STATS
from orbat.exchange.print.contents import Contents
from orbat.exchange.print.offers import Offers
from orbat.exchange.print.options import LONGEST_PRICE, Options
from orbat.exchange.print.profiles import Note, Profile, Stats, layouts_of, one_of_each_name, profile_of
from orbat.model import clauses
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.tools.diff.changes import Change
from orbat.tools.diff.telling import change_words

_MOST_FORCES_NAMED = 3
_BRIEF_LINES = 2
_TOPICS = ("Price", "Limit", "Comes with", "Brings", "By default", "Options", "Rules", "Special rules")


@frozen
class Line:
    """`say` is the author's own wording of a rule. A variant has added or altered what is `changed`.

    In an entry, lines stand together under their `topic`.
    """

    text: str
    name: str = ""
    say: str = ""
    changed: bool = False
    topic: str = "Rules"


@frozen
class Entry:
    """`inner` are the entries declared inside it that have more to say than a price.

    A `brief` one has only lines, so few that they can follow its name.
    """

    name: str
    aka: str
    kinds: str
    price: str
    profile: Profile
    lines: tuple[Line, ...]
    notes: tuple[str, ...]
    changes: tuple[str, ...]
    inner: tuple["Entry", ...]
    brief: bool = field(init=False)

    @brief.default
    def _is_brief(self) -> bool:
        more = self.notes or self.changes or self.inner or self.profile != Profile()
        return not more and len(self.lines) <= _BRIEF_LINES and not any(line.say for line in self.lines)


class Entries:
    """Writes up the sheets of a ruleset's own book. `changes` are what its variants do to it."""

    def __init__(self, checker: Checker, changes: Sequence[Change], contents: Contents) -> None:
        self._engine, self._ruleset = checker.engine, checker.ruleset
        sheets = checker.ruleset.main.entries
        forces = [symbol.name for symbol in sheets if symbol.sort == "force"]
        apart = joined(forces, "or") if len(forces) <= _MOST_FORCES_NAMED else "its forces"
        self._contents, self._captions = contents, contents.captions
        home = f"the army (not counting {apart})" if forces else "the army"
        self.english = English(home, label=self._captions.label, sized=_sized(checker.ruleset))
        self.options = Options(checker, self.english, self._captions.imported)
        self._offers = Offers(checker.engine, self.options)
        self._causes = {change.cause for change in changes}
        self._changed_places = {cause.span for cause in self._causes if cause}
        self._changes: defaultdict[ResolvedEntry, list[Change]] = defaultdict(list)
        for change in changes:
            self._changes[change.entry or change.book.army].append(change)
        self._caption = {
            resolved: self._captions.of(resolved, self._stats(resolved)) for resolved in contents.entries
        }
        self._layouts = layouts_of(row for each in self._caption.values() for _, row in each.rows)
        uses = Counter(text for each in self._caption.values() for text in set(each.texts))
        self.glossary = one_of_each_name({text: times for text, times in uses.items() if times > 1})

    def kinds(self, resolved: ResolvedEntry) -> tuple[Symbol, ...]:
        return self._caption[resolved].kinds

    def entry(
        self, resolved: ResolvedEntry, told_apart: Collection[clauses.Rule], own_row: bool = True
    ) -> Entry:
        """The rules in `told_apart` are left out."""
        symbol, owned, caption = resolved.symbol, self._contents.inside[resolved], self._caption[resolved]
        price, lines = self.options.price(resolved) or self._price_by_model(resolved), []
        if (alone := self.options.price_alone(resolved)) or len(price) > LONGEST_PRICE:
            price, lines = (
                alone and f"{alone} without options",
                [Line(sentence(price), "Price", topic="Price")],
            )
        lines += [*self.lines(resolved, told_apart), *self._standing(resolved)]
        named = dict.fromkeys(text.name for text in caption.texts if text in self.glossary)
        # Where the glossary has it under much the same name, the reader needs no pointer.
        others = [name for name in named if name != symbol.name]
        if not all(fold(name) in fold(symbol.name) or fold(symbol.name) in fold(name) for name in others):
            lines.append(Line(f"{', '.join(others)}.", "Special rules", topic="Special rules"))
        if len(lines) == 1 and not own_row and lines[0].topic in ("Price", "Special rules"):
            lines = [evolve(lines[0], name="")]
        lines.sort(key=lambda line: _TOPICS.index(line.topic))
        rows = [*caption.rows] * own_row
        if symbol.sort == "item" and len(rows) == 1 and 0 < len(rows[0][1]) <= FEW_STATS:
            lines[:0], rows = (Line(value, stat) for stat, value in rows[0][1]), []
        for each in sorted(owned, key=lambda each: each.symbol.sort == "item"):
            rows += self._caption[each].rows
        profile = profile_of(rows, self._layouts)
        own = (text for text in caption.texts if text not in self.glossary)
        here = (Note("", text.text) if text.name == symbol.name else text for text in own)
        inner = (self.entry(each, told_apart, own_row=False) for each in owned)
        changes = (
            sentence(change_words(change))
            for change in self._changes[resolved]
            if change.aspect != "note" and change.cause not in told_apart
        )
        return Entry(
            symbol.name,
            ", ".join(resolved.akas),
            self._captions.labels(caption.kinds),
            price,
            evolve(profile, remarks=(*profile.remarks, *here)),
            tuple(dict.fromkeys(lines)),
            caption.notes,
            tuple(dict.fromkeys(changes)),
            tuple(each for each in inner if each.lines or not each.brief),
        )

    def _price_by_model(self, resolved: ResolvedEntry) -> str:
        """For a unit that has no price but that of the one sort of model that it must take."""
        options = self._engine.compiled(resolved).options
        musts = (
            choice for offer in resolved.offers if offer.must and not offer.when for choice in offer.choices
        )
        models = {options[each.symbol, each.category] for each in musts if each.symbol.sort == "model"}
        if resolved.symbol.sort != "unit" or len(models) != 1:
            return ""
        price = self.options.price(*models)
        return f"{price} per model" if price[:1].isdigit() and len(price) < LONGEST_PRICE // 2 else ""

    def lines(self, resolved: ResolvedEntry, told_apart: Collection[clauses.Rule] = ()) -> Iterator[Line]:
        """What the army has in common with an entry."""
        english = self.options.english(resolved)
        lists = {"Comes with": resolved.has, "Brings": resolved.brings, "By default": resolved.defaults}
        for name, included in lists.items():
            symbols = (
                f"{each.number or ''} {each.entry.name}{english.proviso(each)}".strip() for each in included
            )
            if included:
                yield Line(
                    f"{', '.join(symbols)}.", name, changed=not self._causes.isdisjoint(included), topic=name
                )
        # The top level holds every unit that has a category without anyone's saying so.
        said = [each for each in resolved.offers if any(one.span != one.symbol.span for one in each.choices)]
        for offer, words in self._offers.sentences(said, resolved):
            yield self._line(words, offer, "Options")
        for clause in (
            *resolved.set_limits,
            *resolved.stat_changes,
            *resolved.conditional_kinds,
            *resolved.bans,
        ):
            yield self._line(self.options.clause(clause, english), clause)
        yield from (self.rule(rule, resolved) for rule in resolved.rules if rule not in told_apart)

    def rule(self, rule: clauses.Rule, holder: ResolvedEntry) -> Line:
        english = self.options.english(holder)
        say = own_words(rule.say, rule.citation)
        changed = self.changed(holder, phrasing.rule_title(rule))
        name = self._captions.rule_name(rule.name) + " (advice)" * rule.advice
        return Line(sentence(english.rule(rule)), name.strip(), say, changed)

    def changed(self, resolved: ResolvedEntry, aspect: str) -> bool:
        return any(change.aspect.endswith(aspect) for change in self._changes[resolved])

    def _line(self, words: str, clause: clauses.Clause, topic: str = "Rules") -> Line:
        return Line(sentence(words), changed=clause.span in self._changed_places, topic=topic)

    def _standing(self, resolved: ResolvedEntry) -> Iterator[Line]:
        for ban in self.options.bans_on(resolved):
            yield self._line(f"may not be taken{self.english.proviso(ban)}", ban, "Limit")
        if limit := self.options.limit(resolved):
            yield Line(sentence(limit), changed=self.changed(resolved, "limit"), topic="Limit")
        if any(label.when for tier in resolved.categories for label in tier):
            yield Line(sentence(self.options.categories(resolved.categories, resolved, "none")), "Category")
        if resolved.charges:
            charged = self.options.categories(resolved.charges, resolved, "the same category as its holder's")
            words = f"its points are charged to {charged}"
            yield Line(sentence(words), changed=self.changed(resolved, "charged to"))
        if resolved.whole:
            yield Line(f"A whole army, chosen by the rules of {resolved.whole.name}.")

    def _stats(self, resolved: ResolvedEntry) -> Stats:
        values: defaultdict[Symbol, list[clauses.ProfileValue]] = defaultdict(list)
        for value in resolved.profile:
            values[value.stat].append(value)
        stats = (stat for stat in self._ruleset.stats if stat in values)
        return [(stat.name, phrasing.profile_words(values[stat], self._ruleset)) for stat in stats]


def _sized(ruleset: Ruleset) -> frozenset[Symbol]:
    """The units that are priced by the model, and those of their kinds that only units have."""
    sheets = [resolved for book in ruleset.books.values() for resolved in book.entries.values()]
    mixed = {kind for resolved in sheets if resolved.symbol.sort != "unit" for kind in resolved.kinds}
    sized = {symbol for resolved in sheets if resolved.sized for symbol in (resolved.symbol, *resolved.kinds)}
    return frozenset(symbol for symbol in sized - mixed if symbol.sort != "category")
