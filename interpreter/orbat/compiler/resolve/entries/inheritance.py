"""Finds every clause that reaches an entry from its kinds, and decides between those that compete.

Only one `cost`, `in`, `charged to`, `limit` or value of a stat can apply. The entry's own clause wins, and
then that of its nearest kind. Among those about one symbol, the latest wins.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, pairwise

from attrs import evolve

from orbat.base import limits
from orbat.base.problems import Problems
from orbat.base.spans import Span
from orbat.compiler.resolve.entries.exceptions import Exceptions, amendment
from orbat.compiler.resolve.entries.house_changes import (
    GivenKinds,
    HouseChanges,
    changes_kinds,
    hidden_kinds,
    kinds_given,
)
from orbat.compiler.resolve.entries.ranked_clauses import C, ClausesByType, RankedBlock, RankedClause
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.blocks import Block, ResolvedBlock
from orbat.compiler.resolve.statements.clauses import guarded, labels_among
from orbat.compiler.resolve.statements.settings import set_lines
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Clause, HouseRule, Label, Offer, Price, uses_usual
from orbat.model.operators import Anchor, Narrowing
from orbat.model.ruleset import HiddenClause, Tiers
from orbat.model.symbols import Symbol

_Tier = tuple[C, ...]


class Inheritance:
    """`amendments` are those that apply to this book, and `modules` are its files in order.

    If it `assumes_no_exceptions`, a stricter house rule that says nothing about them allows none.
    """

    def __init__(
        self,
        index: BlockIndex,
        amendments: list[ResolvedBlock],
        modules: list[Module],
        problems: Problems,
        assumes_no_exceptions: bool = False,
    ) -> None:
        self.index = index
        self._amendments, self._assumes_no_exceptions = amendments, assumes_no_exceptions
        self._has_house_rules = any(module.is_house_rules for module in modules)
        self._redefines = any(_redefines(module.file) for module in modules if module.is_house_rules)
        self._given_kinds: dict[Symbol, GivenKinds] = {}
        self._hidden_kinds: dict[Symbol, list[HiddenClause]] = {}
        self._file_order = {module: index for index, module in enumerate(modules, 1)}
        self.problems = problems
        # The clauses that have turned out to matter to some entry.
        self.effective: set[Clause] = set()
        self._amend: dict[Symbol, list[ResolvedBlock]] = {}
        self._amend_each: dict[Symbol, list[ResolvedBlock]] = {}
        for block in sorted(amendments, key=self._rank):
            (self._amend_each if block.each else self._amend).setdefault(block.target, []).append(block)
        self._known: dict[Symbol, tuple[dict[Symbol, int], list[Block]]] = {}
        self._blocks: dict[Symbol, list[Block]] = {}
        self._noted: set[Block] = set()

    def kinds(self, symbol: Symbol) -> dict[Symbol, int]:
        """The symbol itself and all its kinds, nearest first, with the distance of each."""
        return self._kinds_and_own_blocks(symbol)[0]

    def clauses(self, symbol: Symbol) -> ClausesByType:
        found = ClausesByType(self._ranked_blocks(symbol))
        if exceptions := self._exceptions(symbol, found):
            return found.filtered(
                lambda key, ranked: exceptions.overruled(key, ranked, self._assumes_no_exceptions)
            )
        return found

    def hidden(self, entry: Symbol) -> tuple[HiddenClause, ...]:
        """The stricter house rules that its exceptions hide, where the variant does not say if they may."""
        if self._assumes_no_exceptions or not self._has_house_rules:
            return ()
        exceptions = self._exceptions(entry, ClausesByType(self._ranked_blocks(entry)))
        return (*(exceptions.unsettled() if exceptions else ()), *self._hidden_kinds.get(entry, ()))

    def house_rule_giving(self, entry: Symbol, kind: Symbol) -> HouseRule | None:
        """The house rule without which the entry would not be of the kind."""
        self.kinds(entry)
        return self._given_kinds.get(entry, {}).get(kind)

    @cached_property
    def without_exceptions(self) -> "Inheritance":
        """Its problems are dropped, since they are about lines that the author has not written."""
        return Inheritance(
            self.index, self._amendments, list(self._file_order), Problems(), assumes_no_exceptions=True
        )

    def _exceptions(self, entry: Symbol, found: ClausesByType) -> Exceptions | None:
        if not (self._has_house_rules and entry.is_entry):
            return None
        if not (self._redefines or any(block.module.is_house_rules for block, *_ in found.blocks)):
            return None
        changes = HouseChanges(found, self._given_kinds[entry], self._redefines)
        return Exceptions(entry, changes, self.kinds, self._file_order)

    def blocks(self, symbol: Symbol) -> list[Block]:
        """Its declaration, and then the amendments that name it."""
        if symbol not in self._blocks:
            declaration = self.index.declaration(symbol)
            self._blocks[symbol] = [*([declaration] if declaration else []), *self._amend.get(symbol, ())]
        return self._blocks[symbol]

    def note_additions(self, entry: Symbol) -> None:
        """Notes as effective the clauses that have an effect on any entry, whatever else that entry has."""
        for block, *_ in self._ranked_blocks(entry):
            if not block.module.is_indexed and block not in self._noted:
                self._noted.add(block)
                self.effective.update(filter(_only_adds, block.clauses))

    def tiers(self, competing: Sequence[RankedClause[C]], entry: Symbol) -> Tiers[C]:
        """Orders the clauses, up to the first that always applies."""
        if not competing:
            return ()
        found: list[_Tier[C]] = []
        considered: set[Clause] = set()
        for _, equally_near in groupby(competing, key=lambda ranked: ranked.distance):
            by_kind = [list(group) for _, group in groupby(equally_near, key=lambda ranked: ranked.about)]
            considered.update(ranked.clause for group in by_kind for ranked in group)
            tiers_by_kind = [_tiers_of_one_symbol(group, self.problems) for group in by_kind]
            found += _merge_kinds(tiers_by_kind, entry, self.problems)
            if _is_complete(found):
                break
        else:
            # No clause always applies, so a `usual` in the last tier is free, or is no limit.
            for clause in found[-1] if found else ():
                if isinstance(clause, clauses.Limit) and uses_usual(clause):
                    considered.discard(clause)
        self.effective |= considered
        return tuple(found)

    def tiers_by(self, key: Callable[[C], object], found: list[RankedClause[C]], entry: Symbol) -> _Tier[C]:
        """For clauses that compete only if they are about the same stat, or the same currency."""
        groups: dict[object, list[RankedClause[C]]] = {}
        for each in found:
            groups.setdefault(key(each.clause), []).append(each)
        return tuple(clause for group in groups.values() for clause in chain(*self.tiers(group, entry)))

    def check_prices(self, offers: list[RankedClause[Offer]]) -> None:
        """Two equally strong offers may not give one entry different prices."""
        strongest: dict[object, tuple[RankedClause[Offer], Price]] = {}
        offers = [each for each in offers if not each.clause.when and _has_a_price(each.clause)]
        if len(offers) < 2 or not clauses.lists_an_entry_twice(each.clause for each in offers):
            return
        for offer in offers:
            for choice in offer.clause.choices:
                if choice.price is None:
                    continue
                other, price = strongest.setdefault((choice.symbol, choice.category), (offer, choice.price))
                is_unordered = other.rank == offer.rank or other.about is not offer.about
                if price is choice.price or other.distance != offer.distance or not is_unordered:
                    continue
                if _as_written(price.values()) != _as_written(choice.price.values()):
                    report_clash(other, offer, f"the price of {choice.symbol.name}", self.problems)

    def _ranked_blocks(self, symbol: Symbol) -> list[RankedBlock]:
        distances, own = self._kinds_and_own_blocks(symbol)
        return [
            (block, about, distance, self._rank(block))
            for about, distance in distances.items()
            for block in (own if about is symbol else self.blocks(about))
            if not block.is_empty
        ]

    def _rank(self, block: Block) -> tuple[int, bool]:
        return self._file_order.get(block.module, 0), block.amends

    def _once_each(self, blocks: list[ResolvedBlock]) -> Iterable[ResolvedBlock]:
        """`amend each A, B` has a block for each kind, and changes an entry of both kinds only once."""
        firsts: dict[Span, ResolvedBlock] = {}
        for block in blocks:
            first = firsts.setdefault(block.span, block)
            if first.target is block.target:
                yield block
            else:
                self.effective.update(block.clauses)

    def _kinds_and_own_blocks(self, symbol: Symbol) -> tuple[dict[Symbol, int], list[Block]]:
        if symbol not in self._known:
            own = self.blocks(symbol)
            distances = self._distances(symbol, own)
            if symbol.is_entry and self._amend_each:
                # An `amend each` counts as the entry's own block, and may give it further kinds.
                each = [block for kind in distances for block in self._amend_each.get(kind, ())]
                each += self._amendments_under_a_condition(distances)
                own = sorted([*own, *self._once_each(each)], key=self._rank)
                distances = self._distances(symbol, own)
            if symbol.is_entry and self._has_house_rules:
                distances, own = self._with_kinds_overruled(symbol, distances, own)
            self._known[symbol] = distances, own
        return self._known[symbol]

    def _amendments_under_a_condition(self, kinds: Collection[Symbol]) -> Iterator[ResolvedBlock]:
        """An `amend each` also reaches a pick while an `is … when` gives it the kind."""
        for kind, targets in self._giving_amended_kinds.items():
            blocks = (block for each in kinds if each in targets for block in self.blocks(each))
            labels = (label for block in blocks for label in labels_among(block.of_type((Label, "is")), "is"))
            if kind not in kinds and any(label.symbol is kind and label.when for label in labels):
                yield from map(_while_of_the_kind, self._amend_each[kind])

    @cached_property
    def _giving_amended_kinds(self) -> dict[Symbol, set[Symbol]]:
        return {kind: set(self.index.naming("is when", kind)) for kind in self._amend_each}

    def _with_kinds_overruled(
        self, entry: Symbol, distances: dict[Symbol, int], own: list[Block]
    ) -> tuple[dict[Symbol, int], list[Block]]:
        """An `is` or `is not` that allows no exceptions counts as if it stood in the entry's own block."""
        given = self._given_kinds[entry] = self._kinds_given(entry, distances, own)
        inherited = (block for kind in distances if kind is not entry for block in self.blocks(kind))
        raised: list[Block] = []
        for label, house_rule, exception in hidden_kinds(entry, (*own, *inherited), distances, given):
            if house_rule.exceptions or self._assumes_no_exceptions:
                as_house_rule = evolve(label, house_rule=house_rule)
                raised.append(amendment(entry, as_house_rule, house_rule, self._file_order))
            else:
                hidden = HiddenClause(label, house_rule, exception.span, entry)
                self._hidden_kinds.setdefault(entry, []).append(hidden)
        if raised:
            own = sorted([*raised, *own], key=self._rank)
            distances = self._distances(entry, own)
            self._given_kinds[entry] = self._kinds_given(entry, distances, own)
        return distances, own

    def _kinds_given(self, entry: Symbol, kinds: Collection[Symbol], own: list[Block]) -> GivenKinds:
        def blocks_of(symbol: Symbol) -> list[Block]:
            return own if symbol is entry else self.blocks(symbol)

        blocks = chain(*map(blocks_of, kinds))
        if not any(changes_kinds(block, entry) and block.kind_labels for block in blocks):
            return {}
        return kinds_given(entry, kinds, self._distances(entry, own, as_in_book=True), blocks_of)

    def _distances(self, symbol: Symbol, own: list[Block], as_in_book: bool = False) -> dict[Symbol, int]:
        """Searches breadth first, so that a nearer `is not` keeps out a kind that a farther `is` gives."""
        distances, excluded = {symbol: 0}, set()
        waiting = [symbol]
        for current in waiting:
            blocks = own if current is symbol else self.blocks(current)
            if as_in_book:
                blocks = [block for block in blocks if not changes_kinds(block, symbol)]
            latest = {label.symbol: label for block in blocks for label in block.kind_labels}
            for kind, label in latest.items():
                if label.word == "is not":
                    excluded.add(kind)
                elif kind is symbol:
                    route = "" if current is symbol else f", through {current.name}"
                    self.problems.error("cycle", label.span, f"{symbol.name} is a kind of itself{route}.")
                elif distances[current] >= limits.NESTING:
                    message = f"Kinds may be nested at most {limits.NESTING} deep."
                    self.problems.error("too-big", label.span, message)
                elif kind not in distances and kind not in excluded:
                    distances[kind] = distances[current] + 1
                    waiting.append(kind)
        return distances


