"""What a caller gives the solver and gets back, and how a search ends early. Nothing here needs OR-Tools."""

import time
from collections.abc import Callable
from threading import Event
from typing import Literal

from attrs import field, frozen

# A build of CP-SAT that takes a `CpModelProto` and `SatParameters`, and gives a `CpSolverResponse`.
SerialisedSolver = Callable[[bytes, bytes], bytes]


@frozen
class SearchControl:
    """Setting `stop`, from any thread, ends the search with the best answer so far.

    A `solver` is used in place of the package `ortools`. Only the time limit can stop one of its runs.
    """

    seconds: float = 10
    stop: Event = field(factory=Event)
    progress: Callable[[str], None] = lambda words: None
    solver: SerialisedSolver | None = None


@frozen
class Answer:
    """The status `none` is proved, while `unknown` only means that no roster was found.

    `text` is a roster that the interpreter has checked as legal, and `proved` says that none is better.
    """

    status: Literal["found", "none", "unknown", "refused"]
    summary: str
    text: str | None = None
    changes: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    proved: bool = False


class RefusedInputError(Exception):
    """The solver cannot work on this input. The arguments are the summary, and then the reasons."""

    @property
    def answer(self) -> Answer:
        return Answer("refused", self.args[0], reasons=self.args[1:])


class SearchStoppedError(Exception):
    """The time is up, or the caller has stopped the search."""


class ModelTooLargeError(Exception):
    """The model would need too much memory, or its numbers would overflow the solver's integers."""


# These end a search, which then answers with whatever it has found so far.
EARLY_ENDINGS = (SearchStoppedError, ModelTooLargeError, RecursionError)


class Deadline:
    def __init__(self, control: SearchControl) -> None:
        self._control = control
        self._end = time.monotonic() + control.seconds

    @property
    def seconds_left(self) -> float:
        return 0 if self._control.stop.is_set() else max(0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.seconds_left:
            raise SearchStoppedError

    @property
    def why_ended(self) -> str:
        """Words that complete "No army was found"."""
        if self._control.stop.is_set():
            return "before the search was stopped"
        if self.seconds_left:
            return "within the bounds searched"
        seconds = self._control.seconds
        return "within 1 second" if seconds == 1 else f"within {seconds:g} seconds"
