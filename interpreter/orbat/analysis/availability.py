"""Whether an entry may be taken, answered before it is added to a roster.

The workbench's menus, the editor's completions, lint and the army book all ask here. A condition is judged on
the roster as it is, which may already have the pick. Where only the finished roster can tell, the answer is
yes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from orbat.analysis.bounds import fixed_limit
from orbat.analysis.conditions import any_true, partial_answer
from orbat.base.spans import Span
from orbat.engine.entries import CompiledEntry, CompiledOffer, Engine, Option
from orbat.engine.picks import EvaluationError, Pick, StepLimitError
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Narrowing
from orbat.model.ruleset import ResolvedEntry, Ruleset, Tiers
from orbat.model.symbols import PLAIN, Symbol

_NO_ANSWER = (EvaluationError, StepLimitError, RecursionError)


def bans_on(
    entry: ResolvedEntry, ruleset: Ruleset, categories: frozenset[Symbol], own_book: Symbol | None = None
) -> Iterator[clauses.Ban]:
    """The bans that cover a pick of the entry which counts in these categories. Some may have a `when`."""
    # In a team game each army has its own book, so without a roster only the entry's book is certain.
    own_book = own_book or (entry.book if ruleset.main.teams else ruleset.main.symbol)
    labels = {entry.symbol, *categories, *(kind for kind in entry.kinds if kind.sort != "category")}
    for ban, only_book in ruleset.bans_in_army(own_book):
        if only_book in (None, entry.book) and not labels.isdisjoint(ban.picks.symbols):
            yield ban


def _certain_categories(
    entry: ResolvedEntry, holder: ResolvedEntry, taken_as: Symbol | None
) -> frozenset[Symbol]:
    """The categories whose ban always covers such a pick: its own, and the one that it is charged to."""
    at_top = holder.symbol.sort in ("army", "force") or entry.symbol.sort == "force"
    charged = taken_as or _fixed((*entry.categories, *entry.charges) if at_top else entry.charges)
    named = (charged, _fixed(entry.categories), *entry.kinds)
    return frozenset(each for each in named if each and each.sort == "category")


def _fixed(tiers: Tiers[clauses.Label]) -> Symbol | None:
    return tiers[0][0].symbol if tiers and not tiers[0][0].when else None


def categories_everywhere(ruleset: Ruleset) -> defaultdict[ResolvedEntry, frozenset[Symbol]]:
    """For each entry, the categories that it counts in wherever the army may take it.

    Only a ban on a category asks for them, so without such a ban the book is not gone through.
    """
    bans = (ban for book in ruleset.books.values() for ban in book.army.bans)
    if not any(symbol.sort == "category" for ban in bans for symbol in ban.picks.symbols):
        return defaultdict(frozenset)
    found: dict[ResolvedEntry, frozenset[Symbol]] = {}
    # A holder, and the clauses that its offer's block adds to it.
    holders: list[tuple[ResolvedEntry, tuple[clauses.Clause, ...]]] = [(ruleset.main.army, ())]
    seen = set(holders)
    for holder, added in holders:
        for choice, block in _choices((*holder.offers, *holder.has, *holder.brings, *added)):
            entry = ruleset.books[choice.book or holder.book].entries[choice.symbol]
            here = _certain_categories(entry, holder, choice.category)
            found[entry] = found.get(entry, here) & here
            if (inner := (entry, block)) not in seen:
                seen.add(inner)
                holders.append(inner)
    return defaultdict(frozenset, found)


def _choices(given: Iterable[clauses.Clause]) -> Iterator[tuple[clauses.Choice, tuple[clauses.Clause, ...]]]:
    """Each entry that the clauses offer or include, with the block of its offer."""
    for clause in given:
        if isinstance(clause, clauses.Offer):
            yield from ((choice, clause.block) for choice in clause.choices)
        elif isinstance(clause, clauses.Including):
            yield clauses.Choice(clause.span, clause.entry), ()


def forbidden_by(entry: ResolvedEntry, ruleset: Ruleset, categories: frozenset[Symbol]) -> Span | None:
    """The ban or the `limit 0` that keeps such a pick out of every roster, if there is one."""
    for ban in bans_on(entry, ruleset, categories):
        if not ban.when:
            return ban.span
    _, maximum = fixed_limit(entry.limits) or (None, None)
    return entry.limits[0][0].span if maximum == (0, PLAIN) else None


def available_options(holder: CompiledEntry, engine: Engine) -> list[Option]:
    """What the holder may take in some roster.

    What it comes with is included, if that has options of its own.
    """
    return [
        option
        for option in holder.options.values()
        if (option.offered_by or option.compiled.options)
        and not forbidden_by(option.resolved, engine.ruleset, _categories_in(holder, option))
    ]


def _categories_in(holder: CompiledEntry, option: Option) -> frozenset[Symbol]:
    certain = _certain_categories(option.resolved, holder.resolved, option.charged_as)
    return certain - {option.charged_as} if option.charged_when else certain


class Availability:
    """What one pick of a roster may take next. It knows which conditions hold for the roster as it stands."""

    def __init__(self, holder: Pick, engine: Engine) -> None:
        self._holder, self._engine = holder, engine
        self._around: tuple[Pick, ...] = (holder,)
        while parent := self._around[-1].parent:
            self._around += (parent,)
        self._force = (holder.force,) if holder.force else ()
        self._answers: dict[object, bool | None] = {}

    def offers(self, option: Option) -> list[CompiledOffer]:
        """The offers through which the option may be taken now. There are none if it would be refused."""
        if self._is_banned(option) or self.is_ruled_out(option):
            return []
        return [offer for offer in option.offered_by if is_open(offer, self._holder)]

    def has_condition(self, option: Option) -> bool:
        """Whether a `when` decides if it may be taken. Adding it could then change the answer."""
        always_offered = any(offer.offer.when is None for offer in option.offered_by)
        return not always_offered or any(ban.when for ban in self._bans(option))

    def _bans(self, option: Option) -> Iterator[clauses.Ban]:
        own_book = self._holder.frame.army.root.compiled.resolved.army_book
        categories = _categories_in(self._holder.compiled, option)
        return bans_on(option.resolved, self._engine.ruleset, categories, own_book)

    def _is_banned(self, option: Option) -> bool:
        root = self._holder.frame.army.root
        for ban in self._bans(option):
            with suppress(*_NO_ANSWER):
                if ban.when is None or self._engine.compiler.condition(ban.when)(root, root.frame):
                    return True
        return False

    def is_ruled_out(self, option: Option) -> bool:
        """Whether a rule of its own keeps it from this holder, whatever else is taken."""
        rules = (rule for rule in option.resolved.rules if not (rule.when or rule.advice))
        return any(self.is_kept(rule, option) is False for rule in rules)

    def is_kept(self, rule: clauses.Rule, option: Option) -> bool | None:
        """Whether a new pick would keep this rule of its own. None if its holders alone do not tell."""
        if option.entry.sort == "force":
            return None
        if (key := (rule, option.entry.sort)) not in self._answers:
            self._answers[key] = None
            with suppress(*_NO_ANSWER):
                self._answers[key] = partial_answer(rule.test, partial(self._answer_from_holders, option))
        return self._answers[key]

    def _answer_from_holders(self, option: Option, test: model.Condition) -> bool | None:
        """Answers `parent is X`, `X has this` and the like, which depend only on where the pick would go."""
        match test.picks if isinstance(test, model.Exists) else None:
            case model.Narrowed(how=Narrowing.WITH, picks=outer, by=model.Place(word=Anchor.THIS)):
                return self._selects_any(outer, self._around)
            case model.Narrowed(how=Narrowing.IS, picks=model.Place(word=Anchor.FORCE), by=force):
                return self._selects_any(force, self._force)
            case model.Narrowed(how=Narrowing.IS, picks=model.Place(word=Anchor.PARENT), by=kind):
                return self._is_of_fixed_kind(self._holder, kind)
            case model.Narrowed(how=Narrowing.IS, picks=model.Place(word=Anchor.UNIT), by=kind):
                unit = None if option.entry.sort == "unit" else self._holder.unit
                return self._is_of_fixed_kind(unit, kind) if unit else None
        return None

    def _is_of_fixed_kind(self, pick: Pick, names: model.Selection) -> bool | None:
        """None if a condition or a category is involved, since the new pick could change that."""
        if isinstance(names, model.Either):
            return any_true(self._is_of_fixed_kind(pick, member) for member in names.members)
        if not isinstance(names, model.Named) or any(each.sort == "category" for each in names.symbols):
            return None
        if not names.symbols.isdisjoint(pick.compiled.labels):
            return True
        may_become = (label.symbol for label in pick.compiled.resolved.conditional_kinds)
        return False if names.symbols.isdisjoint(may_become) else None

    def _selects_any(self, names: model.Selection, picks: tuple[Pick, ...]) -> bool | None:
        if isinstance(names, model.Either):
            return any_true(self._selects_any(member, picks) for member in names.members)
        if not isinstance(names, model.Named):
            return None
        if (key := (names.symbols, picks)) not in self._answers:
            found = self._engine.compiler.selection(names)(self._holder, self._holder.frame)
            selected = [pick for pick in picks if pick in found]
            # A kind with a `when` may be lost by adding the new pick, so it is no reason to refuse that pick.
            is_certain = not selected or names.symbols.isdisjoint(self._engine.ruleset.conditional_kinds)
            self._answers[key] = bool(selected) if is_certain else None
        return self._answers[key]


def is_open(offer: CompiledOffer, holder: Pick) -> bool:
    """Whether the offer's condition holds. With no answer it counts as open, and `check` says why."""
    with suppress(*_NO_ANSWER):
        return offer.when is None or offer.when(holder, holder.frame)
    return True
