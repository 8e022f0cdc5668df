"""One reading of a unit's lines: the meaning chosen for each name and number, and the items they make."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import Generic, NamedTuple, NoReturn, TypeVar

from attrs import define, field

from orbat.base.numbers import Exact
from orbat.base.text import listed
from orbat.engine.entries import Option
from orbat.engine.roster_items import PassedOver, RosterItem
from orbat.roster.matching import Route
from orbat.roster.phrases import NameMention
from orbat.roster.placing.compulsory import Quota, fewest_needed, maximum, quotas
from orbat.roster.questions import UnclearError, quoted, which_is_meant
from orbat.roster.totals_per_model import shared_out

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
                extra = other.penalty - taken.penalty
                self.alternatives.append(Alternative(key, index, extra, is_namesake, partial(ask, tied)))
        self.needs_proof |= taken.needs_proof
        return taken.take()

    def choices_with(self, alternative: Alternative) -> Choices:
        return {**self.choices, alternative.key: alternative.place}

    def note_near(self, written: str, name: str, line: int) -> None:
        message = f"`{quoted(written)}` is read as {name}, because the line then costs what it says."
        self.warnings.append((message, line))


def give_up(error: UnclearError) -> NoReturn:
    """Takes a meaning that is only a question to the player."""
    raise error


def ask_which(mention: NameMention, meanings: list[str]) -> UnclearError:
    meanings = list(dict.fromkeys(meanings))
    if not meanings[0].startswith("for "):
        return which_is_meant(mention.text, sorted(meanings), mention.line)
    name, first = quoted(mention.text), meanings[0].removeprefix("for ")
    message = f"Is {name} {listed(meanings, 'or')}? Say whose it is, as in `{first} ({name})`."
    meant = [f"{each.removeprefix('for ')} ({mention.text})" for each in meanings]
    return UnclearError(message, "ambiguous", mention.line, at_fault=mention.text, meant=meant)


@define(eq=False)
class DraftItem:
    """`route` leads to it from its unit. One that is not `named` is only there for what stands inside it.

    `number` is for each of its holders, or for all of them together if it `is_total`. One that `is_given`
    comes with its holder anyway. It `has_combination` if the list puts two of its options on one model.
    """

    option: Option
    line: int
    parent: "DraftItem | None" = None
    route: Route = ()
    named: bool = False
    number: int | None = None
    copies: int = 1
    is_total: bool = False
    is_given: bool = False
    has_combination: bool = False
    stated: Exact | None = None
    inner: list["DraftItem"] = field(factory=list)
    latest: dict[Option, "DraftItem"] = field(factory=dict)

    def add(self, option: Option, line: int) -> "DraftItem":
        self.inner.append(node := DraftItem(option, line, self, (*self.route, option)))
        self.latest[option] = node
        return node

    def last(self, option: Option) -> "DraftItem | None":
        return self.latest.get(option)

    def reach(self, route: Route, line: int) -> "DraftItem":
        """The item at the end of a route from here. Any that are missing on the way are added."""
        node = self
        for option in route:
            node = node.last(option) or node.add(option, line)
        return node

    def within(self) -> Iterator["DraftItem"]:
        """This item, and all inside it."""
        yield self
        for node in self.inner:
            yield from node.within()

    def is_within(self, other: "DraftItem") -> bool:
        return self is other or bool(self.parent and self.parent.is_within(other))

    def item(self) -> RosterItem:
        """The finished roster item, with all that is inside one of it."""
        item = self._bare_item()
        item.items = [each for node in self._kept() for each in node._roster_items(1)]
        return item

    def _kept(self) -> list["DraftItem"]:
        return [node for node in self.inner if not node._is_redundant()]

    def _is_redundant(self) -> bool:
        return (self.is_given or not (self.named or self.number)) and not self._kept()

    def _has_totals(self) -> bool:
        return any(node.is_total or node._has_totals() for node in self._kept())

    def _bare_item(self) -> RosterItem:
        number = None if self.is_given else self.number
        is_implied = not self.named and not number
        return RosterItem(self.option, self.line, number, self.copies, [], self.stated, is_implied)

    def _roster_items(self, holders: int) -> list[RosterItem]:
        """The finished roster items, with numbers that are for all the `holders` together."""
        option = self.option
        if option.resolved.sized or (holders == 1 and not self._has_totals()):
            item = self.item()
            item.copies *= holders
            return [item]
        item = self._bare_item()
        total = item.copies * (item.number or 1) * (1 if self.is_total and item.number else holders)
        if item.number is None and holders == 1 and option.entry.sort != "item":
            # Nothing says how many there are, so there are at least enough to carry what is listed.
            counted = [node for node in self._kept() if node.is_total]
            total = _carriers(counted)
            if not (self.named or self.has_combination):
                # As far as the models go, each carries one thing: a champion may be barred from a weapon.
                total = max(total, min(sum(node.number or 0 for node in counted), fewest_needed(option)))
            total, item.implied = min(total, maximum(option) or total), True
            item.number = total if counted and maximum(option) != 1 else None
        item.copies, inner = 1, [each for node in self._kept() for each in node._roster_items(total)]
        if total > 1:
            return shared_out(item, total, inner)
        item.items = inner
        return [item]


def _carriers(nodes: list[DraftItem]) -> int:
    """How many models it takes to carry them all, as far as their offers limit each model."""
    taken = Counter[tuple[Quota, int]]()
    for node in nodes:
        for quota, allowed in quotas(node.option):
            if allowed:
                taken[quota, allowed] += node.number or 1
    return max((-(-number // allowed) for (_, allowed), number in taken.items()), default=1)
