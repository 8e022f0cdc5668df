"""A change never does nothing in silence: reports those that found nothing to change."""

from collections.abc import Iterable

from orbat.base.problems import Problems
from orbat.base.text import did_you_mean
from orbat.compiler.resolve.layers import Layer
from orbat.compiler.resolve.modules import Module
from orbat.compiler.resolve.rivals import uses_usual
from orbat.compiler.resolve.rule_changes import declared_rules
from orbat.compiler.resolve.sheets import Binder
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import Symbol


def report_idle_changes(
    layers: Iterable[Layer], binders: list[Binder], reached: set[clauses.Clause], problems: Problems
) -> None:
    banned: dict[tuple[Module, frozenset[Symbol]], clauses.Ban] = {}
    for layer in layers:
        target = layer.target
        house_rule = layer.amends and (layer.module.changes_all or layer.book is not None)
        for clause in layer.clauses:
            if clause in reached or not (house_rule or _takes_away(clause)):
                continue
            if isinstance(clause, clauses.Ban) and isinstance(clause.picks, model.Named):
                first = (
                    clause if clause.when else banned.setdefault((layer.module, clause.picks.symbols), clause)
                )
                _check_ban(clause, clause.picks.symbols, first, binders, problems)
            elif isinstance(clause, clauses.Label) and clause.word == "is not":
                if not any(_was(clause.symbol, layer, binder) for binder in binders):
                    problems.error(
                        "no-target", clause.span, f"{target.name} is no {clause.symbol.name} anyway."
                    )
            elif target.sort == "kind" and not any(binder.members(target) for binder in binders):
                if house_rule and not (isinstance(clause, clauses.RuleChange) and clause.original):
                    message = f"No entry is of the kind {target.name}, so this changes nothing."
                    problems.error("no-effect", layer.span, message)
            else:
                problems.error("no-target", clause.span, *_why_idle(clause, target, binders))


def _check_ban(
    ban: clauses.Ban,
    symbols: frozenset[Symbol],
    first: clauses.Ban,
    binders: list[Binder],
    problems: Problems,
) -> None:
    def is_met(kind: Symbol, binder: Binder) -> bool:
        labels = (each.clause for entry in binder.entries for each in binder.lineage.said(entry))
        return bool(binder.members(kind)) or any(
            isinstance(each, clauses.Label) and each.symbol is kind for each in labels
        )

    if first is not ban:
        problems.error(
            "clash", ban.span, f"{ban.span.text} is banned twice.", related=[("first", first.span)]
        )
    elif all(kind.sort == "kind" and not any(is_met(kind, each) for each in binders) for kind in symbols):
        problems.error(
            "no-effect", ban.span, f"No entry is of the kind {ban.span.text}, so this bans nothing."
        )


def _takes_away(clause: clauses.Clause) -> bool:
    match clause:
        case clauses.Label():
            return clause.word in ("is not", "has no", "may not take")
        case clauses.Offer():
            return clause.replaces
    return isinstance(clause, clauses.RuleChange | clauses.Dropping)


def _was(kind: Symbol, layer: Layer, binder: Binder) -> bool:
    """Whether anything that the layer is about would be of that kind without it."""
    waiting = [layer.target, *binder.members(layer.target)]
    for symbol in waiting:
        for each in binder.lineage.layers(symbol):
            labels = (
                label for label in each.clauses if isinstance(label, clauses.Label) and label.word == "is"
            )
            waiting += [label.symbol for label in labels if not label.when and label.symbol not in waiting]
    return kind in waiting


def _why_idle(clause: clauses.Clause, target: Symbol, binders: list[Binder]) -> tuple[str, str]:
    name = "the army" if target.sort == "army" else target.name
    match clause:
        case clauses.Dropping():
            return f"{target.name} has no `{clause.word} {clause.span.text}` to drop.", ""
        case clauses.Limit() if uses_usual(clause):
            return f"{target.name} has no usual limit, so this changes nothing.", "Give it a number."
        case clauses.RuleChange():
            said = tuple(each.clause for binder in binders for each in binder.lineage.said(target))
            hint = did_you_mean(clause.name, (rule.name for rule in declared_rules(said)), '"')
            return f'{target.name} has no rule called "{clause.name}".', hint
        case clauses.Label(word="may not take"):
            return (
                f"No offer of {name} lists {clause.symbol.name}.",
                "To forbid it everywhere, use `ban`.",
            )
        case clauses.Label(word="has no"):
            return f"{target.name} does not come with {clause.symbol.name}.", ""
        case clauses.Offer():
            return f"No offer of {name} lists any of these.", "To add an offer, leave out `replace`."
    hint = f"To change every one of them, write `amend each {target.name}`."
    return f"Every {target.name} settles this in a nearer block, so this changes nothing.", hint
