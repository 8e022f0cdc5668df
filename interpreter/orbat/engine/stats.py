"""A pick's stats: its profile, after the changes that picks make to it with `set`."""

from attrs import frozen

from orbat.engine.picks import ConditionFn, EvaluationError, Pick, SelectionFn, ValueFn
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Aggregate
from orbat.model.ruleset import ResolvedEntry
from orbat.model.symbols import Symbol, Value

# How imported data says that a model has no such stat.
BLANKS = ("", "-", "–", "—", "N/A")


@frozen
class CompiledStatChange:
    clause: clauses.StatChange
    when: ConditionFn | None
    picks: SelectionFn
    value: ValueFn
    needs_usual: bool


def reads_mounts(node: model.Gathered, stat: Symbol) -> bool:
    """Imported data puts a mount or a crew inside another model, where an author would not expect it."""
    return stat.span.source.imported and not node.span.source.imported and node.how is not Aggregate.DISTINCT


def is_a_mount(inner: ResolvedEntry, outer: ResolvedEntry) -> bool:
    """Unlike a weapon, it is a model, or has every stat that the one around it has."""
    ours, theirs = ({line.stat for line in each.profile} for each in (inner, outer))
    return inner.symbol.sort != "item" or bool(theirs and theirs <= ours)


def stat_of(pick: Pick, stat: Symbol) -> Value | None:
    return pick.frame.state.once(
        (pick, stat), lambda: _work_out(pick, stat), f"{stat.name} of {pick.compiled.name}"
    )


def _work_out(pick: Pick, stat: Symbol) -> Value | None:
    """Changes to a fixed value apply first, and then those that use `usual`, in the rulebook's order."""
    printed = (
        value for value, when in pick.compiled.profile.get(stat, ()) if when is None or when(pick, pick.frame)
    )
    value = next(printed, None)
    changes = [
        (change, source)
        for change, source in _changes(pick, stat).get(pick, ())
        if change.when is None or change.when(source, source.frame)
    ]
    outright = {
        change.value(source, source.frame): source for change, source in changes if not change.needs_usual
    }
    if len(outright) > 1:
        names = " and ".join(source.compiled.name for source in outright.values())
        raise EvaluationError(f"{names} set {stat.name} of {pick.compiled.name} differently")
    value = next(iter(outright), value)
    for change, source in changes:
        for _ in range(_times(source, pick) if change.needs_usual else 0):
            if value is None:
                raise EvaluationError(
                    f"{pick.compiled.name} has no {stat.name} for {source.compiled.name} to change"
                )
            pick.frame.state.spend(1)
            value = change.value(source, source.frame.replacing(value))
    return value


def _times(source: Pick, target: Pick) -> int:
    """Two charms on a hero count twice; a shield for each model of a unit counts once."""
    return max(1, source.total // (target.total * target.size or 1)) if source is not target else 1


def _changes(pick: Pick, stat: Symbol) -> dict[Pick, list[tuple[CompiledStatChange, Pick]]]:
    root = pick
    while root.parent:
        root = root.parent

    def work() -> dict[Pick, list[tuple[CompiledStatChange, Pick]]]:
        sources = [
            (change, each)
            for each in (root, *root.inside)
            for change in each.compiled.stat_changes.get(stat, ())
        ]
        sources.sort(key=lambda pair: pair[0].clause.rank)
        by_target: dict[Pick, list[tuple[CompiledStatChange, Pick]]] = {}
        for change, source in sources:
            for target in change.picks(source, source.frame):
                by_target.setdefault(target, []).append((change, source))
        return by_target

    return root.frame.state.once(stat, work, f"whose {stat.name} is changed")
