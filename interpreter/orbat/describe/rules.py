"""A resolved rule in plain English. It is what the checker runs, so the two cannot disagree."""

import re
from typing import assert_never

from orbat.base.text import joined
from orbat.describe.phrasing import as_written
from orbat.describe.quantities import Quantities, core_of
from orbat.model import clauses
from orbat.model import expressions as model
from orbat.model.operators import Connective, Metric, Narrowing, Sign
from orbat.model.symbols import Symbol

_COUNTED_AGAIN = re.compile(r"(?<=\d) (model|unit)s?\b")


class English(Quantities):
    def rule(self, rule: clauses.Rule) -> str:
        return self.condition(rule.test, "should" if rule.advice else "must") + self.proviso(rule)

    def proviso(self, clause: clauses.Clause) -> str:
        """With its leading space, or nothing."""
        if not clause.when:
            return ""
        # `may not be taken (only if …)` would read as leave to take it then.
        test = self.condition(clause.when)
        return f" if {test}" if isinstance(clause, clauses.Ban) else f" (only if {test})"

    def condition(self, node: model.Condition, verb: str = "", holds: bool = True) -> str:
        """A demand if there is a `verb` such as `must`, and otherwise a statement."""
        test, be = model.concrete(node), f"{verb} be" if verb else "is"
        match test:
            case model.Logic():
                return self._logic(test, verb, holds)
            case model.Comparison():
                return self._comparison(test, test.sign if holds else test.sign.negated, verb)
            case model.Truth():
                return _truth(test.value, verb, holds)
            case model.Exists():
                return self._exists(test.picks, verb, holds)
            case model.Matches() | model.Each() if not holds:
                return f"it {be} untrue that ({self.condition(test)})"
            case model.Matches():
                return f"{self.counted(test.left)} {be} the same as {self.counted(test.right)}"
            case model.Each():
                called = f" (call it “{test.variable.name}”)" if test.variable else ""
                rest = self.at_pick().condition(test.test, verb)
                return f"for each {self.counted(test.picks)}{called}: {rest}"
            case _:
                assert_never(test)

    def _logic(self, test: model.Logic, verb: str, holds: bool) -> str:
        first, last, be = test.operands[0], test.operands[-1], f"{verb} be" if verb else "is"
        match test.operator:
            case Connective.DEFINE:
                name = f"“{as_written(test.span)}” {be} {'true' if holds else 'false'}"
                return self._defined((test, verb, holds), lambda: self.condition(first, verb, holds), name)
            case Connective.NOT:
                return self.condition(first, verb, not holds)
            case Connective.AND | Connective.OR:
                if holds and (found := self._values(test, be)):
                    return found
                parts = [self._clause(each, verb, holds, len(test.operands) > 1) for each in test.operands]
                if (test.operator is Connective.AND) == holds or len(parts) == 1:
                    return ", and ".join(parts)
                return f"either {', or '.join(parts)}"
            case _ if not holds:
                return f"it {be} untrue that ({self.condition(test)})"
            case Connective.WHEN:
                return f"if {self._clause(last)}, {self._clause(first, verb)}"
            case Connective.UNLESS:
                return f"{self._clause(first, verb)}, unless {self._clause(last)}"
            case Connective.IF:
                branches = f"{self._clause(test.operands[1], verb)}; otherwise {self._clause(last, verb)}"
                return f"if {self._clause(first)}, {branches}"
            case _:
                assert_never(test.operator)

    def _values(self, test: model.Logic, be: str) -> str:
        """`150 ≤ x ≤ 300 or x = 500` names its subject once. Nothing if the test has another shape."""
        ranges = [_range(each) for each in (test.operands if test.operator is Connective.OR else (test,))]
        subjects = {self.quantity(each[0]) for each in ranges if each}
        if len(subjects) != 1 or not all(ranges):
            return ""
        values = joined([" to ".join(map(self.quantity, each[1:])) for each in ranges if each], "or")
        return f"{subjects.pop()} {be} {_COUNTED_AGAIN.sub('', values)}"

    def _comparison(self, test: model.Comparison, sign: Sign, verb: str) -> str:
        left, sign, right = _subject_first(test, sign)
        text = isinstance(right, model.Literal) and isinstance(right.value, str)
        bound = self._term(right) if isinstance(core_of(right), model.If) else self.quantity(right)
        counted = isinstance(left, model.Measure) and left.what.is_count
        words = "fewer than" if counted and sign is Sign.LESS else sign.english
        bound = bound if text and sign is Sign.EQUAL else f"{words} {bound}"
        be = f"{verb} be" if verb else "is"
        match left, right:
            case model.Measure(what=Metric.COUNT), model.Literal(value=0) if sign in (
                Sign.AT_MOST,
                Sign.EQUAL,
            ):
                return f"there {be} no {self.counted(left.picks)}"
            case model.Measure(what=Metric.COUNT), model.Literal(value=number) if sign is not Sign.UNEQUAL:
                picks = self.numbered(left.picks, number)
                return f"there {'are' if not verb and number != 1 else be} {bound} {picks}"
            case model.Measure(what=Metric.MODELS, picks=model.Place() as place), model.Literal(
                dimension="models"
            ):
                return f"{self.picks(place)} {f'{verb} have' if verb else 'has'} {bound}"
            case model.Gathered(figure=None), model.Literal(value=1) if sign is Sign.AT_MOST:
                return f"there {be} at most one sort of {self.counted(left.picks)}"
            case model.Measure(what=Metric.COST, dimension="points"), _ if verb:
                return f"{self.counted(left.picks)} {verb} cost {bound}"
        return f"{self.quantity(left)} {be} {bound}"

    def _exists(self, picks: model.Selection, verb: str, holds: bool) -> str:
        if not (isinstance(picks, model.Narrowed) and picks.how in (Narrowing.IS, Narrowing.WITH)):
            return f"there {f'{verb} be' if verb else 'is'} {'some' if holds else 'no'} {self.counted(picks)}"
        plain, stated = ("count as", "counts as") if picks.how is Narrowing.IS else ("have", "has")
        what = self._bracketed(picks.by)
        if not isinstance(picks.picks, model.Place):
            does = f"{verb if holds else 'may'} {plain}" if verb else stated
            return f"{'some' if holds else 'no'} {self.counted(picks.picks)} {does} {what}"
        does = f"{verb or 'does'} not {plain}" if not holds else f"{verb} {plain}" if verb else stated
        return f"{self.picks(picks.picks)} {does} {what}"


