"""Builds tree nodes as lark recognises the rules of grammar/orbat.lark. Each method is named for one."""

from collections.abc import Callable
from typing import Any, TypeVar

from attrs import evolve, frozen
from lark import Token

from orbat.base.numbers import exact
from orbat.base.spans import Span
from orbat.compiler.syntax import tree
from orbat.compiler.syntax.tokens import Word

T = TypeVar("T")


@frozen
class _Part:
    """A piece that only carries values up to the rule that holds it."""

    span: Span
    values: tuple[Any, ...]


class Parts:
    """The children of one grammar rule: its own words, and the nodes built from the rules inside it."""

    def __init__(self, children: list[Any]) -> None:
        self._children: list[Any] = []
        self.words: list[Word] = []
        self.nodes: list[Any] = []
        for child in children:
            if type(child) is Token:
                self.words.append(child.value)
                self._children.append(child.value)
            elif child is not None:
                self.nodes.append(child)
                self._children.append(child)
        first, last = self._children[0], self._children[-1]
        self.span: Span = first.span if first is last else first.span.to(last.span)

    @property
    def keywords(self) -> list[str]:
        return [word.text for word in self.words if word.sort in ("word", "sign")]

    def all(self, sort: type[T]) -> tuple[T, ...]:
        return tuple(node for node in self.nodes if isinstance(node, sort))

    def first(self, sort: type[T]) -> T | None:
        return next(iter(self.all(sort)), None)

    def says(self, word: str) -> bool:
        return any(keyword.word == word for keyword in self.all(tree.Keyword))

    def after(self, keyword: str) -> Any:
        for child, following in zip(self._children, self._children[1:], strict=False):
            if isinstance(child, Word) and child.sort != "STRING" and child.text == keyword:
                return _name(following) if isinstance(following, Word) else following
        return None

    @property
    def string(self) -> tree.Name:
        return next(_name(word) for word in self.words if word.sort == "STRING")


def _name(word: Word) -> tree.Name:
    return tree.Name(word.span, word.text, word.sort == "STRING")


def _heading_clauses(parts: Parts) -> tuple[tree.Statement, ...]:
    kinds, category = parts.after("is"), parts.after("in")
    return (
        *([tree.Naming(kinds.span, "is", kinds.values)] if kinds else []),
        *([tree.Naming(category.span, "in", (category,))] if category else []),
    )


class Statements:
    def language(self, p: Parts) -> tree.Language:
        return tree.Language(p.span, exact(p.words[1].text))

    def rulebook(self, p: Parts) -> tree.Heading:
        return tree.Heading(p.span, p.keywords[0], p.string.text, p.nodes[0].values if p.nodes else ())

    variant = rulebook

    def use(self, p: Parts) -> tree.Use:
        return tree.Use(p.span, p.string)

    def labels(self, p: Parts) -> tree.Declaration:
        return tree.Declaration(p.span, p.keywords[0], p.nodes[0].values, block=_heading_clauses(p))

    kind = labels

    def entry(self, p: Parts) -> tree.Declaration:
        return tree.Declaration(p.span, p.nodes[0].word, (p.nodes[1],), block=_heading_clauses(p))

    def table(self, p: Parts) -> tree.Table:
        return tree.Table(p.span, p.nodes[0].word.removesuffix("s"), _heading_clauses(p))

    def setting(self, p: Parts) -> tree.Setting:
        return tree.Setting(p.span, p.nodes[0], p.nodes[1])

    def choice_setting(self, p: Parts) -> tree.Setting:
        return tree.Setting(p.span, p.nodes[0], p.nodes[1].values[0], p.nodes[1].values)

    def define(self, p: Parts) -> tree.Define:
        parameters = p.first(_Part)
        return tree.Define(
            p.span, p.after("define"), parameters.values if parameters else (), p.nodes[-1], p.says("replace")
        )

    def army(self, p: Parts) -> tree.Army:
        return tree.Army(p.span)

    def amend(self, p: Parts) -> tree.Amend:
        return tree.Amend(p.span, p.nodes[-1], p.says("each"))

    def target(self, p: Parts) -> tree.Target:
        return tree.Target(p.span, p.all(tree.Name), p.after("from"))

    def test(self, p: Parts) -> tree.Test:
        return tree.Test(p.span, p.string.text)

    def rule(self, p: Parts) -> tree.Rule:
        return tree.Rule(p.span, p.string, p.says("advice"), p.says("replace"), p.after("from"), p.nodes[-1])

    def drop(self, p: Parts) -> tree.Rule:
        return tree.Rule(p.span, p.string, p.says("advice"), True, p.after("from"), None)

    def remark(self, p: Parts) -> tree.Remark:
        return tree.Remark(p.span, p.keywords[0], p.string)

    def expect_verdict(self, p: Parts) -> tree.Expect:
        return tree.Expect(p.span, p.keywords[1], p.nodes[0].values if p.nodes else ())

    expect_findings = expect_verdict

    def expect_figure(self, p: Parts) -> tree.Expect:
        return tree.Expect(p.span, "", figure=p.nodes[0])


