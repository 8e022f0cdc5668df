"""Decides when each open document is looked over, so that the server keeps up with quick typing."""

import asyncio
import gc
import time
from collections.abc import Callable, Iterable

# Of the time that a document's last review took: how long to wait for keystrokes already on their way.
_PATIENCE = 0.02
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.3
# About what one load of a small book leaves behind.
_OBJECTS_WORTH_SWEEPING = 20_000


class Reviews:
    """One at a time, so that a request need not wait for them all."""

    def __init__(self, review: Callable[[str], None]) -> None:
        self._review = review
        self._waiting: dict[str, None] = {}
        self._seconds: dict[str, float] = {}
        self._timer: asyncio.TimerHandle | None = None

    def ask(self, first: Iterable[str], later: Iterable[str] = ()) -> None:
        self._waiting = dict.fromkeys([*first, *self._waiting, *later])
        if self._timer:
            self._timer.cancel()
        for uri in list(self._waiting)[:1]:
            pause = min(self._seconds.get(uri, 0) * _PATIENCE, _LONGEST_PAUSE)
            self._timer = asyncio.get_running_loop().call_later(pause * (pause > _SHORTEST_PAUSE), self._next)

    def forget(self, uri: str) -> None:
        self._waiting.pop(uri, None)
        self._seconds.pop(uri, None)
        self.ask(())

    def _next(self) -> None:
        uri, start = next(iter(self._waiting)), time.perf_counter()
        del self._waiting[uri]
        try:
            self._review(uri)
        finally:
            self._seconds[uri] = time.perf_counter() - start
            self.ask(())
        # Now that the answer is out, so that it does not fall in the middle of the next review.
        if not self._waiting and gc.get_count()[0] > _OBJECTS_WORTH_SWEEPING:
            gc.collect()
