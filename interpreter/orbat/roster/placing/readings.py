"""One reading of a unit's lines: a choice among the meanings of each of its names and numbers."""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, NamedTuple, TypeVar

from attrs import define, field

from orbat.common.numbers import Exact
from orbat.roster.orders import Order, PassedOver
from orbat.roster.questions import UnclearError

T = TypeVar("T")

# Which meaning to take, where it is not the likeliest.
Choices = Mapping[Hashable, int]


class Meaning(NamedTuple, Generic[T]):
    """A lower `penalty` is likelier. One that `needs_proof` is taken only if the line then costs what it says.

    Meanings with the same `namesake` are one thing to a player, which the data holds several times.
    """

    penalty: float
    what: str
    take: Callable[[], T]
    needs_proof: bool = False
    namesake: Hashable = None


class Alternative(NamedTuple):
    """A meaning that was not taken, and how much less likely it is. `question` asks between the two."""

    key: Hashable
    index: int
    regret: float
    is_namesake: bool
    question: Callable[[], UnclearError]


@define(eq=False)
class Reading:
    """With `trusting`, meanings that need proof may be taken. `stated` is the unit's price in the list.

    `near_misses` are those of the `questions` that the right price would have answered.
    """

    choices: Choices
    trusting: bool
    order: Order | None = None
    stated: Exact | None = None
    cost: Exact | None = None
    needs_proof: bool = False
    questions: list[UnclearError] = field(factory=list)
    near_misses: list[UnclearError] = field(factory=list)
    warnings: list[tuple[str, int]] = field(factory=list)
    passed_over: list[PassedOver] = field(factory=list)
    alternatives: list[Alternative] = field(factory=list)

    def choose(
        self, key: Hashable, meanings: list[Meaning[T]], ask: Callable[[list[str]], UnclearError]
    ) -> T:
        """`ask` makes the question about meanings that nothing tells apart."""
        if len(meanings) > 1:
            meanings = [each for each in meanings if self.trusting or not each.needs_proof]
            meanings.sort(key=lambda each: each.penalty)
        taken = meanings[min(self.choices.get(key, 0), len(meanings) - 1)]
        for index, other in enumerate(meanings if key not in self.choices else ()):
            if other is not taken:
                tied = [each.what for each in meanings if each.penalty <= other.penalty]
                is_namesake = other.namesake is not None and other.namesake == taken.namesake
                regret = other.penalty - taken.penalty
                self.alternatives.append(
                    Alternative(key, index, regret, is_namesake, lambda tied=tied: ask(tied))  # type: ignore[misc]
                )
        self.needs_proof |= taken.needs_proof
        return taken.take()
