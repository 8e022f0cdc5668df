"""Builds a node of the syntax tree each time that lark recognises a rule of grammar/orbat.lark."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from attrs import evolve, frozen
from lark import Token

from orbat.base.numbers import exact
from orbat.base.spans import Span
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tokens import SourceToken
from orbat.model.clauses import DropWord, IncludingWord
from orbat.model.operators import Operator
from orbat.model.symbols import Sort

T = TypeVar("T")

_FUNCTIONS = {each.row.spelling: each for each in Operator if each.row.is_function}


@frozen
class _Several:
    """Several nodes on their way up to the rule that uses them. It is never part of the tree."""

    span: Span
    values: tuple[Any, ...]


class _Children:
    """The children of one grammar rule: its own tokens, and the nodes built for the rules inside it."""

    def __init__(self, children: list[Any]) -> None:
        self._all: list[Any] = []
        self.tokens: list[SourceToken] = []
        self.nodes: list[Any] = []
        for child in children:
            if type(child) is Token:
                self.tokens.append(child.value)
                self._all.append(child.value)
            elif child is not None:
                self.nodes.append(child)
                self._all.append(child)
        first, last = self._all[0], self._all[-1]
        self.span: Span = first.span if first is last else first.span.to(last.span)

    @property
    def keywords(self) -> list[str]:
        return [token.text for token in self.tokens if token.sort in ("word", "sign")]

    @property
    def phrase(self) -> str:
        return " ".join(self.keywords)

    @property
    def string(self) -> tree.Name:
        return next(_name(token) for token in self.tokens if token.sort == "STRING")

    @property
    def names(self) -> tuple[tree.Name, ...]:
        """The rule's first list of names or strings, if it has one."""
        return next((node.values for node in self.nodes if isinstance(node, _Several)), ())

    def all(self, node_type: type[T]) -> tuple[T, ...]:
        return tuple(node for node in self.nodes if isinstance(node, node_type))

    def first(self, node_type: type[T]) -> T | None:
        return next(iter(self.all(node_type)), None)

    def after(self, keyword: str) -> Any:
        """The child that follows the keyword, or None if the keyword is not there."""
        for child, following in zip(self._all, self._all[1:], strict=False):
            if isinstance(child, SourceToken) and child.sort != "STRING" and child.text == keyword:
                return _name(following) if isinstance(following, SourceToken) else following
        return None


def _typed(words: str, literal_type: object) -> Any:
    """Keywords become a Literal type only here, which fails if the grammar has some that the type lacks."""
    assert words in get_args(literal_type), f"The grammar has `{words}`, but {literal_type} does not."
    return words


def _name(token: SourceToken) -> tree.Name:
    return tree.Name(token.span, token.text, token.sort == "STRING")


def _inline_clauses(c: _Children) -> tuple[tree.Statement, ...]:
    """The `is` and `in` of a declaration's own line, as clauses."""
    clauses = []
    if kinds := c.after("is"):
        clauses.append(tree.NameList(kinds.span, "is", kinds.values))
    if category := c.after("in"):
        clauses.append(tree.NameList(category.span, "in", (category,)))
    return tuple(clauses)


