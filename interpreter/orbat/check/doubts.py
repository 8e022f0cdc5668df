"""Finds the rulebook's doubtful clauses on which the verdict for one army could depend."""

from collections.abc import Iterator

from orbat.base.problems import Problem
from orbat.engine import pricing
from orbat.engine.entries import Engine
from orbat.engine.picks import Pick
from orbat.model.ruleset import Ruleset

_ONLY_IF_AFFECTED = ("hidden-price", "conditional-kind", "free-model", "other-category")


def warnings_for_every_roster(ruleset: Ruleset) -> list[Problem]:
    """Those that need no mending unless a roster is affected are left out. That roster gets an error."""
    missing_limits = [doubt.problem for doubt in ruleset.doubts if doubt.missing_limit]
    return [
        each for each in ruleset.warnings if each.code not in _ONLY_IF_AFFECTED and each not in missing_limits
    ]


def doubts_about(root: Pick, engine: Engine) -> Iterator[Problem]:
    frame = root.frame
    for doubt in engine.ruleset.doubts:
        if doubt.missing_limit and pricing.agreed_limit(frame.army, doubt.missing_limit, frame) is not None:
            continue
        if engine.compiler.condition(doubt.test)(root, frame):
            yield doubt.problem
