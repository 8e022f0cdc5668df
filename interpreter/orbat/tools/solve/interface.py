"""What a caller gives the solver, and what it gets back. Nothing here needs OR-Tools."""

import time
from collections.abc import Callable
from threading import Event
from typing import Literal

from attrs import field, frozen


@frozen
class Effort:
    """Setting `stop`, from any thread, ends the search with the best so far."""

    seconds: float = 10
    stop: Event = field(factory=Event)
    progress: Callable[[str], None] = lambda words: None


@frozen
class Answer:
    """`none` is proved, and `unknown` only means that none was found. `text` has been checked as legal."""

    status: Literal["found", "none", "unknown", "refused"]
    summary: str
    text: str | None = None
    changes: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    proved: bool = False


class Refused(Exception):
    """The question cannot be put. The arguments are the summary, and then the reasons."""

    @property
    def answer(self) -> Answer:
        return Answer("refused", self.args[0], reasons=self.args[1:])


class Stopped(Exception):
    """The time is up, or the caller has had enough."""


class TooLarge(Exception):
    """The model would outgrow the memory, or its numbers the solver's integers."""


# What ends a search early, with whatever it has found so far.
ENDED = (Stopped, TooLarge, RecursionError)


class Clock:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self._end = time.monotonic() + effort.seconds

    @property
    def left(self) -> float:
        return 0 if self.effort.stop.is_set() else max(0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.left:
            raise Stopped

    @property
    def why_ended(self) -> str:
        if self.effort.stop.is_set():
            return "before the search was stopped"
        seconds = f"{self.effort.seconds:g} second{'s' * (self.effort.seconds != 1)}"
        return "within the bounds searched" if self.left else f"within {seconds}"
