"""Expressions with every name looked up, every default spelt out and every dimension known.

A `define` is resolved once and shared by its uses, so these form a graph, not a tree: walk them
with `parts`, and remember what you have seen.
"""

from collections.abc import Iterator

from attrs import frozen

from orbat.base.spans import Span
from orbat.model.symbols import Symbol, Value


@frozen(eq=False, slots=False)
class Expression:
    span: Span


class Selection(Expression):
    """Picks, each with how many of it there are."""


@frozen(eq=False, slots=False)
class Quantity(Expression):
    """A number in a dimension. A stat or a setting may also give text."""

    dimension: str


class Condition(Expression):
    """True or false."""


@frozen(eq=False, slots=False)
class Named(Selection):
    """Every pick in the army of these entries, kinds or categories."""

    symbols: frozenset[Symbol]


@frozen(eq=False, slots=False)
class Place(Selection):
    """`this`, `parent`, `unit`, `force` or `army`, or the pick that an `each` has named."""

    word: str | Symbol


@frozen(eq=False, slots=False)
class Either(Selection):
    members: tuple[Selection, ...]


@frozen(eq=False, slots=False)
class Narrowed(Selection):
    """`how` is `in`, `own` (directly in), `with`, `without`, `except`, `is` or `earlier` (than)."""

    how: str
    picks: Selection
    by: Selection


@frozen(eq=False, slots=False)
class Where(Selection):
    picks: Selection
    test: Condition


@frozen(eq=False, slots=False)
class Related(Selection):
    """`how` is `copies` for picks of the same entries, or `unit` or `force` for the outermost ones."""

    how: str
    picks: Selection


@frozen(eq=False, slots=False)
class Literal(Quantity):
    value: Value


@frozen(eq=False, slots=False)
class Measure(Quantity):
    """`what` is `cost` (in the dimension's currency), `models`, `units`, `count`, `price` or `list price`."""

    what: str
    picks: Selection


class AgreedLimit(Quantity):
    """The limit of the dimension's currency."""


class Usual(Quantity):
    """The value that this clause replaces."""


@frozen(eq=False, slots=False)
class SettingValue(Quantity):
    setting: Symbol


@frozen(eq=False, slots=False)
class Stat(Quantity):
    stat: Symbol
    picks: Selection


@frozen(eq=False, slots=False)
class Arithmetic(Quantity):
    """`operator` is `+`, `-` (of one operand), `×`, `/`, `%`, `least`, `greatest`, `round`, `round up`,
    `round down`, `as` (a plain number given this dimension) or `define` (a name for its operand).
    """

    operator: str
    operands: tuple[Quantity, ...]


@frozen(eq=False, slots=False)
class Per(Quantity):
    """`amount` for each `step` of `base`; the last two have one dimension."""

    amount: Quantity
    step: Quantity
    base: Quantity
    rounded_up: bool


@frozen(eq=False, slots=False)
class Gathered(Quantity):
    """`how` is `sum`, `least`, `greatest` or `distinct`. With no `figure`, distinct entries are counted."""

    how: str
    figure: Quantity | None
    picks: Selection


@frozen(eq=False, slots=False)
class If(Quantity):
    test: Condition
    then: Quantity
    otherwise: Quantity


@frozen(eq=False, slots=False)
class Truth(Condition):
    """`yes`, `no`, or a setting that is one of them. None is `undecided`."""

    value: bool | Symbol | None


@frozen(eq=False, slots=False)
class Comparison(Condition):
    sign: str
    left: Quantity
    right: Quantity


@frozen(eq=False, slots=False)
class Logic(Condition):
    """`operator` is `and`, `or`, `not`, `when`, `unless`, `if` (test, then, else) or `define`."""

    operator: str
    operands: tuple[Condition, ...]


@frozen(eq=False, slots=False)
class Exists(Condition):
    picks: Selection


@frozen(eq=False, slots=False)
class Matches(Condition):
    left: Selection
    right: Selection


@frozen(eq=False, slots=False)
class Each(Condition):
    variable: Symbol | None
    picks: Selection
    test: Condition


def parts(node: Expression) -> Iterator[Expression]:
    """The nodes directly inside this one."""
    for value in vars(node).values():
        if isinstance(value, Expression):
            yield value
        elif isinstance(value, tuple):
            yield from value


def everything_in(*nodes: Expression | None) -> set[Expression]:
    """These nodes and all inside them."""
    seen: set[Expression] = set()
    waiting = [node for node in nodes if node]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting.extend(parts(node))
    return seen


def has_usual(*nodes: Expression | None) -> bool:
    return any(isinstance(node, Usual) for node in everything_in(*nodes))


def at_parent(test: Condition) -> Condition:
    return Each(test.span, None, Place(test.span, "parent"), test)
