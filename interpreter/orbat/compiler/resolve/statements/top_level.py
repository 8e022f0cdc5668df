"""Resolves the statements at the top of a file: declarations, amendments, settings and tests."""

from collections.abc import Collection, Iterable, Iterator

from attrs import evolve

from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.base.text import HEADER_KEYS, fold, with_article
from orbat.compiler.resolve.expressions.defines import check_define, declare_defines
from orbat.compiler.resolve.expressions.dimensions import to_dimension
from orbat.compiler.resolve.expressions.environment import Environment, ExpressionSizeError
from orbat.compiler.resolve.expressions.namesakes import without_parts
from orbat.compiler.resolve.linking.modules import Module
from orbat.compiler.resolve.linking.name_lookup import PICKABLE, NameScope, Sorts
from orbat.compiler.resolve.statements import exception_lines
from orbat.compiler.resolve.statements.block_index import BlockIndex
from orbat.compiler.resolve.statements.blocks import Block, ResolvedBlock
from orbat.compiler.resolve.statements.clauses import resolve_clauses
from orbat.compiler.resolve.statements.placement import refuse_block
from orbat.compiler.resolve.statements.rules import rules_among
from orbat.compiler.resolve.statements.settings import literal_value
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tables import COLUMNS
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Anchor, Metric, Sign
from orbat.model.ruleset import Expectation, Setting, Test
from orbat.model.symbols import POINTS, Symbol

# The target of every clause about a roster's top level, in every book.
ARMY = Symbol("army", "The army", Span(Source("", ""), 0, 0))
_ABOUT_A_WHOLE_UNIT = (tree.Cost, tree.Limit, tree.Rule, tree.NameList, tree.QuotedText, tree.Show)


def declare_defines_of(env: Environment) -> None:
    exceptions = exception_lines.at_top(env)
    declare_defines(env, lambda statement: exception_lines.under(statement, exceptions, env).house_rule)


def declare_settings(env: Environment) -> None:
    module = env.scope.module
    for statement in module.file.statements:
        if isinstance(statement, tree.Setting):
            symbol = module.symbols[statement.name.span]
            if fold(symbol.name) in HEADER_KEYS:
                message = f"A roster's header already has a line called {symbol.name}."
                env.error(symbol.span, message, code="duplicate")
            default = literal_value(statement.default)
            assert default is not None
            choices = tuple(choice.text for choice in statement.choices)
            env.state.settings[symbol] = Setting(symbol, default, choices)


def resolve_blocks(file_env: Environment) -> Iterator[ResolvedBlock]:
    """Leaves out `replace rule` and `drop rule` at the top, which must wait until every rule is known."""
    module, exceptions = file_env.scope.module, exception_lines.at_top(file_env)
    for statement in module.file.statements:
        env = exception_lines.under(statement, exceptions, file_env)
        match statement:
            case tree.Language() | tree.Heading() | tree.Use() | tree.Setting():
                _check_file_header(statement, env)
                refuse_block(statement, env)
            case tree.Define():
                replaced = exception_lines.without_exception_lines(statement)
                refuse_block(replaced if statement.replaces else statement, env)
                check_define(statement, env)
            case tree.Declaration(sort="category" | "stat" | "currency"):
                refuse_block(statement, env)
            case tree.Declaration() | tree.Table():
                yield from _declarations(statement, env)
            case tree.Amend():
                yield from _amendment(statement, env)
            case tree.Army():
                found = resolve_clauses(statement.block, ARMY, env)
                yield ResolvedBlock(module, statement.span, ARMY, found, amends=True)
            case tree.Test() | tree.Rule(changes=True) | tree.Exceptions():
                pass
            case _:
                found = resolve_clauses([statement], ARMY, env, "top")
                yield ResolvedBlock(module, statement.span, ARMY, found, amends=True)


def _check_file_header(statement: tree.Statement, env: Environment) -> None:
    module = env.scope.module
    if isinstance(statement, tree.Language) and statement is not module.file.statements[0]:
        env.error(statement.span, "`language` must be the first statement of its file.", code="misplaced")
    if isinstance(statement, tree.Heading) and module.heading and statement is not module.heading:
        related = [("it says so", module.heading.span)]
        env.error(statement.span, f"This file is already a {module.role}.", code="duplicate", related=related)


