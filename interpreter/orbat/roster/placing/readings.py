"""One reading of a unit's lines: a choice among the meanings of each of its names and numbers."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.engine.roster_items import PassedOver, RosterItem
from orbat.roster.phrases import NameMention
from orbat.roster.questions import UnclearError, quoted, which_is_meant

T = TypeVar("T")

# The penalty for each step of a name's distance from the rulebook's.
DISTANCE_PENALTY = 0.1
# That for each rank among near names is so small that two which both give the stated price count as tied.
NEAR_RANK_PENALTY = 0.002

# Which meaning to take, where it is not the likeliest.
Choices = Mapping[Hashable, int]


class Meaning(NamedTuple, Generic[T]):
    """One thing that a name or a number may mean. `take` applies it, and `what` words it for a question.

    A lower `penalty` is likelier. One that `needs_proof` is taken only if the stated price then agrees.
    Meanings with the same `namesake` are one thing to a player, which the data holds several times.
    """

    penalty: float
    what: str
    take: Callable[[], T]
    needs_proof: bool = False
    namesake: Hashable = None


class Alternative(NamedTuple):
    """A meaning that was not taken, with its `place` among the others and how much less likely it is."""

    key: Hashable
    place: int
    extra_penalty: float
    is_namesake: bool
    question: Callable[[], UnclearError]


@define(eq=False)
class Reading:
    """It takes the likeliest meanings, except where `choices` names others. `stated` is the list's price.

    Meanings that need proof are taken only if it `allows_unproved`. `near_misses` are those of the
    `questions` that the right price would have answered. `bracket_is_price` says how a large number in round
    brackets was read, if there is one.
    """

    choices: Choices
    allows_unproved: bool
    item: RosterItem | None = None
    stated: Exact | None = None
    cost: Exact | None = None
    needs_proof: bool = False
    bracket_is_price: bool | None = None
    questions: list[UnclearError] = field(factory=list)
    near_misses: list[UnclearError] = field(factory=list)
    warnings: list[tuple[str, int]] = field(factory=list)
    passed_over: list[PassedOver] = field(factory=list)
    alternatives: list[Alternative] = field(factory=list)

    def choose(
        self, key: Hashable, meanings: list[Meaning[T]], ask: Callable[[list[str]], UnclearError]
    ) -> T:
        """Takes one meaning and notes the others. `ask` makes the question if nothing tells them apart."""
        if len(meanings) > 1:
            meanings = [each for each in meanings if self.allows_unproved or not each.needs_proof]
            meanings.sort(key=lambda each: each.penalty)
        taken = meanings[min(self.choices.get(key, 0), len(meanings) - 1)]
        for index, other in enumerate(meanings if key not in self.choices else ()):
            if other is not taken:
                tied = [each.what for each in meanings if each.penalty <= other.penalty]
                is_namesake = other.namesake is not None and other.namesake == taken.namesake
                extra_penalty = other.penalty - taken.penalty
                self.alternatives.append(
                    Alternative(key, index, extra_penalty, is_namesake, partial(ask, tied))
                )
        self.needs_proof |= taken.needs_proof
        return taken.take()

    def note_near(self, written: str, name: str, line: int) -> None:
        message = f"`{quoted(written)}` is read as {name}, because the line then costs what it says."
        self.warnings.append((message, line))


def ask_which(mention: NameMention, meanings: list[str]) -> UnclearError:
    meanings = list(dict.fromkeys(meanings))
    if not meanings[0].startswith("for "):
        return which_is_meant(mention.text, sorted(meanings), mention.line)
    name, first = quoted(mention.text), meanings[0].removeprefix("for ")
    message = f"Is {name} {listed(meanings, 'or')}? Say whose it is, as in `{first} ({name})`."
    return UnclearError(message, "ambiguous", mention.line)
