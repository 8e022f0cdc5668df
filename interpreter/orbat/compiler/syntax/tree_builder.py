"""Builds a node of the syntax tree each time that lark recognises a rule of grammar/orbat.lark."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from attrs import evolve, frozen
from lark import Token

from orbat.base.numbers import exact
from orbat.base.spans import Span
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tokens import ParseError, SourceToken
from orbat.model.clauses import DropWord, ExceptionsWord, IncludingWord
from orbat.model.operators import Operator
from orbat.model.symbols import CurrencyRole, Sort

T = TypeVar("T")

_FUNCTIONS = {each.row.spelling: each for each in Operator if each.row.is_function}
_SIGN_AFTER_AT = {"most": "≤", "least": "≥"}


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


def _heading(c: _Children) -> tree.Heading:
    return tree.Heading(c.span, _typed(c.keywords[0], tree.HeadingWord), c.string.text, c.names)


def _declaration(c: _Children) -> tree.Declaration:
    return tree.Declaration(c.span, _typed(c.keywords[0], Sort), c.names, block=_inline_clauses(c))


def _rule(c: _Children) -> tree.Rule:
    advice, changes = "advice" in c.keywords, c.keywords[0] in ("replace", "drop")
    test = c.first(tree.Expression)
    return tree.Rule(c.span, c.string, advice, changes, c.after("from"), test, "each" in c.keywords)


def _table(c: _Children) -> tree.Table:
    sort = _typed(c.keywords[2].removesuffix("s"), Sort)
    listed = (value for several in c.all(_Several) for value in several.values)
    sizes = tuple(each for each in listed if isinstance(each, tree.SizeName))
    return tree.Table(c.span, sort, _inline_clauses(c), sizes=sizes)


def _size(c: _Children) -> tree.Size:
    clauses: list[tree.Statement] = []
    if price := c.after(":"):
        clauses.append(tree.Cost(price.span, price, per_model=False))
    if stats := c.all(_Several):
        clauses.append(tree.Profile(stats[0].span.to(stats[-1].span), tuple(each.values for each in stats)))
    return tree.Size(c.span, c.nodes[0], block=tuple(clauses))


def _unlock(c: _Children) -> tree.Unlock:
    different = c.nodes[1] if "different" in c.keywords else None
    return tree.Unlock(c.span, c.nodes[0], c.all(tree.Slots), different, c.keywords[0] != "unlocks")


def _cost(c: _Children) -> tree.Cost:
    words = c.keywords
    return tree.Cost(c.span, c.nodes[0], "per model" in words, "all" in words, "costs" in words)


def _limit(c: _Children) -> tree.Limit:
    if "least" in c.keywords:
        return tree.Limit(c.span, c.nodes[0], None)
    minimum = c.nodes[0] if len(c.nodes) > 1 else None
    return tree.Limit(c.span, minimum, c.nodes[-1] if c.nodes else None)


def _bare_value(c: _Children) -> tree.Number | tree.Name:
    """A stat's value without quotes. Any but a plain number, such as `4+` or `9/11`, is text."""
    *signs, last = c.tokens
    text = "".join(token.text for token in c.tokens)
    if last.sort == "NUMBER" and [sign.text for sign in signs] in ([], ["-"]):
        return tree.Number(c.span, exact(text))
    if len(c.span.text.split()) > 1:
        hint = 'Put a comma between two stats, and quotes around a value with a space, as in "2 + D3".'
        raise ParseError(c.span, "A stat's value has a space in it.", hint)
    return tree.Name(c.span, text, quoted=True)


def _how_many(c: _Children) -> tree.HowMany:
    words = "up to of" if c.phrase == "at most of" else c.phrase
    return tree.HowMany(c.span, _typed(words, tree.HowManyWords), tuple(c.nodes))


def _offer(c: _Children) -> tree.Offer:
    each_model, must = "each" in c.keywords, "must" in c.keywords
    return tree.Offer(c.span, each_model, must, c.first(tree.HowMany), c.all(tree.Choice))


def _swap(c: _Children) -> tree.Offer:
    given_up, *taken = c.all(tree.Choice)
    return evolve(_offer(c), choices=tuple(taken), given_up=given_up)


def _operation(c: _Children) -> tree.Operation | tree.Function:
    if (phrase := c.phrase) in _FUNCTIONS:
        return tree.Function(c.span, _FUNCTIONS[phrase], c.nodes[0])
    return tree.Operation(c.span, _typed(phrase or "amount", tree.OperatorWords), tuple(c.nodes))


def _chain(c: _Children) -> tree.Chain:
    signs = (_SIGN_AFTER_AT.get(keyword, keyword) for keyword in c.keywords if keyword != "at")
    operators = tuple(_typed(sign, tree.ChainOperator) for sign in signs)
    return tree.Chain(c.span, operators, tuple(c.nodes))


def _per(c: _Children) -> tree.Per:
    *step, base = c.nodes[1].values
    return tree.Per(c.span, c.nodes[0], step[0] if step else None, base, "rounded" in c.keywords)


def _per_one_model(c: _Children) -> tree.Per:
    return tree.Per(c.span, c.nodes[0], None, tree.Keyword(c.tokens[0].span, "models"), False)