def _declarations(statement: tree.Statement, env: Environment) -> Iterator[ResolvedBlock]:
    """The blocks of the entries and kinds that a statement declares, also of those nested in it."""
    module = env.scope.module
    if isinstance(statement, tree.Table):
        _check_stat_columns(statement, env)
    elif isinstance(statement, tree.Declaration) and statement.sort in PICKABLE:
        _check_one_id(statement, env)
        for name in statement.names:
            if (symbol := module.symbols[name.span]).sort == "unread":
                continue
            takes_exceptions = statement.sort == "kind" and not symbol.owner
            lines = (
                each
                for each in statement.block
                if not (takes_exceptions and isinstance(each, tree.Exceptions))
            )
            found = resolve_clauses(lines, symbol, env.inside(symbol))
            incomplete = _lacks_a_line(statement, found)
            yield ResolvedBlock(module, statement.span, symbol, found, incomplete=incomplete)
    else:
        return
    for inner in statement.block:
        yield from _declarations(inner, env)


def _check_one_id(statement: tree.Declaration, env: Environment) -> None:
    for line in statement.block if statement.names[1:] and statement.sort != "kind" else ():
        if isinstance(line, tree.QuotedText) and line.word == "id":
            env.error(line.span, "An `id` names one entry.", "Declare each of them on a line of its own.")


def _check_stat_columns(table: tree.Table, env: Environment) -> None:
    for column in table.stat_columns:
        name = column.text
        sorts = [symbol.sort for symbol in env.scope.called(name)]
        if "stat" in sorts:
            env.scope.one(column, ("stat",))  # This records the reference, for editors.
        elif "unread" not in sorts and not env.scope.incomplete:
            message = f"A table has no column called `{name}`."
            if sorts:
                hint = f"{name} is {with_article(sorts[0])}. A price in a currency goes in a `cost` column."
                env.error(column.span, message, hint, "table")
            else:
                hint = f"If it is a figure on a profile, declare it with `stat {name}`."
                problem = Problem("table", message, column.span, hint)
                known = [*COLUMNS, *env.scope.names_of(("stat",))]
                env.state.problems.add(problem.with_suggestion(name, known))


def _amendment(statement: tree.Amend, env: Environment) -> Iterator[ResolvedBlock]:
    lines = [line for line in statement.block if not isinstance(line, tree.Exceptions)]
    if not lines:
        env.error(statement.span, "This amends nothing.", "Indent the changes under it.", "no-effect")
    for line in statement.block:
        if isinstance(line, tree.QuotedText) and line.word == "id":
            env.error(line.span, "An `id` belongs where the entry is declared.", code="misplaced")
        yield from _declarations(line, exception_lines.under(line, [], env))
    for path in statement.targets:
        yield from _amendment_of(path, statement, lines, env)


def _amendment_of(
    path: tree.Target, statement: tree.Amend, lines: list[tree.Statement], env: Environment
) -> Iterator[ResolvedBlock]:
    scope = env.scope
    sorts: Sorts = ("kind",) if statement.each else PICKABLE
    targets = scope.targets(path, sorts)
    # Stats and options may be the unit's or its model's, so for those the author has to say which.
    if all(isinstance(line, _ABOUT_A_WHOLE_UNIT) for line in lines):
        targets = without_parts(targets)
    copies = [each for each in scope.copies_of(path.path[0].text) if each in targets]
    targets = [*scope.one_in_each_book(path.span, [each for each in targets if each not in copies]), *copies]
    last_line = max(line.span.end for line in tree.all_statements([statement]))
    if not targets:
        # The lines are still resolved, so that their own mistakes are reported.
        holder = scope.unloaded_target(path, sorts) or Symbol("kind", path.span.text, path.span)
        resolve_clauses(lines, holder, env.inside(holder, rank=last_line))
    for target in targets:
        found = resolve_clauses(lines, target, env.inside(target, rank=last_line))
        book = scope.module.books[path.book.text] if path.book else None
        block = ResolvedBlock(scope.module, statement.span, target, found, amends=True, book=book)
        # What is said of a unit with named sizes is said of each size.
        yield evolve(
            block, each=statement.each or target.has_sizes, incomplete=_lacks_a_line(statement, found)
        )


def _lacks_a_line(statement: tree.Statement, found: tuple[clauses.Clause, ...]) -> bool:
    resolved = {clause.span.line for clause in found}
    skipped = (tree.Declaration, tree.Table, tree.QuotedText, tree.Exceptions)
    return any(line.span.line not in resolved for line in statement.block if not isinstance(line, skipped))


