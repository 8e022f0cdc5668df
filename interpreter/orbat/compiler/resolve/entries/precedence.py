"""Decides between clauses of which only one can apply: `cost`, `in`, `charged to`, `limit` and a stat.

The entry's own clause wins, and then that of its nearest kind. Among those about one symbol, the latest wins.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby, pairwise

from orbat.base.problems import Problems
from orbat.compiler.resolve.entries.inheritance import RankedClause
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.clauses import Clause
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Symbol


def uses_usual(clause: Clause) -> bool:
    if isinstance(clause, clauses.Cost):
        return model.has_usual(*clause.price.values())
    return isinstance(clause, clauses.Limit) and model.has_usual(clause.minimum, clause.maximum)


def order_in_tiers(
    competing: Sequence[RankedClause[C]], entry: Symbol, effective: set[Clause], problems: Problems
) -> Tiers[C]:
    """Orders the clauses, up to the first that always applies. Adds those that matter to `effective`."""
    found: list[tuple[C, ...]] = []
    considered: set[Clause] = set()
    for _, equally_near in groupby(competing, key=lambda ranked: ranked.distance):
        by_kind = [list(group) for _, group in groupby(equally_near, key=lambda ranked: ranked.about)]
        considered.update(ranked.clause for group in by_kind for ranked in group)
        found += _merge_kinds([_tiers_of_one_symbol(group, problems) for group in by_kind], entry, problems)
        if _is_complete(found):
            break
    else:
        # No clause always applies, so a `usual` in the last tier has nothing to refer to.
        for clause in found[-1] if found else ():
            if isinstance(clause, clauses.Limit) and uses_usual(clause):
                considered.discard(clause)
            if isinstance(clause, clauses.Cost) and not clause.when:
                hint = f"Give {entry.name} or one of its kinds a cost of its own."
                problems.error("no-target", clause.span, f"{entry.name} has no usual cost.", hint)
    effective |= considered
    return tuple(found)


def are_unordered(earlier: RankedClause[Clause], later: RankedClause[Clause]) -> bool:
    """Whether nothing says which of two clauses about one symbol is meant to override the other."""
    if earlier.rank == later.rank:
        return True
    module = later.block.module
    return earlier.block.amends and not module.is_house_rules and earlier.block.module not in module.includes


def report_clash(
    first: RankedClause[Clause], second: RankedClause[Clause], what: str, problems: Problems
) -> None:
    related = [("the other", first.clause.span)]
    message = f"Two lines set {what} for {second.about.name}."
    problems.error("clash", second.clause.span, message, "Keep one of them.", related)


def report_unordered(group: Iterable[RankedClause[Clause]], problems: Problems) -> None:
    for earlier, later in pairwise(group):
        if are_unordered(earlier, later):
            report_clash(earlier, later, _what_it_sets(later.clause), problems)


def _is_complete(found: list[tuple[C, ...]]) -> bool:
    """Whether the last tier always gives a value, so that no later one could matter."""
    return bool(found) and not found[-1][0].when and not uses_usual(found[-1][0])


def _tiers_of_one_symbol(group: list[RankedClause[C]], problems: Problems) -> list[tuple[C, ...]]:
    report_unordered((ranked for ranked in group if not ranked.clause.when), problems)
    found: list[tuple[C, ...]] = []
    for _, same_rank in groupby(reversed(group), key=lambda ranked: ranked.rank):
        written = [ranked.clause for ranked in same_rank][::-1]
        if conditional := tuple(clause for clause in written if clause.when):
            found.append(conditional)
        found += [(clause,) for clause in written if not clause.when]
        if _is_complete(found):
            break
    return found


def _merge_kinds(
    by_kind: list[list[tuple[C, ...]]], entry: Symbol, problems: Problems
) -> list[tuple[C, ...]]:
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
            problems.error("clash", entry.span, message, f"Settle it in the block of {entry.name}.", related)
    return [*([conditional] if conditional else []), *((clause,) for clause in first)]


def _meaning(clause: Clause) -> Hashable:
    """A value that is equal for two clauses that say the same."""
    match clause:
        case clauses.Label():
            return clause.symbol
        case clauses.ProfileValue():
            return clause.value
        case clauses.Cost():
            return as_written(clause.price.values()), clause.per_model, clause.for_all_models
        case clauses.Limit():
            return as_written((clause.minimum, clause.maximum))
    return None


def as_written(amounts: Iterable[model.Quantity | None]) -> Hashable:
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
