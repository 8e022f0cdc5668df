"""Expressions with every name looked up, every default spelt out and every dimension known.

A `define` is resolved once and shared by its uses, so expressions form a graph, not a tree. Code that walks
them with `parts` must remember what it has seen.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, overload

from attrs import evolve, frozen

from orbat.base.spans import Span
from orbat.model.operators import Aggregate, Anchor, Connective, Metric, Narrowing, Operator, Relation, Sign
from orbat.model.symbols import Symbol, Value


@frozen(eq=False, slots=False, repr=False)
class Expression:
    span: Span


E = TypeVar("E", bound=Expression)


class Selection(Expression):
    """An expression that gives picks, each with how many of it there are."""


@frozen(eq=False, slots=False, repr=False)
class Quantity(Expression):
    """An expression that gives a number in a dimension. A stat or a setting may also give text."""

    dimension: str


class Condition(Expression):
    """An expression that is true or false."""


@frozen(eq=False, slots=False, repr=False)
class Named(Selection):
    """Every pick in the army of these entries, kinds or categories."""

    symbols: frozenset[Symbol]


@frozen(eq=False, slots=False, repr=False)
class Place(Selection):
    """One pick: a keyword such as `this`, or the variable that an `each` has bound."""

    word: Anchor | Symbol


class OwnForce(Place):
    """`force` in what is judged in each force. It leaves out the picks of the allies inside that force."""


@frozen(eq=False, slots=False, repr=False)
class Either(Selection):
    """The union of several selections, as in `(Knights, Levy with Bow)`."""

    members: tuple[Selection, ...]


@frozen(eq=False, slots=False, repr=False)
class Narrowed(Selection):
    """`Knights with Lance`, where `picks` are the Knights and `by` the Lances."""

    how: Narrowing
    picks: Selection
    by: Selection


class CountedOnce(Narrowed):
    """Leaves out the picks that hold one of their own name. It is worded as its `picks` alone."""


@frozen(eq=False, slots=False, repr=False)
class Where(Selection):
    """The picks at which the test holds."""

    picks: Selection
    test: Condition


@frozen(eq=False, slots=False, repr=False)
class Related(Selection):
    """`copies of this`, or what `each unit in army` visits."""

    how: Relation
    picks: Selection


@frozen(eq=False, slots=False, repr=False)
class Literal(Quantity):
    value: Value


@frozen(eq=False, slots=False, repr=False)
class Measure(Quantity):
    """`points of Core` or `models of this`. A cost is in the currency that is the dimension."""

    what: Metric
    picks: Selection


class AgreedLimit(Quantity):
    """`points limit`, or the limit of whichever currency is the dimension."""


class Usual(Quantity):
    """The value that this clause replaces."""


@frozen(eq=False, slots=False, repr=False)
class SettingValue(Quantity):
    setting: Symbol


@frozen(eq=False, slots=False, repr=False)
class Stat(Quantity):
    stat: Symbol
    picks: Selection


@frozen(eq=False, slots=False, repr=False)
class Arithmetic(Quantity):
    operator: Operator
    operands: tuple[Quantity, ...]


@frozen(eq=False, slots=False, repr=False)
class Per(Quantity):
    """`1 per 500 points`: `amount` for each `step` of `base`. The last two have the same dimension."""

    amount: Quantity
    step: Quantity
    base: Quantity
    rounded_up: bool


@frozen(eq=False, slots=False, repr=False)
class Gathered(Quantity):
    """`figure` is evaluated at each pick. Without one, this counts the distinct entries among the picks."""

    how: Aggregate
    figure: Quantity | None
    picks: Selection


@frozen(eq=False, slots=False, repr=False)
class If(Quantity):
    test: Condition
    then: Quantity
    otherwise: Quantity


@frozen(eq=False, slots=False, repr=False)
class Truth(Condition):
    """`yes`, `no`, or a setting that is one of them. None is `undecided`."""

    value: bool | Symbol | None


@frozen(eq=False, slots=False, repr=False)
class Comparison(Condition):
    sign: Sign
    left: Quantity
    right: Quantity


@frozen(eq=False, slots=False, repr=False)
class Logic(Condition):
    operator: Connective
    operands: tuple[Condition, ...]


@frozen(eq=False, slots=False, repr=False)
class Exists(Condition):
    """True if the selection has any pick. `this has Lance` and `this is Hero` both resolve to it."""

    picks: Selection


@frozen(eq=False, slots=False, repr=False)
class HasStat(Condition):
    """True if one of the picks has the stat. Unless it must be their `own`, a pick inside them will do."""

    picks: Selection
    stat: Symbol
    own: bool = False


@frozen(eq=False, slots=False, repr=False)
class Matches(Condition):
    """True if both selections have the same entries, in the same numbers."""

    left: Selection
    right: Selection


@frozen(eq=False, slots=False, repr=False)
class Each(Condition):
    """True if the test holds at every pick."""

    variable: Symbol | None
    picks: Selection
    test: Condition


@frozen(eq=False, slots=False, repr=False)
class EachForce(Each):
    """A rule `in each force`, which sees each force as an `OwnForce`.

    It passes over a force that can take only other forces, unless it is `with_containers`.
    """

    with_containers: bool = False


@frozen(eq=False, slots=False, repr=False)
class Grant(Expression):
    """The slots that one `unlocks` line gives in a force. It is only ever part of an `Unlocked`.

    While `when` holds, each of the `givers` has `room` for that many of each of the `picks`, and for no more
    than `total` of them together. `keys` is the givers as the author named them.
    """

    keys: Selection
    givers: Selection
    when: Condition | None
    picks: tuple[Selection, ...]
    room: tuple[int, ...]
    total: int | None
    say: str = ""
    citation: str = ""


@frozen(eq=False, slots=False, repr=False)
class Unlocked(Condition):
    """True if every pick that some grant is for can be given a slot of its own."""

    grants: tuple[Grant, ...]


AnySelection = Named | Place | Either | Narrowed | Where | Related
AnyQuantity = Literal | Measure | AgreedLimit | Usual | SettingValue | Stat | Arithmetic | Per | Gathered | If
AnyCondition = Truth | Comparison | Logic | Exists | HasStat | Matches | Each | Unlocked


@overload
def concrete(node: Selection) -> AnySelection: ...
@overload
def concrete(node: Quantity) -> AnyQuantity: ...
@overload
def concrete(node: Condition) -> AnyCondition: ...
@overload
def concrete(node: Expression) -> AnySelection | AnyQuantity | AnyCondition: ...
def concrete(node: Expression) -> Expression:
    """The same node, typed as a union, so that mypy can check that a `match` on it has every case.

    The resolver has placeholder subclasses of its own, but none is left in a ruleset.
    """
    return node


def parts(node: Expression) -> Iterator[Expression]:
    """The nodes directly inside this one."""
    for value in vars(node).values():
        if isinstance(value, Expression):
            yield value
        elif isinstance(value, tuple):
            yield from (each for each in value if isinstance(each, Expression))


def everything_in(*nodes: Expression | None) -> set[Expression]:
    """These nodes and all inside them."""
    seen: set[Expression] = set()
    waiting = [node for node in nodes if node]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting.extend(parts(node))
    return seen


def substituted(root: E, replacement: Callable[[Expression], Expression | None]) -> E:
    """A copy of the expression, in which each node that has a replacement gives way to it."""

    @cache
    def copy(node: Any) -> Any:
        if isinstance(node, int):
            return node
        if (replaced := replacement(node)) is not None:
            return replaced
        changes = {
            name: tuple(map(copy, value)) if isinstance(value, tuple) else copy(value)
            for name, value in vars(node).items()
            if isinstance(value, Expression | tuple)
        }
        return evolve(node, **changes)

    result: E = copy(root)
    return result


def setting_of(node: Expression) -> Symbol | None:
    """The setting that the node stands for, if it is one."""
    if isinstance(node, SettingValue):
        return node.setting
    return node.value if isinstance(node, Truth) and isinstance(node.value, Symbol) else None


def has_usual(*nodes: Expression | None) -> bool:
    return any(isinstance(node, Usual) for node in everything_in(*nodes))


def at_parent(test: Condition) -> Condition:
    """The same test, evaluated at the pick's parent."""
    return Each(test.span, None, Place(test.span, Anchor.PARENT), test)