def resolve_rule_changes(
    file_env: Environment, index: BlockIndex, allied: Collection[Module]
) -> Iterator[ResolvedBlock]:
    """Turns each `replace rule` and `drop rule` at the top into an amendment of whatever has that rule.

    A variant can also change the rules of entries in the `allied` files, whose names it cannot see.
    """
    module, exceptions = file_env.scope.module, exception_lines.at_top(file_env)
    for statement in module.file.statements:
        if not (isinstance(statement, tree.Rule) and statement.changes):
            continue
        env = exception_lines.under(statement, exceptions, file_env)
        scope = env.scope.of_book(statement.book) if statement.book else env.scope
        if scope is None:
            continue
        book = scope.module if statement.book else None
        modules = [*scope.modules, *(() if book else allied)]
        blocks: list[Block] = [*index.resolved, *index.deferred_naming("rule", statement.name.text)]
        candidates = [
            (block, rule)
            for block in blocks
            if block.module in (scope.modules if block.target is ARMY else modules)
            for rule in rules_among(block.clauses)
        ]
        others = (name for file in index.files if file.module in modules for name in file.index.rule_names)
        if not _names_one_rule(statement.name, [rule for _, rule in candidates], others, scope, env):
            resolve_clauses([statement], ARMY, env.at_pick(), "top")  # This reports its other mistakes.
            continue
        for block, rule in candidates:
            if fold(rule.name) == fold(statement.name.text):
                inside = env.inside(block.target) if rule in block.clauses else env.at_pick()
                for change in resolve_clauses([statement], block.target, inside, "top"):
                    assert isinstance(change, clauses.RuleChange)
                    found = (evolve(change, original=rule),)
                    amendment = ResolvedBlock(module, statement.span, block.target, found, amends=True)
                    yield evolve(amendment, each=block.each, book=book)


def _names_one_rule(
    name: tree.Name, rules: list[clauses.Rule], other_names: Iterable[str], scope: NameScope, env: Environment
) -> bool:
    """Reports it if not. `kind A, B` gives each kind a copy of one rule, so rules are counted by place."""
    named = [rule for rule in rules if fold(rule.name) == fold(name.text)]
    count = len({rule.span for rule in named})
    if count and scope.are_in_different_books(list({rule.span for rule in named})):
        return True
    if count > 1:
        hint = 'Say which with `from "book"` after the name, or make the change under `amend` or `army`.'
        hint += " To be stricter than all of them, add a rule with a new name."
        spans = sorted((rule.span for rule in named), key=lambda span: (span.source.name, span.start))
        related = [("it could be this", span) for span in spans]
        env.error(name.span, f"{count} rules are called {name.span.text}.", hint, "ambiguous", related)
    elif count == 0 and not (scope.incomplete or scope.unloaded.has_rule(name.text)):
        unread = (each for line in scope.statements() if isinstance(line, tree.Unread) for each in line.names)
        if not any(fold(each.text) == fold(name.text) for each in unread):
            hint = "To add a new one, leave out `replace`."
            if fold(name.text) == "unlocks":
                hint = "Change each line by itself, as in `drop Horde unlocks` or `replace Horde unlocks …`."
            problem = Problem("no-target", f"No rule is called {name.span.text}.", name.span, hint)
            known = [*(rule.name for rule in rules), *other_names]
            env.state.problems.add(problem.with_suggestion(name.text, known, '"{}"'))
    return count == 1


def resolve_tests(env: Environment) -> Iterator[Test]:
    for statement in env.scope.module.file.statements:
        if not isinstance(statement, tree.Test):
            continue
        if not statement.block:
            hint = "End it with a line such as `expect legal` or `expect 235 points`."
            env.error(statement.span, "This test expects nothing, so it could never fail.", hint)
        try:
            expected = [_expectation(line, env) for line in statement.block if isinstance(line, tree.Expect)]
        except ExpressionSizeError as error:
            env.error(statement.span, str(error), code="too-big")
        else:
            yield Test(statement.span, statement.name, statement.roster, tuple(expected))


def _expectation(line: tree.Expect, env: Environment) -> Expectation:
    if line.figure is None:
        return Expectation(line.span, line.word, tuple(text.text for text in line.texts))
    env.state.parts = 0
    span, figure = line.figure.span, env.resolve(line.figure)
    if isinstance(figure, model.Quantity) and not isinstance(figure, model.Condition):
        # `expect 235 points` is about what the roster costs.
        currency = figure.dimension if figure.dimension in env.scope.currencies else POINTS
        spent = model.Measure(span, currency, Metric.COST, model.Place(span, Anchor.ARMY))
        test = model.Comparison(span, Sign.EQUAL, spent, to_dimension(figure, currency, env))
        return Expectation(line.span, "", test=test)
    return Expectation(line.span, "", test=env.condition(line.figure))