def _truth(value: bool | Symbol | None, verb: str, holds: bool) -> str:
    if value is None:
        return "the roster cannot be judged, and is undecided"
    if isinstance(value, Symbol):
        return f"“{value.name}” {f'{verb} be' if verb else 'is'} {'yes' if holds else 'no'}"
    if verb:
        return "this always holds" if value == holds else "this is not allowed"
    return "always" if value == holds else "never"


def sentence(words: str) -> str:
    return re.sub(r"^\(*.", lambda start: start[0].upper(), words) + "."


def _subject_first(test: model.Comparison, sign: Sign) -> tuple[model.Quantity, Sign, model.Quantity]:
    if isinstance(test.left, model.Literal):
        return test.right, sign.mirrored, test.left
    return test.left, sign, test.right


def _range(test: model.Condition) -> tuple[model.Quantity, ...]:
    """A figure and the one value that it has, or the two that it lies between."""
    parts = test.operands if isinstance(test, model.Logic) and test.operator is Connective.AND else (test,)
    said = [_subject_first(each, each.sign) for each in parts if isinstance(each, model.Comparison)]
    match said if len(said) == len(parts) else []:
        case [(figure, Sign.EQUAL, model.Literal() as value)]:
            return figure, value
        case [
            (figure, Sign.AT_LEAST, model.Literal() as minimum),
            (same, Sign.AT_MOST, model.Literal() as maximum),
        ]:
            return (
                (figure, minimum, maximum) if English().quantity(figure) == English().quantity(same) else ()
            )
    return ()
