"""Decides between clauses of which only one can hold: `cost`, `in`, `charged to`, `limit` and a stat."""

from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise

from orbat.base.problems import Problems
from orbat.compiler.resolve.lineage import Said
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.ruleset import C, Tiers
from orbat.model.symbols import Symbol


def uses_usual(clause: clauses.Clause) -> bool:
    return model.has_usual(*_figures(clause))


def tiers(
    rivals: Sequence[Said[C]], entry: Symbol, reached: set[clauses.Clause], problems: Problems
) -> Tiers[C]:
    """The entry's own wins, then the nearest kind's; of one thing's, the latest. Adds to `reached`."""
    found: list[tuple[C, ...]] = []
    met: set[clauses.Clause] = set()
    for _, equally_near in groupby(rivals, key=lambda said: said.distance):
        each_kinds = [list(said) for _, said in groupby(equally_near, key=lambda said: said.about)]
        met.update(said.clause for own in each_kinds for said in own)
        found += _merged([_of_one_thing(own, problems) for own in each_kinds], entry, problems)
        if _is_final(found):
            reached |= met
            return tuple(found)
    for clause in found[-1] if found else ():
        if isinstance(clause, clauses.Limit) and uses_usual(clause):
            met.discard(clause)
        if isinstance(clause, clauses.Cost) and not clause.when:
            hint = f"Give {entry.name} or one of its kinds a cost of its own."
            problems.error("no-target", clause.span, f"{entry.name} has no usual cost.", hint)
    reached |= met
    return tuple(found)


def report_clash(
    first: Said[clauses.Clause], second: Said[clauses.Clause], what: str, problems: Problems
) -> None:
    related = [("the other", first.clause.span)]
    message = f"Two lines set {what} for {second.about.name}."
    problems.error("clash", second.clause.span, message, "Keep one of them.", related)


def clash(earlier: Said[clauses.Clause], later: Said[clauses.Clause]) -> bool:
    """Whether nothing says which of two clauses about one thing comes later."""
    if earlier.rank == later.rank:
        return True
    module = later.layer.module
    return earlier.layer.amends and not module.changes_all and earlier.layer.module not in module.taken_in


def _is_final(found: list[tuple[C, ...]]) -> bool:
    return bool(found) and not found[-1][0].when and not uses_usual(found[-1][0])


def _of_one_thing(own: list[Said[C]], problems: Problems) -> list[tuple[C, ...]]:
    for earlier, later in pairwise(said for said in own if not said.clause.when):
        if clash(earlier, later):
            report_clash(earlier, later, _aspect(later.clause), problems)
    found: list[tuple[C, ...]] = []
    for _, same_rank in groupby(reversed(own), key=lambda said: said.rank):
        written = [said.clause for said in same_rank][::-1]
        conditional = tuple(clause for clause in written if clause.when)
        found += [
            *([conditional] if conditional else []),
            *((clause,) for clause in written if not clause.when),
        ]
        if _is_final(found):
            break
    return found


def _merged(each_kinds: list[list[tuple[C, ...]]], entry: Symbol, problems: Problems) -> list[tuple[C, ...]]:
    if len(each_kinds) == 1:
        return each_kinds[0]
    conditional = tuple(clause for own in each_kinds for tier in own for clause in tier if clause.when)
    plain = [found for own in each_kinds if (found := [tier for tier in own if not tier[0].when])]
    for other in plain[1:]:
        if [_meaning(tier[0]) for tier in other] != [_meaning(tier[0]) for tier in plain[0]]:
            aspect = _aspect(other[0][0])
            problems.error(
                "clash",
                entry.span,
                f"Two kinds of {entry.name} are equally near, and disagree about {aspect}.",
                f"Settle it in the block of {entry.name}.",
                [("one says", plain[0][0][0].span), ("the other says", other[0][0].span)],
            )
    return [*([conditional] if conditional else []), *(plain[0] if plain else [])]


def _figures(clause: clauses.Clause) -> list[model.Quantity | None]:
    match clause:
        case clauses.Cost():
            return list(clause.price.values())
        case clauses.Limit():
            return [clause.minimum, clause.maximum]
    return []


def _meaning(clause: clauses.Clause) -> Hashable:
    match clause:
        case clauses.Label():
            return clause.symbol
        case clauses.ProfileValue():
            return clause.value
    figures = tuple(
        figure and (figure.dimension, figure.value if isinstance(figure, model.Literal) else figure.span.text)
        for figure in _figures(clause)
    )
    return figures, isinstance(clause, clauses.Cost) and (clause.per_model, clause.for_all_models)


def same_price(first: clauses.Choice, second: clauses.Choice) -> bool:
    return _meaning(clauses.Cost(first.span, first.price or {})) == _meaning(
        clauses.Cost(second.span, second.price or {})
    )


def _aspect(clause: clauses.Clause) -> str:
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
