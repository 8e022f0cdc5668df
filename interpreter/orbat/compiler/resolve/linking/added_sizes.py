"""Ties each size that an `amend` adds to its unit, which can be found only once the files are linked."""

from attrs import evolve

from orbat.base.problems import Problems
from orbat.compiler.resolve.linking.modules import Module, size_of
from orbat.compiler.resolve.linking.name_lookup import PICKABLE, NameScope
from orbat.compiler.syntax import tree
from orbat.model.symbols import Symbol


def added_sizes(module: Module) -> list[tuple[tree.Name, tree.Declaration]]:
    """Each with the name of its unit."""
    return [
        (statement.targets[0].path[0], line)
        for statement in module.file.statements
        if isinstance(statement, tree.Amend)
        for line in statement.block
        if isinstance(line, tree.Declaration) and line.size
    ]


def tie_to_units(scope: NameScope, problems: Problems) -> None:
    """Replaces symbols of the scope's own file, so the scope is of no use afterwards."""
    module = scope.module
    replaced: dict[Symbol, Symbol] = {}
    for name, line in added_sizes(module):
        unit = scope.one(name, PICKABLE)
        symbol = module.symbols[line.names[0].span]
        if unit and unit.has_sizes and line.size:
            replaced[symbol] = evolve(symbol, size=size_of(unit, line.size))
        elif unit:
            replaced[symbol] = evolve(symbol, sort="unread")
            hint = "Declare a new unit, with a `size` line for each of its sizes."
            problems.error("meaning", line.span, f"{unit.name} has no named sizes to add to.", hint)
    for symbol in module.symbols.values():
        if symbol.owner in replaced:
            replaced[symbol] = evolve(symbol, owner=replaced[symbol.owner])
    module.symbols = {span: replaced.get(each, each) for span, each in module.symbols.items()}
    module.names = {key: [replaced.get(each, each) for each in named] for key, named in module.names.items()}