# For each rule of the grammar, how its node is made from its children.
_NODE_MAKERS: dict[str, Callable[[_Children], object]] = {
    "language": lambda c: tree.Language(c.span, exact(c.tokens[1].text)),
    "heading": _heading,
    "use": lambda c: tree.Use(c.span, c.string),
    "declare_names": _declaration,
    "currency_as": lambda c: evolve(_declaration(c), role=_typed(c.keywords[-1], CurrencyRole)),
    "table": _table,
    "size": _size,
    "size_name": lambda c: tree.SizeName(c.span, c.nodes[0], c.first(tree.Number)),
    "setting": lambda c: tree.Setting(c.span, c.nodes[0], c.names[0] if c.names else c.nodes[1], c.names),
    "define": lambda c: tree.Define(c.span, c.nodes[0], c.names, c.nodes[-1], "replace" in c.keywords),
    "army": lambda c: tree.Army(c.span),
    "amend": lambda c: tree.Amend(c.span, tuple(c.nodes), "each" in c.keywords),
    "target": lambda c: tree.Target(c.span, c.all(tree.Name), c.after("from"), "rulebook" in c.keywords),
    "test": lambda c: tree.Test(c.span, c.string.text),
    "rule": _rule,
    "unlock_line": lambda c: evolve(c.nodes[0], span=c.span, guard=c.first(tree.Guard)),
    "unlock": _unlock,
    "slots": lambda c: evolve(c.nodes[1], span=c.span, number=c.nodes[0]),
    "slot_type": lambda c: tree.Slots(c.span, tuple(c.nodes)),
    "quoted_text": lambda c: tree.QuotedText(c.span, _typed(c.phrase, tree.QuotedTextWord), c.string),
    "expect_result": lambda c: tree.Expect(c.span, _typed(c.keywords[1], tree.ExpectWord), c.names),
    "expect_figure": lambda c: tree.Expect(c.span, "", figure=c.nodes[0]),
    # Clauses
    "guard": lambda c: tree.Guard(c.span, c.phrase == "unless", c.nodes[0]),
    "guarded_clause": lambda c: evolve(c.nodes[0], span=c.span, guard=c.nodes[1]),
    "cost": _cost,
    "exceptions": lambda c: tree.Exceptions(c.span, _typed(c.phrase, ExceptionsWord)),
    "each_model_has": lambda c: tree.EntryList(c.span, "has", tuple(c.nodes), each_model=True),
    "name_list": lambda c: tree.NameList(c.span, _typed(c.phrase, tree.NameListWord), c.names),
    "one_unit": lambda c: tree.OneUnit(c.span),
    "drop": lambda c: tree.Drop(c.span, _typed(c.phrase.removeprefix("drop "), DropWord), c.names),
    "entry_list": lambda c: tree.EntryList(c.span, _typed(c.keywords[0], IncludingWord), tuple(c.nodes)),
    "counted": lambda c: tree.Choice(c.span, c.nodes[-1], c.first(tree.Number)),
    "profile": lambda c: tree.Profile(c.span, tuple(pair.values for pair in c.nodes)),
    "bare_value": _bare_value,
    "limit": _limit,
    "from_book": lambda c: tree.From(c.span, c.string, c.names),
    "ban": lambda c: tree.Ban(c.span, tuple(c.nodes)),
    "set_value": lambda c: tree.SetValue(c.span, c.nodes[0], c.after("of"), c.nodes[-1]),
    "set_limit": lambda c: tree.SetLimit(c.span, c.nodes[0], c.nodes[1]),
    "show": lambda c: tree.Show(c.span, c.string.text, c.nodes[0]),
    "print": lambda c: tree.Print(c.span, c.nodes[-2], c.names, c.nodes[-1]),
    "hide": lambda c: tree.Print(c.span, c.nodes[0]),
    "wording": lambda c: tree.Wording(c.span, _typed(c.phrase, tree.WordingWords), tuple(c.nodes)),
    "offer": _offer,
    "swap": _swap,
    "replacement": lambda c: evolve(c.nodes[0], span=c.span, replaces=True),
    "choice": lambda c: tree.Choice(c.span, c.nodes[0], category=c.after("as"), price=c.after("at")),
    "trade": lambda c: evolve(c.nodes[0], span=c.span, price=c.after("at")),
    "how_many": _how_many,
    # Expressions
    "operation": _operation,
    "chain": _chain,
    "per": _per,
    "per_one_model": _per_one_model,
    "group": lambda c: tree.Brackets(c.span, tuple(c.nodes)),
    "call": lambda c: tree.Call(c.span, c.nodes[0], c.nodes[1].members),
    "keyword": lambda c: tree.Keyword(c.span, _typed(c.phrase, tree.KeywordWord)),
    "name": lambda c: _name(c.tokens[0]),
    "number": lambda c: tree.Number(c.span, exact(c.tokens[0].text)),
    "negative": lambda c: tree.Number(c.span, -c.nodes[0].value),
    "several": lambda c: _Several(c.span, tuple(c.nodes)),
}


class TreeBuilder:
    """The transformer that lark calls. It asks for an attribute with the name of each rule."""

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Any]:
        if not (make_node := _NODE_MAKERS.get(rule)):
            raise AttributeError(rule)
        return lambda children: make_node(_Children(children))
