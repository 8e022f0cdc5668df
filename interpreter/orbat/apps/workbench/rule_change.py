"""Change this rule: copies the clause that a roster breaks into the player's own house rules.

The copy is made for just the entry, kind or book that has the clause. It is then loaded, and used only if it
takes the place of that clause and means the same, so nothing changes until the player edits it.
"""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from attrs import define, frozen

from orbat.analysis.linear_sums import identity
from orbat.apps.workbench import house_rule_text
from orbat.apps.workbench.house_rule_text import Changeable
from orbat.apps.workbench.requests import RequestError, RosterRequest
from orbat.apps.workbench.rulebooks import FolderRulebooks, HeaderOverrides
from orbat.base.findings import Finding
from orbat.base.spans import Span
from orbat.check.outcome import Outcome
from orbat.engine.picks import Pick
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import ResolvedEntry, Ruleset
from orbat.model.symbols import Symbol
from orbat.workspace.lookup import SUFFIX, book_name

_CODES = ("rule", "advice", "limit", "offer", "not-offered", "swap", "some-models")
_GONE = "The roster has changed since that was shown. Please try again."
_CANNOT = (
    "Orbat cannot copy this into house rules without changing something else too. "
    "Follow the link beside it to read it, and write the change under Rules."
)
_IMPORT_AGAIN = " An older import may give two rules one name, so it can help to import the game again."


@define(kw_only=True)
class ChangeRequest(RosterRequest):
    """`message` and `line` are the finding's. `new_file` is for a roster with no house rules of its own."""

    message: str
    line: int | None = None
    new_file: str


@define
class ChangeReply:
    """The whole `text` of the house rules, and the `line` to edit. If `is_new`, the roster must name them."""

    file: str
    text: str
    line: int
    is_new: bool


@frozen
class BrokenClause:
    """`clause` is one of the `holder`'s own or inherited. `broken` is that one, or one in its block."""

    holder: ResolvedEntry
    clause: Changeable
    broken: Changeable


def broken_clause(outcome: Outcome, finding: Finding) -> BrokenClause | None:
    """The rule, limit or offer that the finding is about, if there is one."""
    if not (outcome.army and outcome.engine and finding.source and finding.code in _CODES):
        return None
    for holder in _holders(outcome.army, outcome.engine.ruleset, finding):
        own: list[Changeable] = [*holder.rules, *chain(*holder.limits), *holder.offers]
        for clause in own:
            for inner in clauses.with_blocks([clause]):
                if (
                    inner.span == finding.source
                    and isinstance(inner, Changeable)
                    and _is_written(inner, holder)
                ):
                    # A rule is replaced by its name, even in an offer's block.
                    return BrokenClause(holder, inner if isinstance(inner, clauses.Rule) else clause, inner)
    return None


def _holders(army: Pick, ruleset: Ruleset, finding: Finding) -> Iterator[ResolvedEntry]:
    """The entries that may have the clause, likeliest first."""
    on_line = [each for each in army.inside if each.line == finding.line]
    at_fault = [] if finding.pick is None else [army.inside[finding.pick]]
    for start in (*at_fault, *on_line, army, *army.inside):
        pick: Pick | None = start
        while pick:
            yield from filter(None, (pick.compiled.resolved, pick.compiled.army))
            pick = pick.parent
    yield from (book.entries[each] for book in ruleset.books.values() for each in book.required)


def _is_written(clause: Changeable, holder: ResolvedEntry) -> bool:
    """The army's offer of its units is in no file, and `from "book"` has no bounds to change."""
    is_supplied = clause.span == holder.book.span or clause.span.text.startswith("from")
    return not (isinstance(clause, clauses.Offer) and is_supplied)


def change_rule(request: ChangeRequest, rulebooks: FolderRulebooks, roster: str, home: str) -> ChangeReply:
    outcome = rulebooks.check(roster, home)
    wanted = (
        each for each in outcome.findings if (each.message, each.line) == (request.message, request.line)
    )
    for finding in wanted:
        if found := broken_clause(outcome, finding):
            return _RuleChange(rulebooks, roster, home, outcome, finding, found).reply(request.new_file)
    raise RequestError(_GONE, 409)


