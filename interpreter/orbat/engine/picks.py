"""The picks of one roster, and the standpoint from which an expression looks at them.

These are the only values that change while a roster is checked: prices are filled in as they are
first needed, because one may depend on another.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from orbat.base import limits
from orbat.base.numbers import Exact, divide
from orbat.model.symbols import Symbol, Value, is_currency

if TYPE_CHECKING:
    from orbat.engine.options import Option
    from orbat.engine.plans import CompiledEntry

T = TypeVar("T")

# Every currency is held in ticks, so halves, thirds and hundredths of a point are quick integers.
# Anything finer becomes a fraction of a tick, and is still exact.
TICKS = 600

_WORKING = object()


def scale(dimension: str) -> int:
    return TICKS if is_currency(dimension) else 1


def unscaled(value: Exact, dimension: str) -> Exact:
    return divide(value, scale(dimension))


class EvaluationError(Exception):
    """Something has no answer for this roster, which is then undecided. The text ends a sentence."""


class StepLimitError(Exception):
    """The roster has used up its budget of steps."""


class Pick:
    """`number` is how many stand under one of its parent, and `total` how many in the whole army.

    `size` is a sized unit's own models, and otherwise 1. `models` is what one of it adds to a count of
    models. `bought` is how many times its parent's offers count it: 0 if it came with the parent.
    `prices` are for one of it (one model, if sized), by currency, with None for one not yet known.
    `origin` is the roster's order that made it, if one did.
    """

    __slots__ = (
        *("bought", "children", "force", "frame", "index", "inside", "line", "models", "number"),
        *("option", "origin", "parent", "compiled", "prices", "size", "stated", "total", "unit"),
    )

    bought: int
    children: list["Pick"]
    force: "Pick | None"
    frame: "Frame"
    index: int
    inside: list["Pick"]
    line: int | None
    models: int
    number: int
    option: "Option"
    origin: object
    parent: "Pick | None"
    compiled: "CompiledEntry"
    prices: Sequence[Exact | None]
    size: int
    stated: Exact | None
    total: int
    unit: "Pick | None"


# Picks, each with how many of it are meant.
Picks = dict[Pick, int]


class EvalState:
    """What is shared by everything that is worked out for one roster."""

    __slots__ = ("answers", "priced", "settings", "steps")

    def __init__(self, settings: Mapping[Symbol, Value]) -> None:
        self.settings = settings
        self.steps = limits.STEPS
        self.priced = False
        self.answers: dict[Hashable, Any] = {}

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise StepLimitError

    def once(self, question: Hashable, work: Callable[[], T], what: str) -> T:
        """Works a thing out the first time that it is asked for, and notices if it needs itself."""
        if question not in self.answers:
            self.answers[question] = _WORKING
            try:
                self.answers[question] = work()
            except BaseException:
                del self.answers[question]
                raise
        answer: T = self.answers[question]
        if answer is _WORKING:
            raise EvaluationError(f"{what} depends on itself")
        return answer


class Army:
    """The roster, or a force in it that is a whole army of its own.

    `agreed` holds limits, in ticks. Those in `stated` count only where no `set` of the rules holds.
    """

    __slots__ = ("_by_entry", "_home", "agreed", "outer", "root", "stated")

    def __init__(self, root: Pick, agreed: Mapping[str, Exact], outer: "Frame | None" = None) -> None:
        self.root = root
        self.agreed = agreed
        self.stated: Mapping[str, Exact] = {}
        self.outer = outer
        self._by_entry: dict[CompiledEntry, list[Pick]] | None = None
        self._home: Pick | None = None

    @property
    def by_entry(self) -> "dict[CompiledEntry, list[Pick]]":
        if self._by_entry is None:
            by_entry: dict[CompiledEntry, list[Pick]] = {}
            self._by_entry = by_entry
            for pick in self.root.inside:
                if pick.compiled in by_entry:
                    by_entry[pick.compiled].append(pick)
                else:
                    by_entry[pick.compiled] = [pick]
        return self._by_entry

    @property
    def home(self) -> Pick:
        """What `force` means outside any force: the army less its forces."""
        if self._home is None:
            self._home = home = Pick()
            for slot in Pick.__slots__:
                setattr(home, slot, getattr(self.root, slot))
            home.children = [pick for pick in home.children if pick.force is None]
            home.inside = [pick for pick in home.inside if pick.force is None]
        return self._home


class Frame:
    """`view` is the army or force whose categories are meant; `memo` holds what depends on nothing else."""

    __slots__ = ("army", "bound", "memo", "state", "usual", "view")

    def __init__(
        self,
        state: EvalState,
        army: Army,
        view: Pick,
        memo: dict[Hashable, Any],
        bound: Mapping[Symbol, Pick],
        usual: Value | None = None,
    ) -> None:
        self.state = state
        self.army = army
        self.view = view
        self.memo = memo
        self.bound = bound
        self.usual = usual

    def binding(self, bound: Mapping[Symbol, Pick]) -> "Frame":
        return Frame(self.state, self.army, self.view, self.memo, bound) if bound else self

    def replacing(self, usual: Value | None) -> "Frame":
        return Frame(self.state, self.army, self.view, self.memo, self.bound, usual)


SelectionFn = Callable[[Pick, Frame], Picks]
NumberFn = Callable[[Pick, Frame], Exact]
ValueFn = Callable[[Pick, Frame], Value]
ConditionFn = Callable[[Pick, Frame], bool]