def _redefines(variant: tree.File) -> bool:
    """Whether it may change what a book's clause says without amending it."""
    replaces_a_define = any(isinstance(line, tree.Define) and line.replaces for line in variant.statements)
    return replaces_a_define or any(set_lines(variant))


def reaches_a_conditional_kind(clause: Clause) -> bool:
    """Whether it still makes sense with a condition about the pick, in an `amend each`."""
    return isinstance(clause, clauses.Cost | clauses.ProfileValue | clauses.StatChange | clauses.Rule)


def _while_of_the_kind(block: ResolvedBlock) -> ResolvedBlock:
    """Its prices, stats and rules, each with the condition that the pick is of the kind that is amended."""
    span = block.span
    this, kind = model.Place(span, Anchor.THIS), model.Named(span, frozenset([block.target]))
    is_one = model.Exists(span, model.Narrowed(span, Narrowing.IS, this, kind))
    found = (each for each in block.clauses if reaches_a_conditional_kind(each))
    return evolve(block, clauses=tuple(guarded(each, is_one) for each in found))


def _only_adds(clause: Clause) -> bool:
    if isinstance(clause, clauses.Label):
        return clause.word == "is"
    if isinstance(clause, Offer):
        return not clause.replaces
    competes = isinstance(clause, clauses.Cost | clauses.Limit | clauses.ProfileValue)
    return not competes and not isinstance(clause, clauses.RuleChange | clauses.Dropping | clauses.Ban)


