"""What the solver's tests share: the bundled books, and ways to compare its model with the interpreter."""

import difflib
from functools import cache

from orbat.base.numbers import divide
from orbat.engine.picks import TICKS
from orbat.roster.header import books_named
from orbat.roster.writer import how_many
from orbat.tools.solve.encode.linear import Amount
from orbat.tools.solve.interface import Clock, Effort
from orbat.tools.solve.search.cp_sat import run
from orbat.tools.solve.search.task import Question
from orbat.workspace.loader import load_ruleset
from orbat.workspace.lookup import Reference

# No test may depend on how busy the machine is.
PATIENT = Effort(seconds=300)


@cache
def ruleset(*names):
    return load_ruleset([Reference(str(name)) for name in names])


def own_tests(path):
    """The rosters of a file's `test` blocks, each with its ruleset."""
    variant = "\nvariant " in f"\n{path.read_text('utf-8')}"
    for test in ruleset(*(["nippon"] if variant and path.parent.name == "nippon" else []), path).tests:
        if test.span.source.place == str(path):
            book, _ = books_named(test.roster)
            yield ruleset(*([book] if book and variant else []), path), test.roster


def lines_changed(before, after):
    opcodes = difflib.SequenceMatcher(
        None, before.splitlines(), after.splitlines(), autojunk=False
    ).get_opcodes()
    return sum(max(end - start, to - at) for tag, start, end, at, to in opcodes if tag != "equal")


def as_modelled(book, text, points=None):
    """Fixes the model's variables to this roster, and returns whether that is feasible and at what cost."""
    question = Question(book, text, points, Clock(PATIENT))
    space = question.space()
    algebra, given = space.algebra, [~space.loose]
    for wish in space.wishes.all:
        item = wish.candidate.item
        count = wish.number if wish.number and (item.number or item.copies > 1) else wish.count
        size = item.number if item.option.resolved.sized else 1
        given += [
            wish.there,
            algebra.equal(count, Amount(how_many(item))),
            algebra.equal(wish.size, Amount(size)),
        ]
    found = run(algebra, question.clock, given)
    assert found.settled
    return (True, divide(found.value(space.spent), TICKS)) if found.values else (False, None)


def is_within_the_loose_model(book, text, outcome, room):
    """Whether the relaxed model, built from the header alone, allows an army of exactly this cost."""
    question = Question(book, text, None, Clock(PATIENT))
    question.scope.root.inner.clear()
    question.scope.furnish([question.scope.root], room)
    space = question.space()
    costs = space.algebra.equal(space.spent, Amount(outcome.costs["points"] * TICKS))
    return not run(space.algebra, question.clock, [costs], work=0.3).impossible
