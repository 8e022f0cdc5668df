"""The syntax tree: what a file says, before any name is looked up."""

from attrs import field, frozen

from orbat.base.numbers import Exact
from orbat.base.problems import Problem
from orbat.base.spans import Source, Span


@frozen(slots=False)
class Expression:
    span: Span


@frozen(slots=False)
class Name(Expression):
    text: str
    quoted: bool = False


@frozen(slots=False)
class Number(Expression):
    value: Exact


@frozen(slots=False)
class Keyword(Expression):
    word: str


@frozen(slots=False)
class Operation(Expression):
    """`operator` is the keywords between and around the operands, as in `points of` or `is not`."""

    operator: str
    operands: tuple[Expression, ...]


@frozen(slots=False)
class Chain(Expression):
    """Operands joined by operators of one strength: `a + b - c`, `a and b`, `1 ≤ a ≤ 3`."""

    operators: tuple[str, ...]
    operands: tuple[Expression, ...]


@frozen(slots=False)
class Group(Expression):
    members: tuple[Expression, ...]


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
class Condition:
    """The `when …` or `unless …` that ends a clause."""

    span: Span
    unless: bool
    test: Expression


@frozen(slots=False)
class Statement:
    span: Span
    condition: Condition | None = field(default=None, kw_only=True)
    block: tuple["Statement", ...] = field(default=(), kw_only=True)


@frozen(slots=False)
class Unread(Statement):
    """Stands for a faulty statement, so that what it meant to declare is not also reported as unknown."""

    first_word: str
    names: tuple[Name, ...]


@frozen(slots=False)
class Language(Statement):
    version: Exact


@frozen(slots=False)
class Heading(Statement):
    """`rulebook` or `variant`."""

    word: str
    title: str
    bases: tuple[Name, ...] = ()


@frozen(slots=False)
class Use(Statement):
    path: Name


@frozen(slots=False)
class Declaration(Statement):
    """Of entries, kinds, categories, stats or currencies. A heading's `is` and `in` join its block."""

    sort: str
    names: tuple[Name, ...]


@frozen(slots=False)
class Table(Statement):
    """Its block holds a declaration for each row."""

    sort: str
    shared: tuple[Statement, ...]
    stat_columns: tuple[Name, ...] = ()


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


@frozen(slots=False)
class Army(Statement):
    pass


@frozen(slots=False)
class Target:
    """`Shield in Halberdiers from "empire"`: the path runs from the inside out."""

    span: Span
    path: tuple[Name, ...]
    book: Name | None


@frozen(slots=False)
class Amend(Statement):
    target: Target
    each: bool


@frozen(slots=False)
class Ban(Statement):
    targets: tuple[Target, ...]


@frozen(slots=False)
class Rule(Statement):
    """A rule or advice, its replacement, or with no `test` its dropping."""

    name: Name
    advice: bool
    changes: bool
    book: Name | None
    test: Expression | None


@frozen(slots=False)
class Remark(Statement):
    """`note`, `id`, `say` or `source`."""

    word: str
    text: Name


@frozen(slots=False)
class Cost(Statement):
    price: Expression
    per_model: bool
    for_all_models: bool = False


@frozen(slots=False)
class Naming(Statement):
    """A clause that only lists names, such as `aka`, `is not`, `charged to` or `drop ban`."""

    word: str
    names: tuple[Name, ...]


@frozen(slots=False)
class Choice:
    span: Span
    name: Name
    number: Number | None = None
    category: Name | None = None
    price: Expression | None = None


@frozen(slots=False)
class Including(Statement):
    """`has`, `brings` or `default`."""

    word: str
    choices: tuple[Choice, ...]


@frozen(slots=False)
class Profile(Statement):
    values: tuple[tuple[Name, Number | Name], ...]


@frozen(slots=False)
class Limit(Statement):
    minimum: Expression | None
    maximum: Expression | None


@frozen(slots=False)
class HowMany:
    """`wording` is its keywords, as in `up to of`; `bounds` are the figures between them."""

    span: Span
    wording: str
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
class Test(Statement):
    """`roster` keeps one line for each line under the heading, blank where that was an `expect`."""

    name: str
    roster: str = ""


@frozen(slots=False)
class Expect(Statement):
    """`word` is a verdict, `broken`, `message`, or empty for a figure."""

    word: str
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
