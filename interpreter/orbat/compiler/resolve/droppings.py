"""`drop ban Griffin`, `drop show "VDT"` and the like: a clause taken away by its opening words."""

from collections.abc import Iterator

from orbat.base.text import fold
from orbat.compiler.resolve.context import Context
from orbat.compiler.resolve.names import SELECTABLE
from orbat.compiler.syntax import tree
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.symbols import ENTRY_SORTS, Symbol

_NAMED = {
    "ban": SELECTABLE,
    "brings": ENTRY_SORTS,
    "charged to": ("category",),
    "default": ENTRY_SORTS,
    "set": ("stat",),
}


def droppings(statement: tree.Naming, context: Context) -> Iterator[clauses.Dropping]:
    word = statement.word.removeprefix("drop ")
    for name in statement.names:
        if word not in _NAMED:
            yield clauses.Dropping(name.span, word, frozenset([fold(name.text)]))
        elif symbols := context.scope.all(name, _NAMED[word]):
            yield clauses.Dropping(name.span, word, frozenset(symbols))


def drops(dropping: clauses.Dropping, clause: clauses.Clause) -> bool:
    word, names = _opening(clause)
    return word == dropping.word and not dropping.names.isdisjoint(names)


def _opening(clause: clauses.Clause) -> tuple[str, frozenset[Symbol] | list[Symbol | str]]:
    match clause:
        case clauses.Ban(picks=model.Named(symbols=symbols)):
            return "ban", symbols
        case clauses.Including():
            return clause.word, [clause.entry]
        case clauses.Label():
            return clause.word, [clause.symbol]
        case clauses.StatChange():
            return "set", [clause.stat]
        case clauses.Text():
            return clause.word, [fold(clause.text)]
        case clauses.Show():
            return "show", [fold(clause.label)]
    return "", []
