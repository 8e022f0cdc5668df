"""What the solver's tests share: the bundled books, and ways to compare its model with the interpreter."""

import difflib
from functools import cache

from orbat.base.numbers import divide
from orbat.engine.picks import TICKS
from orbat.roster.header import books_named
from orbat.roster.writer import how_many
from orbat.tools.solve.encode.linear import Linear
from orbat.tools.solve.encode.roster_model import RosterModel
from orbat.tools.solve.encode.task import SolveTask
from orbat.tools.solve.interface import SearchControl
from orbat.tools.solve.search.cp_sat import run_solver
from orbat.workspace.cached_load import load_ruleset
from orbat.workspace.lookup import Reference

# No test may depend on how busy the machine is.
AMPLE_TIME = SearchControl(seconds=300)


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
    task = SolveTask(book, text, points, AMPLE_TIME)
    model = RosterModel(task)
    builder, given = model.builder, [~model.builder.relaxed]
    for decision in model.decisions.all:
        item = decision.candidate.item
        count = decision.number if decision.number and (item.number or item.copies > 1) else decision.count
        size = item.number if item.option.resolved.sized else 1
        given += [
            decision.present,
            builder.equal(count, Linear(how_many(item))),
            builder.equal(decision.size, Linear(size)),
        ]
    found = run_solver(model, given)
    assert found.proved
    return (True, divide(found.value(model.spent), TICKS)) if found.values else (False, None)


def is_within_the_relaxed_model(book, text, outcome, room):
    """Whether the relaxed model, built from the header alone, allows an army of exactly this cost."""
    task = SolveTask(book, text, None, AMPLE_TIME)
    task.candidates.root.inner.clear()
    task.candidates.add_options([task.candidates.root], room)
    model = RosterModel(task)
    costs = model.builder.equal(model.spent, Linear(outcome.costs["points"] * TICKS))
    return not run_solver(model, [costs], work=0.3).infeasible
