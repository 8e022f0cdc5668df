"""Warns of a variant's `amend each` that misses the entries which have the kind only under a condition."""

from collections.abc import Iterable, Iterator

from orbat.base.problems import Problem
from orbat.compiler.resolve.entries.inheritance import reaches_a_conditional_kind
from orbat.compiler.resolve.statements.blocks import ResolvedBlock
from orbat.model import expressions as model
from orbat.model.clauses import Clause, Limit, Print, Show, Text
from orbat.model.operators import Metric, Narrowing, Sign
from orbat.model.ruleset import Doubt, ResolvedEntry
from orbat.model.symbols import PLAIN, Symbol


def missed_entries(blocks: Iterable[ResolvedBlock], entries: list[ResolvedEntry]) -> Iterator[Doubt]:
    for block in (block for block in blocks if block.each):
        kind = block.target
        labelled = (each for each in entries if any(one.symbol is kind for one in each.conditional_kinds))
        missed = [each.symbol for each in labelled if kind not in each.kinds]
        for clause in filter(_is_in_question, block.clauses) if missed else ():
            message = f"This does not reach {missed[0].name}, which is {kind.name} only under a condition."
            hint = "Add `keep exceptions` here, and amend any such entry that you mean by its name."
            problem = Problem("conditional-kind", message, clause.span, hint, severity="warning")
            yield Doubt(problem, _could_be_broken(clause, missed, kind))


def _is_in_question(clause: Clause) -> bool:
    if not clause.house_rule or clause.house_rule.exceptions == "keep exceptions":
        return False
    return not (reaches_a_conditional_kind(clause) or isinstance(clause, Text | Show | Print))


def _could_be_broken(clause: Clause, entries: list[Symbol], kind: Symbol) -> model.Condition:
    """Whether the army has such a pick, or for a plain maximum, more of them than that."""
    span = clause.span
    picks = model.Narrowed(
        span, Narrowing.IS, model.Named(span, frozenset(entries)), model.Named(span, frozenset([kind]))
    )
    match clause:
        case Limit(minimum=None, maximum=model.Literal() as maximum) if maximum.dimension == PLAIN:
            return model.Comparison(span, Sign.MORE, model.Measure(span, PLAIN, Metric.COUNT, picks), maximum)
    return model.Exists(span, picks)