def _has_a_price(offer: Offer) -> bool:
    return any(choice.price is not None for choice, _ in clauses.choice_groups(offer))


def are_unordered(earlier: RankedClause[Clause], later: RankedClause[Clause]) -> bool:
    """Whether nothing says which of two clauses about one symbol is meant to override the other."""
    if earlier.rank == later.rank:
        return True
    module = later.block.module
    return earlier.block.amends and not module.is_house_rules and earlier.block.module not in module.includes


def report_clash(first: RankedClause[C], second: RankedClause[C], what: str, problems: Problems) -> None:
    related = [("the other", first.clause.span)]
    message = f"Two lines set {what} for {second.about.name}."
    problems.error("clash", second.clause.span, message, "Keep one of them.", related)


def report_unordered(group: Iterable[RankedClause[Clause]], problems: Problems) -> None:
    for earlier, later in pairwise(group):
        if are_unordered(earlier, later):
            report_clash(earlier, later, _what_it_sets(later.clause), problems)


def _is_complete(found: list[_Tier[C]]) -> bool:
    """Whether the last tier always gives a value, so that no later one could matter."""
    return bool(found) and not found[-1][0].when and not uses_usual(found[-1][0])


def _tiers_of_one_symbol(group: list[RankedClause[C]], problems: Problems) -> list[_Tier[C]]:
    report_unordered((ranked for ranked in group if not ranked.clause.when), problems)
    found: list[_Tier[C]] = []
    for _, same_rank in groupby(reversed(group), key=lambda ranked: ranked.rank):
        written = [ranked.clause for ranked in same_rank][::-1]
        if conditional := tuple(clause for clause in written if clause.when):
            found.append(conditional)
        found += [(clause,) for clause in written if not clause.when]
        if _is_complete(found):
            break
    return found