class Clauses:
    def condition(self, p: Parts) -> tree.Condition:
        return tree.Condition(p.span, p.keywords == ["unless"], p.nodes[0])

    def conditional(self, p: Parts) -> tree.Statement:
        clause: tree.Statement = p.nodes[0]
        return evolve(clause, span=p.span, condition=p.nodes[1])

    def cost(self, p: Parts) -> tree.Cost:
        return tree.Cost(p.span, p.nodes[0], p.says("per model"), p.says("for all models"))

    def naming(self, p: Parts) -> tree.Naming:
        return tree.Naming(p.span, " ".join(p.keywords), p.nodes[0].values)

    def including(self, p: Parts) -> tree.Including:
        return tree.Including(p.span, p.keywords[0], p.all(tree.Choice))

    def counted(self, p: Parts) -> tree.Choice:
        return tree.Choice(p.span, p.nodes[-1], p.first(tree.Number))

    def profile(self, p: Parts) -> tree.Profile:
        return tree.Profile(p.span, tuple(pair.values for pair in p.nodes))

    def limit(self, p: Parts) -> tree.Limit:
        return tree.Limit(p.span, p.nodes[0] if len(p.nodes) > 1 else None, p.nodes[-1])

    def no_limit(self, p: Parts) -> tree.Limit:
        return tree.Limit(p.span, None, None)

    def from_book(self, p: Parts) -> tree.From:
        return tree.From(p.span, p.string, p.nodes[0].values if p.nodes else ())

    def ban(self, p: Parts) -> tree.Ban:
        return tree.Ban(p.span, p.all(tree.Target))

    def set_value(self, p: Parts) -> tree.SetValue:
        return tree.SetValue(p.span, p.nodes[0], p.after("of"), p.nodes[-1])

    def set_limit(self, p: Parts) -> tree.SetLimit:
        return tree.SetLimit(p.span, p.nodes[0], p.nodes[1])

    def show(self, p: Parts) -> tree.Show:
        return tree.Show(p.span, p.string.text, p.nodes[0])

    def offer(self, p: Parts) -> tree.Offer:
        return tree.Offer(
            p.span, p.says("each model"), p.says("must"), p.first(tree.HowMany), p.all(tree.Choice)
        )

    def swap(self, p: Parts) -> tree.Offer:
        given_up, *taken = p.all(tree.Choice)
        return evolve(self.offer(p), choices=tuple(taken), given_up=given_up)

    def replacement(self, p: Parts) -> tree.Offer:
        offer: tree.Offer = p.nodes[0]
        return evolve(offer, span=p.span, replaces=True)

    def choice(self, p: Parts) -> tree.Choice:
        return tree.Choice(p.span, p.nodes[0], category=p.after("as"), price=p.after("at"))

    def trade(self, p: Parts) -> tree.Choice:
        counted: tree.Choice = p.nodes[0]
        return evolve(counted, span=p.span, price=p.after("at"))

    def how_many(self, p: Parts) -> tree.HowMany:
        return tree.HowMany(p.span, " ".join(p.keywords), tuple(p.nodes))


class Expressions:
    def operation(self, p: Parts) -> tree.Operation:
        return tree.Operation(p.span, " ".join(p.keywords), tuple(p.nodes))

    conditional_value = for_each = operation

    def amount(self, p: Parts) -> tree.Operation:
        return tree.Operation(p.span, "amount", tuple(p.nodes))

    def chain(self, p: Parts) -> tree.Chain:
        return tree.Chain(p.span, tuple(p.keywords), tuple(p.nodes))

    def per(self, p: Parts) -> tree.Per:
        *step, base = p.nodes[1].values
        return tree.Per(p.span, p.nodes[0], step[0] if step else None, base, len(p.nodes) > 2)

    def per_one_model(self, p: Parts) -> tree.Per:
        return tree.Per(p.span, p.nodes[0], None, tree.Keyword(p.words[0].span, "models"), False)

    def group(self, p: Parts) -> tree.Group:
        return tree.Group(p.span, tuple(p.nodes))

    def call(self, p: Parts) -> tree.Call:
        return tree.Call(p.span, p.nodes[0], p.nodes[1].members)

    def keyword(self, p: Parts) -> tree.Keyword:
        return tree.Keyword(p.span, " ".join(p.keywords))

    word = keyword

    def name(self, p: Parts) -> tree.Name:
        return _name(p.words[0])

    def number(self, p: Parts) -> tree.Number:
        return tree.Number(p.span, exact(p.words[0].text))

    def negative(self, p: Parts) -> tree.Number:
        return tree.Number(p.span, -p.nodes[0].value)

    def several(self, p: Parts) -> _Part:
        return _Part(p.span, tuple(p.nodes))

    step = stat_value = several


class Builder:
    """What lark calls: it hands each rule's children to the method of that name."""

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Any]:
        for methods in (Statements(), Clauses(), Expressions()):
            if not rule.startswith("_") and (method := getattr(methods, rule, None)):
                return lambda children: method(Parts(children))
        raise AttributeError(rule)