class _NodeMakers:
    """A method for each rule of the grammar, with the same name."""

    def language(self, c: _Children) -> tree.Language:
        return tree.Language(c.span, exact(c.tokens[1].text))

    def heading(self, c: _Children) -> tree.Heading:
        return tree.Heading(c.span, _typed(c.keywords[0], tree.HeadingWord), c.string.text, c.names)

    def use(self, c: _Children) -> tree.Use:
        return tree.Use(c.span, c.string)

    def declare_names(self, c: _Children) -> tree.Declaration:
        return tree.Declaration(c.span, _typed(c.keywords[0], Sort), c.names, block=_inline_clauses(c))

    def entry(self, c: _Children) -> tree.Declaration:
        return tree.Declaration(c.span, _typed(c.keywords[0], Sort), (c.nodes[0],), block=_inline_clauses(c))

    def table(self, c: _Children) -> tree.Table:
        return tree.Table(c.span, _typed(c.keywords[2].removesuffix("s"), Sort), _inline_clauses(c))

    def setting(self, c: _Children) -> tree.Setting:
        return tree.Setting(c.span, c.nodes[0], c.names[0] if c.names else c.nodes[1], c.names)

    def define(self, c: _Children) -> tree.Define:
        return tree.Define(c.span, c.nodes[0], c.names, c.nodes[-1], "replace" in c.keywords)

    def army(self, c: _Children) -> tree.Army:
        return tree.Army(c.span)

    def amend(self, c: _Children) -> tree.Amend:
        return tree.Amend(c.span, c.nodes[0], "each" in c.keywords)

    def target(self, c: _Children) -> tree.Target:
        return tree.Target(c.span, c.all(tree.Name), c.after("from"))

    def test(self, c: _Children) -> tree.Test:
        return tree.Test(c.span, c.string.text)

    def rule(self, c: _Children) -> tree.Rule:
        advice, changes = "advice" in c.keywords, c.keywords[0] in ("replace", "drop")
        return tree.Rule(c.span, c.string, advice, changes, c.after("from"), c.first(tree.Expression))

    def quoted_text(self, c: _Children) -> tree.QuotedText:
        return tree.QuotedText(c.span, _typed(c.phrase, tree.QuotedTextWord), c.string)

    def expect_result(self, c: _Children) -> tree.Expect:
        return tree.Expect(c.span, _typed(c.keywords[1], tree.ExpectWord), c.names)

    def expect_figure(self, c: _Children) -> tree.Expect:
        return tree.Expect(c.span, "", figure=c.nodes[0])

    # Clauses

    def guard(self, c: _Children) -> tree.Guard:
        return tree.Guard(c.span, c.phrase == "unless", c.nodes[0])

    def guarded_clause(self, c: _Children) -> tree.Statement:
        clause: tree.Statement = c.nodes[0]
        return evolve(clause, span=c.span, guard=c.nodes[1])

    def cost(self, c: _Children) -> tree.Cost:
        return tree.Cost(c.span, c.nodes[0], "per model" in c.keywords, "all" in c.keywords)

    def name_list(self, c: _Children) -> tree.NameList:
        return tree.NameList(c.span, _typed(c.phrase, tree.NameListWord), c.names)

    def drop(self, c: _Children) -> tree.Drop:
        return tree.Drop(c.span, _typed(c.phrase.removeprefix("drop "), DropWord), c.names)

    def entry_list(self, c: _Children) -> tree.EntryList:
        return tree.EntryList(c.span, _typed(c.keywords[0], IncludingWord), tuple(c.nodes))

    def counted(self, c: _Children) -> tree.Choice:
        return tree.Choice(c.span, c.nodes[-1], c.first(tree.Number))

    def profile(self, c: _Children) -> tree.Profile:
        return tree.Profile(c.span, tuple(pair.values for pair in c.nodes))

    def limit(self, c: _Children) -> tree.Limit:
        minimum = c.nodes[0] if len(c.nodes) > 1 else None
        return tree.Limit(c.span, minimum, c.nodes[-1] if c.nodes else None)

    def from_book(self, c: _Children) -> tree.From:
        return tree.From(c.span, c.string, c.names)

    def ban(self, c: _Children) -> tree.Ban:
        return tree.Ban(c.span, tuple(c.nodes))

    def set_value(self, c: _Children) -> tree.SetValue:
        return tree.SetValue(c.span, c.nodes[0], c.after("of"), c.nodes[-1])

    def set_limit(self, c: _Children) -> tree.SetLimit:
        return tree.SetLimit(c.span, c.nodes[0], c.nodes[1])

    def show(self, c: _Children) -> tree.Show:
        return tree.Show(c.span, c.string.text, c.nodes[0])

    def offer(self, c: _Children) -> tree.Offer:
        each_model, must = "each" in c.keywords, "must" in c.keywords
        return tree.Offer(c.span, each_model, must, c.first(tree.HowMany), c.all(tree.Choice))

    def swap(self, c: _Children) -> tree.Offer:
        given_up, *taken = c.all(tree.Choice)
        return evolve(self.offer(c), choices=tuple(taken), given_up=given_up)

    def replacement(self, c: _Children) -> tree.Offer:
        offer: tree.Offer = c.nodes[0]
        return evolve(offer, span=c.span, replaces=True)

    def choice(self, c: _Children) -> tree.Choice:
        return tree.Choice(c.span, c.nodes[0], category=c.after("as"), price=c.after("at"))

    def trade(self, c: _Children) -> tree.Choice:
        counted: tree.Choice = c.nodes[0]
        return evolve(counted, span=c.span, price=c.after("at"))

    def how_many(self, c: _Children) -> tree.HowMany:
        return tree.HowMany(c.span, _typed(c.phrase, tree.HowManyWords), tuple(c.nodes))

    # Expressions

    def operation(self, c: _Children) -> tree.Operation | tree.Function:
        if (phrase := c.phrase) in _FUNCTIONS:
            return tree.Function(c.span, _FUNCTIONS[phrase], c.nodes[0])
        return tree.Operation(c.span, _typed(phrase or "amount", tree.OperatorWords), tuple(c.nodes))

    def chain(self, c: _Children) -> tree.Chain:
        operators = tuple(_typed(keyword, tree.ChainOperator) for keyword in c.keywords)
        return tree.Chain(c.span, operators, tuple(c.nodes))

    def per(self, c: _Children) -> tree.Per:
        *step, base = c.nodes[1].values
        return tree.Per(c.span, c.nodes[0], step[0] if step else None, base, "rounded" in c.keywords)

    def per_one_model(self, c: _Children) -> tree.Per:
        return tree.Per(c.span, c.nodes[0], None, tree.Keyword(c.tokens[0].span, "models"), False)

    def group(self, c: _Children) -> tree.Brackets:
        return tree.Brackets(c.span, tuple(c.nodes))

    def call(self, c: _Children) -> tree.Call:
        return tree.Call(c.span, c.nodes[0], c.nodes[1].members)

    def keyword(self, c: _Children) -> tree.Keyword:
        return tree.Keyword(c.span, _typed(c.phrase, tree.KeywordWord))

    def name(self, c: _Children) -> tree.Name:
        return _name(c.tokens[0])

    def number(self, c: _Children) -> tree.Number:
        return tree.Number(c.span, exact(c.tokens[0].text))

    def negative(self, c: _Children) -> tree.Number:
        return tree.Number(c.span, -c.nodes[0].value)

    def several(self, c: _Children) -> _Several:
        return _Several(c.span, tuple(c.nodes))


class TreeBuilder:
    """The transformer that lark calls. It hands each rule's children to the method of that name."""

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Any]:
        if rule.startswith("_"):
            raise AttributeError(rule)
        make_node = getattr(_NodeMakers(), rule)
        return lambda children: make_node(_Children(children))
