"""Runs every validation on the entries that an author's files declare or affect."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from orbat.base.problems import Problems
from orbat.compiler.resolve.entries.book_builder import BookBuilder
from orbat.compiler.resolve.linking.games import UnloadedFiles
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.top_level import ARMY
from orbat.compiler.resolve.validation import always_zero, contradictions, no_effect
from orbat.compiler.resolve.validation.affected import Affected
from orbat.compiler.resolve.validation.allied_names import missed_allies
from orbat.compiler.resolve.validation.conditional_kinds import missed_entries
from orbat.compiler.resolve.validation.doubts import DoubtFinder
from orbat.compiler.resolve.validation.free_models import prices_of_free_models
from orbat.compiler.resolve.validation.inner_options import missed_inner_options
from orbat.model.ruleset import Doubt, ResolvedEntry

# Makes a builder for each book, which builds entries whole and reports to these problems.
MakeBuilders = Callable[[BlockIndex, Problems], list[BookBuilder]]
# For each book, its army and the entries that are validated.
_Entries = dict[BookBuilder, list[ResolvedEntry]]


class Validator:
    """`builders` are those that make the ruleset."""

    def __init__(
        self,
        main: Module,
        house_files: list[Module],
        builders: Sequence[BookBuilder],
        index: BlockIndex,
        unloaded: Mapping[Module, UnloadedFiles],
    ) -> None:
        self._unloaded = unloaded
        self._main, self._builders, self._index = main, builders, index
        self._authored = [block for block in index.resolved if not block.module.is_indexed]
        self.doubts: tuple[Doubt, ...] = ()
        order = {module: place for place, module in enumerate(house_files)}
        house_blocks = [block for block in self._authored if block.module in order and block.amends]
        self._house_rules = {each: order[block.module] for block in house_blocks for each in block.clauses}

    def check_all(self, problems: Problems) -> None:
        entries = {each: [each.army, *each.build().entries.values()] for each in self._builders}
        self._check(entries, self._index, problems)

    def check_affected(self, make_builders: MakeBuilders, problems: Problems) -> None:
        """For a load with indexed files."""
        if not self._authored:
            return
        affected = Affected(self._authored, self._builders, self._index)

        def check(index: BlockIndex, found: Problems) -> None:
            entries = {
                builder: [builder.entry(ARMY), *map(builder.entry, builder.reached_from(affected.targets))]
                for builder in make_builders(index, found)
            }
            self._check(entries, index, found)

        trial = Problems()
        check(BlockIndex(self._index.resolved, self._index.files, affected.is_wanted), trial)
        if trial.failed or problems.failed:
            # What an error says, and whether it is one at all, may depend on a line that was left out.
            check(self._index, problems)
        else:
            for warning in trial.in_order():
                problems.add(warning)

    def _check(self, entries: _Entries, index: BlockIndex, problems: Problems) -> None:
        builders, house_rules = list(entries), self._house_rules
        for builder, resolved in entries.items():
            contradictions.check_entries(resolved, builder, problems)
        contradictions.check_conditional_kinds(index, problems)
        effective = {clause for each in (*self._builders, *builders) for clause in each.inheritance.effective}
        missed_options = list(missed_inner_options(self._authored, self._builders))
        # Their warning says more than the error that they change nothing.
        effective.update(clause for clause, _ in missed_options)
        no_effect.check_changes(self._authored, builders, effective, self._unloaded, problems)
        no_effect.check_new_categories(entries.values(), house_rules, problems)
        if not problems.failed:
            indexed = {file.module.file.source for file in index.files}
            by_book = dict(zip(self._builders, entries.values(), strict=True))
            always_zero.warn_of_always_zero(by_book, indexed, problems)
            self.doubts = tuple(DoubtFinder(by_book, self._authored, self._main, self._unloaded).find())
            self.doubts += tuple(missed_entries(self._authored, list(chain(*entries.values()))))
            self.doubts += tuple(prices_of_free_models(self._authored, self._builders))
            self.doubts += tuple(missed_allies(self._builders, self._authored))
            self.doubts += tuple(doubt for _, doubt in missed_options)
            for doubt in self.doubts:
                problems.add(doubt.problem)
        no_effect.check_missing_replace(entries, house_rules, problems)
        no_effect.check_allied_rule_changes(self._authored, self._main, builders, problems)