class _RuleChange:
    def __init__(
        self,
        rulebooks: FolderRulebooks,
        roster: str,
        home: str,
        outcome: Outcome,
        finding: Finding,
        found: BrokenClause,
    ) -> None:
        assert outcome.engine
        self._rulebooks, self._roster, self._home = rulebooks, roster, home
        self._outcome, self._found, self._ruleset = outcome, found, outcome.engine.ruleset
        self._finding, self._root = finding, str(rulebooks.folder.root)

    def reply(self, new_file: str) -> ChangeReply:
        folder, variants, span = self._rulebooks.folder, self._ruleset.variants, self._found.broken.span
        own = [each.span.source for each in variants if not each.span.source.link]
        if span.source in own:
            return ChangeReply(folder.path_of(span.source.place), span.source.text, span.line, is_new=False)
        # Only the last house rules are sure to override all the others.
        is_new = not (own and own[-1] is variants[-1].span.source)
        place = os.path.realpath(folder.locate_to_write(new_file)) if is_new else own[-1].place
        if is_new and (os.path.lexists(place) or place in self._rulebooks.drafts):
            raise RequestError(f"There is a file called {new_file} already.", 409)
        old_text = self._starter(place) if is_new else own[-1].text
        for text in self._texts(old_text, os.path.dirname(place)):
            for attempt in self._with_withdrawals(text, place):
                if (copy := self._copy_in(attempt, place)) and self._means_the_same(copy):
                    return ChangeReply(folder.path_of(place), attempt, copy.broken.span.line, is_new)
        raise RequestError(_CANNOT + _IMPORT_AGAIN * self._has_namesake(), 422)

    def _starter(self, place: str) -> str:
        title = Path(place).stem.replace("-", " ").replace("_", " ").capitalize()
        book = book_name(self._ruleset.main.symbol, os.path.dirname(place))[0]
        return house_rule_text.new_house_rules(title, book)

    def _texts(self, old_text: str, folder: str) -> Iterator[str]:
        """The house rules with each way to write the copy, plainest first."""
        book, clause = self._found.holder.book, self._found.clause
        name, words = book_name(book, folder)[0], house_rule_text.restated(clause)
        ways = [(old_text, words)] if words else []
        if words and clause.span.source.imported:
            ways.insert(0, (old_text, house_rule_text.with_figures(words, clause)))
        if words and book is not self._ruleset.main.symbol:
            ways.append((house_rule_text.also_for(old_text, name), words))
        if usual := house_rule_text.as_usual(clause):
            ways.append((old_text, usual))
        for above, lines in dict.fromkeys(ways):
            for statement in self._statements(lines, name):
                yield f"{above.rstrip()}\n\n{statement}\n"

    def _statements(self, lines: str, book: str) -> Iterator[str]:
        holder, ruleset = self._found.holder, self._ruleset
        is_own_book = holder.book is ruleset.main.symbol
        if holder.symbol.sort == "army":
            if isinstance(self._found.clause, clauses.Rule) and not (is_own_book and ruleset.main.teams):
                yield lines if is_own_book else house_rule_text.from_book(lines, book)
            if is_own_book:
                yield house_rule_text.block("army", lines)
            return
        for target, each in self._targets():
            yield from house_rule_text.amendments(
                target, each, book if self._needs_book(target) else None, lines
            )

    def _targets(self) -> list[tuple[Symbol, bool]]:
        """The entries or kinds to amend, best first, each with whether that takes `amend each`."""
        holder, span = self._found.holder, self._found.clause.span
        own = holder.symbol, False
        if span.source.imported:
            # An import makes kinds of the lines that entries share, so the clause is really the entry's. But
            # only a kind can name the entries that are declared inside it.
            above = (
                each
                for each in holder.kinds
                if each.span.source is span.source and each.span.start < span.start
            )
            kind = max(above, key=lambda each: each.span.start, default=None)
            return [own, (kind, False)] if kind else [own]
        books = list(map(self._rulebooks.folder.reference, self._names()))
        labels = {identity(each): each for each in (holder.symbol, *holder.kinds)}
        for block in self._rulebooks.file_loader.resolve(books, is_lazy=True).blocks:
            has_it = any(_is_same_place(each.span, span) for each in clauses.with_blocks(block.clauses))
            if has_it and (target := labels.get(identity(block.target))):
                return list(dict.fromkeys([(target, block.each), own]))
        return [own]

    def _needs_book(self, target: Symbol) -> bool:
        """Without `from`, an amendment reaches every book in play that has its target."""
        holder = self._found.holder
        if isinstance(self._found.clause, clauses.Limit):
            # A limit counts the entry's picks from every book, so it has to change in all of them.
            return holder.symbol not in self._ruleset.main.entries
        if holder.book is not self._ruleset.main.symbol:
            return True
        others = (book for book in self._ruleset.books.values() if book is not self._ruleset.main)
        if target.is_entry:
            return any(target in book.entries for book in others)
        if target.span.source.imported:
            return any(others)
        return any(target in each.kinds for book in others for each in book.entries.values())

    def _with_withdrawals(self, text: str, place: str) -> Iterator[str]:
        """A copied offer lists again what a `may not take` had removed from it."""
        yield text
        old, copy = self._found.clause, self._copy_in(text, place)
        if copy and isinstance(old, clauses.Offer) and isinstance(copy.clause, clauses.Offer):
            listed = {identity(choice.symbol) for choice in old.choices}
            if back := [each.symbol for each in copy.clause.choices if identity(each.symbol) not in listed]:
                yield f"{text}  {house_rule_text.withdrawn(back)}\n"

    def _copy_in(self, text: str, place: str) -> BrokenClause | None:
        """The clause in this text that the roster would break instead, if all else would stay the same."""
        rulebooks, old = self._rulebooks, self._outcome
        rulebooks.drafts = {**rulebooks.drafts, place: text}
        book, *variants = self._names()
        variants = list(dict.fromkeys([*variants, rulebooks.folder.path_of(place).removesuffix(SUFFIX)]))
        new = rulebooks.check(self._roster, self._home, HeaderOverrides(book, variants))
        is_still_broken = any(self._is_old_finding(each) for each in new.findings)
        if is_still_broken or (new.verdict, new.costs) != (old.verdict, old.costs):
            return None
        copies = (
            broken_clause(new, each)
            for each in new.findings
            if each.source and each.source.source.place == place
        )
        added = [each for each in copies if each]
        return max(added, key=lambda each: each.clause.span.start, default=None)

    def _is_old_finding(self, finding: Finding) -> bool:
        is_alike = (finding.message, finding.line) == (self._finding.message, self._finding.line)
        return (
            is_alike
            and finding.source is not None
            and _is_same_place(finding.source, self._found.broken.span)
        )

    def _means_the_same(self, copy: BrokenClause) -> bool:
        """A name may stand for something else in house rules, and a second `usual` would count twice."""
        if isinstance(copy.clause, clauses.Limit) and (usual := house_rule_text.as_usual(self._found.clause)):
            if usual.endswith(copy.clause.span.text):
                return True
            if model.has_usual(copy.clause.minimum, copy.clause.maximum):
                return False
        # Imported here, so that a first verdict does not wait for the compiler.
        from orbat.tools.diff.counterparts import Signatures
        from orbat.tools.diff.scope import SameDeclarations

        signature = Signatures(SameDeclarations()).of
        return signature(copy.clause) == signature(self._found.clause)

    def _names(self) -> list[str]:
        """The roster's book and house rules, as they are called from the top of the folder."""
        return [
            book_name(each, self._root)[0] for each in (self._ruleset.main.symbol, *self._ruleset.variants)
        ]

    def _has_namesake(self) -> bool:
        rule, rules = self._found.clause, self._found.holder.rules
        return isinstance(rule, clauses.Rule) and sum(each.name == rule.name for each in rules) > 1


def _is_same_place(one: Span, other: Span) -> bool:
    return (one.source.place, one.start) == (other.source.place, other.start)
