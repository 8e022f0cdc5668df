"""Reads `keep exceptions` and `no exceptions`, which speak for a block or for a whole variant."""

from collections.abc import Iterable

from attrs import evolve

from orbat.compiler.resolve.expressions.environment import Environment
from orbat.compiler.resolve.statements.placement import refuse_block
from orbat.compiler.syntax import tree
from orbat.model.clauses import HouseRule


def at_top(env: Environment) -> list[tree.Exceptions]:
    return [line for line in env.scope.module.file.statements if isinstance(line, tree.Exceptions)]


def under(heading: tree.Statement, for_whole_file: list[tree.Exceptions], env: Environment) -> Environment:
    """The environment for a statement at the top of a file, and for its block."""
    module, house_rule = env.scope.module, None
    if module.is_house_rules:
        house_rule = HouseRule(env.file_rank, heading.span, None)
    is_about_a_kind = isinstance(heading, tree.Declaration) and heading.sort == "kind"
    replaces_a_define = isinstance(heading, tree.Define) and heading.replaces
    has_own_lines = is_about_a_kind or replaces_a_define or isinstance(heading, tree.Amend | tree.SetValue)
    if has_own_lines or isinstance(heading, tree.Rule | tree.Exceptions):
        house_rule = with_exceptions(house_rule, for_whole_file, env)
    elif house_rule:
        # A new entry changes nothing that was there, so it has no exceptions to ask about.
        house_rule = evolve(house_rule, exceptions="keep exceptions")
    if has_own_lines:
        house_rule = with_exceptions(house_rule, heading.block, env)
    return evolve(env, house_rule=house_rule) if house_rule else env


def without_exception_lines(heading: tree.Statement) -> tree.Statement:
    return evolve(
        heading, block=tuple(each for each in heading.block if not isinstance(each, tree.Exceptions))
    )


def with_exceptions(
    house_rule: HouseRule | None, lines: Iterable[tree.Statement], env: Environment
) -> HouseRule | None:
    """The house rule with what these lines say about exceptions, if they say anything."""
    said = [line for line in lines if isinstance(line, tree.Exceptions)]
    for line in said:
        refuse_block(line, env)
        if not house_rule:
            hint = "To override the entries of a kind here, write `amend each`."
            env.error(line.span, f"`{line.word}` belongs in a variant.", hint, "misplaced")
        elif line.word != said[0].word:
            related = [("the other", said[0].span)]
            env.error(line.span, "Two lines disagree about exceptions.", "Keep one.", "clash", related)
    return evolve(house_rule, exceptions=said[0].word) if house_rule and said else house_rule
