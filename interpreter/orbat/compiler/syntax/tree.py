"""The syntax tree: what a file says, before any name is looked up."""

from collections.abc import Iterable, Iterator
from typing import Literal

from attrs import field, frozen

from orbat.base.numbers import Exact
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span
from orbat.model.clauses import DropWord, ExceptionsWord, IncludingWord, LabelWord
from orbat.model.operators import Operator
from orbat.model.symbols import CurrencyRole, Sort

# A node keeps its keywords joined by spaces, without the operands between them: `a is not b` has "is not".
SelectionOperator = Literal[
    "in", "with", "without", "except", "that is or has", "where", "own", "earlier", "copies of"
]
MeasureOperator = Literal["points of", "models of", "units of", "count of", "price of", "list price of"]
AggregateOperator = Literal["sum of in", "least in", "greatest in", "distinct in", "distinct"]
CurrencyOperator = Literal["points limit", "points spent", "limit", "spent"]
ConditionOperator = Literal["not", "when", "unless", "is", "is not", "has", "has no", "matches", "each in :"]
# "amount" stands for `5 points`, which has no keyword of its own.
NumberOperator = Literal["×", "/", "-", "%", "% of", "of", "if then else", "amount"]
QuantityOperator = Literal[MeasureOperator, AggregateOperator, CurrencyOperator, NumberOperator]
StatOperator = Literal[
    "has stat",
    "has no stat",
    "has own stat",
    "has no own stat",
    "with stat",
    "without stat",
    "with stat other than",
]
OperatorWords = Literal[SelectionOperator, QuantityOperator, ConditionOperator, StatOperator]
ChainOperator = Literal["and", "or", "+", "-", "≤", "≥", "<", ">", "=", "≠"]

AnchorWord = Literal["this", "parent", "unit", "force", "army"]
AnyOfSort = Literal["any unit", "any model", "any item", "any force"]
ValueWord = Literal["yes", "no", "undecided", "free", "usual"]
KeywordWord = Literal[
    AnchorWord, AnyOfSort, ValueWord, "points", "models", "units", "model", "item", "profile"
]

HeadingWord = Literal["rulebook", "variant"]
NameListWord = Literal[LabelWord, "aka"]
QuotedTextWord = Literal["note", "id", "say", "source"]
HowManyWords = Literal["any of", "one of", "any number of", "up to of", "at least of", "to of", "of"]
WordingWords = Literal["", "+ usual", "usual +", "usual -", "usual with for", "at least", "up to"]
ExpectWord = Literal["legal", "illegal", "undecided", "broken", "message", ""]


@frozen(slots=False)
class SyntaxNode:
    span: Span


class Expression(SyntaxNode):
    pass


@frozen(slots=False)
class Name(Expression):
    text: str
    quoted: bool = False


@frozen(slots=False)
class Number(Expression):
    value: Exact


@frozen(slots=False)
class Keyword(Expression):
    word: KeywordWord


@frozen(slots=False)
class Operation(Expression):
    operator: OperatorWords
    operands: tuple[Expression, ...]


@frozen(slots=False)
class Chain(Expression):
    """Operands joined by operators of equal precedence: `a + b - c`, `a and b`, `1 ≤ a ≤ 3`."""

    operators: tuple[ChainOperator, ...]
    operands: tuple[Expression, ...]


@frozen(slots=False)
class Brackets(Expression):
    members: tuple[Expression, ...]


@frozen(slots=False)
class Function(Expression):
    """A function of the language, such as `round(x)`. A `Call` is the use of an author's `define`."""

    operator: Operator
    operands: Brackets


@frozen(slots=False)
class Call(Expression):
    name: Name
    arguments: tuple[Expression, ...]


@frozen(slots=False)
class Per(Expression):
    amount: Expression
    step: Number | None
    base: Expression
    rounded_up: bool


@frozen(slots=False)
class Guard(SyntaxNode):
    """The `when …` or `unless …` that ends a clause."""

    unless: bool
    test: Expression


@frozen(slots=False)
class Statement(SyntaxNode):
    guard: Guard | None = field(default=None, kw_only=True)
    block: tuple["Statement", ...] = field(default=(), kw_only=True)


@frozen(slots=False)
class Unread(Statement):
    """A statement that could not be parsed. Uses of the `names` that it declares are not reported."""

    first_word: str
    names: tuple[Name, ...]


@frozen(slots=False)
class Language(Statement):
    version: Exact


@frozen(slots=False)
class Heading(Statement):
    word: HeadingWord
    title: str
    bases: tuple[Name, ...] = ()


@frozen(slots=False)
class Use(Statement):
    path: Name


@frozen(slots=False)
class Declaration(Statement):
    """Declares entries, kinds, categories, stats or currencies. Its `is` and `in` join its block."""

    sort: Sort
    names: tuple[Name, ...]
    role: CurrencyRole | None = None
    # A unit with named sizes is declared as a kind that `has_sizes`, with a unit for each `size` inside it.
    has_sizes: bool = False
    size: "SizeName | None" = None


@frozen(slots=False)
class SizeName(SyntaxNode):
    """`Horde (40)`."""

    name: Name
    models: Number | None


@frozen(slots=False)
class Size(Statement):
    """`size Horde (40): 200 points, Attacks 25`. Its price and its stats join its block."""

    size: SizeName


@frozen(slots=False)
class Table(Statement):
    """Its block holds a declaration for each row. The clauses in `shared` apply to every row."""

    sort: Sort
    shared: tuple[Statement, ...]
    stat_columns: tuple[Name, ...] = ()
    sizes: tuple[SizeName, ...] = ()


