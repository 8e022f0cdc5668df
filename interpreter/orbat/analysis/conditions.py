"""Which parts of a condition are required, and what it comes to when only some of them are known."""

from collections.abc import Callable, Iterable, Iterator
from typing import assert_never

from orbat.model import expressions as model
from orbat.model.operators import Connective


def required_parts(test: model.Condition) -> Iterator[model.Condition]:
    """The parts that must hold in every roster: A and B of `A and B`. Each is given once."""
    waiting, seen = [test], set()
    while waiting:
        if (part := waiting.pop()) in seen:
            continue
        seen.add(part)
        if not isinstance(part, model.Logic):
            yield part
        elif part.operator in (Connective.AND, Connective.DEFINE):
            waiting += reversed(part.operands)


def partial_answer(test: model.Condition, answer_of: Callable[[model.Condition], bool | None]) -> bool | None:
    """Three-valued logic, in which None is "not known". `answer_of` answers the parts that are not logic."""
    known: dict[model.Condition, bool | None] = {}

    def answer(part: model.Condition) -> bool | None:
        if part not in known:
            if isinstance(part, model.Logic):
                known[part] = _combined(part.operator, [answer(operand) for operand in part.operands])
            else:
                known[part] = answer_of(part)
        return known[part]

    return answer(test)


def any_true(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return True if True in given else None if None in given else False


def _all_true(answers: Iterable[bool | None]) -> bool | None:
    return _opposite(any_true(map(_opposite, answers)))


def _opposite(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _combined(connective: Connective, answers: list[bool | None]) -> bool | None:
    first, last = answers[0], answers[-1]
    match connective:
        case Connective.AND | Connective.DEFINE:
            return _all_true(answers)
        case Connective.OR | Connective.UNLESS:
            return any_true(answers)
        case Connective.NOT:
            return _opposite(first)
        case Connective.WHEN:
            return any_true([first, _opposite(last)])
        case Connective.IF:
            if first is None:
                return last if answers[1] == last else None
            return answers[1] if first else last
        case _:
            assert_never(connective)
