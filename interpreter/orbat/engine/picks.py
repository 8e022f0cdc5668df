"""The picks of one army, and the frame in which an expression is evaluated.

These are the only values that change during a check. Prices are filled in when they are first needed,
because one may depend on another.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from orbat.base import limits
from orbat.base.numbers import Exact, divide
from orbat.model.symbols import Symbol, Value, is_currency

if TYPE_CHECKING:
    from orbat.engine.entries import CompiledEntry, Option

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
    """An expression has no value for this roster, so it is undecided. The text finishes a sentence."""


class UnclearStatError(EvaluationError):
    """A stat is text where a house rule needs a number, which only the rule's author can give."""


class StepLimitError(Exception):
    """The roster has used up its budget of steps."""


class Pick:
    """One unit, force, model or item in an army.

    `number` is how many of it each of its parent has, and `total` how many the whole army has.
    `size` is the number of models in a sized unit, and otherwise 1.
    `models` is what one of it adds to `models of`.
    `bought` is how many times it counts against its parent's offers, and 0 if it came with the parent.
    `prices` are by currency, for one of it (or one model), with None where not yet known.
    `inside` is all its descendants in roster order, and `index` its own position in that order.
    `origin` is the roster item that it was built from, if any.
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
    """The settings, the remaining step budget and the cached answers of one check."""

    __slots__ = ("answers", "priced", "reversed_guesses", "settings", "steps")

    def __init__(self, settings: Mapping[Symbol, Value]) -> None:
        self.settings = settings
        self.steps = limits.STEPS
        self.priced = False
        # The inner forces that are read in the other way than `is_subdivision_of` says.
        self.reversed_guesses: frozenset[CompiledEntry] = frozenset()
        self.answers: dict[Hashable, Any] = {}

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise StepLimitError

    def once(self, question: Hashable, work: Callable[[], T], what: str) -> T:
        """Computes an answer once and caches it. If it needs itself, the error calls it `what`."""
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
    """The roster, or a force in it that is a whole army, as in a team game.

    `agreed` holds the limit of each currency, in ticks. A limit in `stated` comes from the roster's header,
    and counts only if no `set` in the rules applies.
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
        """What `force` means for a pick that is in no force: the army without its forces."""
        if self._home is None:
            self._home = home = Pick()
            for slot in Pick.__slots__:
                setattr(home, slot, getattr(self.root, slot))
            home.children = [pick for pick in home.children if pick.force is None]
            home.inside = [pick for pick in home.inside if pick.force is None]
        return self._home


class Frame:
    """The context of an evaluation.

    `view` is the army or force whose categories are meant, `bound` holds the variables of `each`, and
    `memo` caches the results that depend only on the army and the view.
    """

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