@frozen(slots=False)
class Setting(Statement):
    name: Name
    default: Number | Keyword | Name
    choices: tuple[Name, ...] = ()


@frozen(slots=False)
class Define(Statement):
    name: Name
    parameters: tuple[Name, ...]
    body: Expression
    replaces: bool = False


class Army(Statement):
    pass


@frozen(slots=False)
class Target(SyntaxNode):
    """`Shield in Halberdiers from "empire"`: the path runs from the inside out.

    It `is_whole` if it ends with `in rulebook`, which says that the last name is declared inside nothing.
    """

    path: tuple[Name, ...]
    book: Name | None
    is_whole: bool = False


@frozen(slots=False)
class Amend(Statement):
    targets: tuple[Target, ...]
    each: bool


@frozen(slots=False)
class Ban(Statement):
    targets: tuple[Target, ...]


@frozen(slots=False)
class Rule(Statement):
    """A `rule` or `advice`. `changes` marks a `replace` or a `drop`, and a `drop` has no `test`."""

    name: Name
    advice: bool
    changes: bool
    book: Name | None
    test: Expression | None
    in_each_force: bool = False


@frozen(slots=False)
class Slots(SyntaxNode):
    """`1 Monster or Titan`. After `of different types` it has no number."""

    alternatives: tuple[Expression, ...]
    number: Number | None = None


@frozen(slots=False)
class Unlock(Statement):
    """`Horde unlocks …`. `changes` marks a `replace` or a `drop`, and a `drop` has no `slots`."""

    keys: Expression
    slots: tuple[Slots, ...]
    different: Number | None
    changes: bool


@frozen(slots=False)
class QuotedText(Statement):
    word: QuotedTextWord
    text: Name


@frozen(slots=False)
class Cost(Statement):
    price: Expression
    per_model: bool
    for_all_models: bool = False
    each: bool = False


@frozen(slots=False)
class Exceptions(Statement):
    """`keep exceptions` or `no exceptions`."""

    word: ExceptionsWord


@frozen(slots=False)
class OneUnit(Statement):
    """`is one unit`."""


@frozen(slots=False)
class NameList(Statement):
    """A clause that only lists names, such as `aka A, B` or `charged to C`."""

    word: NameListWord
    names: tuple[Name, ...]


@frozen(slots=False)
class Drop(Statement):
    """`drop ban A, B`, where `word` is "ban". A `drop rule` is a `Rule`."""

    word: DropWord
    names: tuple[Name, ...]


@frozen(slots=False)
class Choice(SyntaxNode):
    name: Name
    number: Number | None = None
    category: Name | None = None
    price: Expression | None = None


@frozen(slots=False)
class EntryList(Statement):
    word: IncludingWord
    choices: tuple[Choice, ...]
    each_model: bool = False


@frozen(slots=False)
class Profile(Statement):
    values: tuple[tuple[Name, Number | Name], ...]


@frozen(slots=False)
class Limit(Statement):
    minimum: Expression | None
    maximum: Expression | None


@frozen(slots=False)
class HowMany(SyntaxNode):
    """The amount in an offer. `up to 3 of` has the wording "up to of" and one bound."""

    wording: HowManyWords
    bounds: tuple[Expression, ...]


@frozen(slots=False)
class Offer(Statement):
    each_model: bool
    must: bool
    how_many: HowMany | None
    choices: tuple[Choice, ...]
    given_up: Choice | None = None
    replaces: bool = False


@frozen(slots=False)
class From(Statement):
    """With no categories it is `from "book" whole`."""

    book: Name
    categories: tuple[Name, ...]


@frozen(slots=False)
class SetValue(Statement):
    name: Name
    picks: Expression | None
    value: Expression


@frozen(slots=False)
class SetLimit(Statement):
    currency: Name | Keyword
    value: Expression


@frozen(slots=False)
class Show(Statement):
    label: str
    value: Expression


@frozen(slots=False)
class Wording(SyntaxNode):
    """What follows `as` in a `print`."""

    words: WordingWords
    operands: tuple[Expression, ...]


@frozen(slots=False)
class Print(Statement):
    """`print A beside B of subject as …`, where `part` is A and B. A `hide` has no `wording`."""

    subject: Expression
    part: tuple[Name, ...] = ()
    wording: Wording | None = None


@frozen(slots=False)
class Test(Statement):
    """`roster` keeps one line for each line under the heading, blank where that was an `expect`."""

    name: str
    roster: str = ""


@frozen(slots=False)
class Expect(Statement):
    """`word` is empty if an expression follows `expect`. That expression is `figure`."""

    word: ExpectWord
    texts: tuple[Name, ...] = ()
    figure: Expression | None = None


@frozen(slots=False)
class File:
    source: Source
    statements: tuple[Statement, ...]
    problems: tuple[Problem, ...]

    @property
    def heading(self) -> Heading | None:
        return next((each for each in self.statements if isinstance(each, Heading)), None)


def all_statements(statements: Iterable[Statement]) -> Iterator[Statement]:
    """These statements and all those in their blocks, from top to bottom."""
    for statement in statements:
        yield statement
        yield from all_statements(statement.block)


def all_nodes(file: File) -> Iterator[SyntaxNode]:
    """Every node of the file, each before the nodes inside it."""
    # A long product nests as deep as it is long, which is too deep for recursion.
    waiting: list[object] = [file.statements]
    while waiting:
        value = waiting.pop()
        if isinstance(value, tuple):
            waiting += value
        elif isinstance(value, SyntaxNode):
            yield value
            waiting += vars(value).values()