def _merge_kinds(by_kind: list[list[_Tier[C]]], entry: Symbol, problems: Problems) -> list[_Tier[C]]:
    """Joins the tiers of equally near kinds, whose clauses without a condition must agree."""
    if len(by_kind) == 1:
        return by_kind[0]
    conditional = tuple(clause for own in by_kind for tier in own for clause in tier if clause.when)
    plain_by_kind = ([tier[0] for tier in own if not tier[0].when] for own in by_kind)
    first, *others = [plain for plain in plain_by_kind if plain] or [[]]
    for other in others:
        if list(map(_meaning, other)) != list(map(_meaning, first)):
            what = _what_it_sets(other[0])
            message = f"Two kinds of {entry.name} are equally near, and disagree about {what}."
            related = [("one says", first[0].span), ("the other says", other[0].span)]
            name = entry.in_any_size.name
            hint = f"Indent the line that you mean under {name}, or under `amend {name}`."
            problems.error("clash", entry.span, message, hint, related)
    return [*([conditional] if conditional else []), *((clause,) for clause in first)]


def _meaning(clause: Clause) -> Hashable:
    """A value that is equal for two clauses that say the same."""
    match clause:
        case clauses.Label():
            return clause.symbol
        case clauses.ProfileValue():
            return clause.value
        case clauses.Cost():
            return _as_written(clause.price.values()), clause.per_model, clause.for_all_models
        case clauses.Limit():
            return _as_written((clause.minimum, clause.maximum))
    return None


def _as_written(amounts: Iterable[model.Quantity | None]) -> Hashable:
    """Numbers are compared by their value, and any longer expression by its text."""
    return tuple(
        each and (each.dimension, each.value if isinstance(each, model.Literal) else each.span.text)
        for each in amounts
    )


def _what_it_sets(clause: Clause) -> str:
    match clause:
        case clauses.Cost():
            return "the cost"
        case clauses.ProfileValue():
            return clause.stat.name
        case clauses.Label():
            return "the category"
        case clauses.SetSetting():
            return clause.setting.name
    return "the limit"
