"""Gathers a book's `unlocks` lines into the one rule that checks them in each force."""

from collections.abc import Iterable, Mapping, Sequence

from orbat.base.problems import Problem, Problems
from orbat.base.spans import Span
from orbat.base.text import fold
from orbat.compiler.resolve.entries.ranked_clauses import RankedClause
from orbat.compiler.resolve.statements.forces import every_force
from orbat.model import expressions as model
from orbat.model.clauses import Rule, Unlock
from orbat.model.operators import Connective, Narrowing
from orbat.model.symbols import Symbol

_RULE_NAME = "Unlocks"

_Lines = Sequence[RankedClause[Unlock]]


def lines_in_force(lines: _Lines) -> tuple[Unlock, ...]:
    """Without those that a later `replace` or `drop` removes. The lines must be in order."""
    kept: list[RankedClause[Unlock]] = []
    for line in lines:
        kept = [*(each for each in kept if not _removes(line, each)), line]
    # A line arrives twice if both a variant and an ally use its library, but gives its slots only once.
    return tuple(dict.fromkeys(each.clause for each in kept if each.clause.grant))


def unlock_rule(
    own: _Lines,
    allies: Mapping[frozenset[Symbol], _Lines],
    teams: Iterable[Symbol],
    mixed: Iterable[Symbol],
) -> Rule | None:
    """`allies` has the forces that draw on another book, with that book's lines, which apply in them instead.

    In the `mixed` forces, which take this book's units too, both apply. The `teams` are whole armies, and so
    are left to the rule of their own book.
    """
    house_rules = [each for each in own if each.clause.house_rule]
    by_forces = {forces: [*lines, *house_rules] for forces, lines in allies.items()}
    tests: list[model.Condition] = []
    if lines := lines_in_force(own):
        span, teams = lines[0].span, frozenset(teams)
        forces = every_force(span)
        if others := teams | frozenset().union(*allies).difference(mixed):
            forces = model.Narrowed(span, Narrowing.EXCEPT, forces, model.Named(span, others))
        if teams:
            in_teams = model.Narrowed(span, Narrowing.IN, forces, model.Named(span, teams))
            forces = model.Narrowed(span, Narrowing.EXCEPT, forces, in_teams)
        tests.append(_test(span, forces, lines))
    for symbols, theirs in by_forces.items():
        if lines := lines_in_force(theirs):
            tests.append(_test(lines[0].span, model.Named(lines[0].span, symbols), lines))
    if not tests:
        return None
    test = model.Logic(tests[0].span, Connective.AND, tuple(tests)) if tests[1:] else tests[0]
    return Rule(test.span, _RULE_NAME, False, test)


def _test(span: Span, forces: model.Selection, lines: Iterable[Unlock]) -> model.Condition:
    grants = tuple(line.grant for line in lines if line.grant)
    return model.EachForce(span, None, forces, model.Unlocked(span, grants), with_containers=True)


def _removes(change: RankedClause[Unlock], other: RankedClause[Unlock]) -> bool:
    is_elsewhere = change.block.module is not other.block.module
    if not (change.clause.changes and is_elsewhere and _subject(change) == _subject(other)):
        return False
    # An ally's Horde may be another kind. Without its own line, nothing of that ally would need a slot.
    new, old = _named_as_keys(change.clause), _named_as_keys(other.clause)
    return not (new and old and new.isdisjoint(old))


def _named_as_keys(line: Unlock) -> set[Symbol]:
    nodes = model.everything_in(line.grant.keys if line.grant else None)
    return {symbol for node in nodes if isinstance(node, model.Named) for symbol in node.symbols}


def _subject(line: RankedClause[Unlock]) -> str:
    return fold(line.clause.subject.replace('"', ""))


def report_missing_targets(changes: _Lines, lines: _Lines, problems: Problems) -> None:
    """Reports each `replace` or `drop` among the `changes` that removes none of the `lines`."""
    for line in changes:
        if line.clause.changes and not any(_removes(line, other) for other in lines):
            subject, known = line.clause.subject, [each.clause.subject for each in lines if each is not line]
            message = f"No line of another file starts with `{subject} unlocks`."
            problem = Problem("no-target", message, line.clause.span, "To add slots, leave out `replace`.")
            problems.add(problem.with_suggestion(subject, known))
