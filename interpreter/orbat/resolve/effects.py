"""A change never does nothing in silence: reports those that found nothing to change."""

from collections.abc import Iterable

from orbat.common.problems import Problems
from orbat.common.words import did_you_mean
from orbat.model import clauses
from orbat.model.things import Thing
from orbat.resolve.layers import Layer
from orbat.resolve.rule_changes import declared_rules
from orbat.resolve.sheets import Binder


def report_idle_changes(
    layers: Iterable[Layer], binders: list[Binder], reached: set[clauses.Clause], problems: Problems
) -> None:
    for layer in layers:
        target = layer.target
        house_rule = layer.amends and layer.module.changes_all
        for clause in layer.clauses:
            if clause in reached or not (house_rule or _takes_away(clause)):
                continue
            if isinstance(clause, clauses.Label) and clause.word == "is not":
                if not any(_was(clause.thing, layer, binder) for binder in binders):
                    problems.error(
                        "no-target", clause.span, f"{target.name} is no {clause.thing.name} anyway."
                    )
            elif target.sort == "kind" and not any(binder.members(target) for binder in binders):
                if house_rule and not (isinstance(clause, clauses.RuleChange) and clause.original):
                    message = f"No entry is of the kind {target.name}, so this changes nothing."
                    problems.error("no-effect", layer.span, message)
            else:
                problems.error("no-target", clause.span, *_why_idle(clause, target, binders))


def _takes_away(clause: clauses.Clause) -> bool:
    match clause:
        case clauses.Label():
            return clause.word in ("is not", "has no", "may not take")
        case clauses.Offer():
            return clause.replaces
    return isinstance(clause, clauses.RuleChange)


def _was(kind: Thing, layer: Layer, binder: Binder) -> bool:
    """Whether anything that the layer is about would be of that kind without it."""
    waiting = [layer.target, *binder.members(layer.target)]
    for thing in waiting:
        for each in binder.lineage.layers(thing):
            labels = (
                label for label in each.clauses if isinstance(label, clauses.Label) and label.word == "is"
            )
            waiting += [label.thing for label in labels if not label.when and label.thing not in waiting]
    return kind in waiting


def _why_idle(clause: clauses.Clause, target: Thing, binders: list[Binder]) -> tuple[str, str]:
    match clause:
        case clauses.RuleChange():
            said = tuple(each.clause for binder in binders for each in binder.lineage.said(target))
            hint = did_you_mean(clause.name, (rule.name for rule in declared_rules(said)), '"')
            return f'{target.name} has no rule called "{clause.name}".', hint
        case clauses.Label(word="may not take"):
            return (
                f"No offer of {target.name} lists {clause.thing.name}.",
                "To forbid it everywhere, use `ban`.",
            )
        case clauses.Label(word="has no"):
            return f"{target.name} does not come with {clause.thing.name}.", ""
        case clauses.Offer():
            return f"No offer of {target.name} lists any of these.", "To add an offer, leave out `replace`."
    hint = f"To change every one of them, write `amend each {target.name}`."
    return f"Every {target.name} settles this in a nearer block, so this changes nothing.", hint
