"""Decides when to publish each open document's diagnostics, so that the server keeps up with typing."""

import asyncio
import gc
import time
from collections.abc import Callable, Iterable

# How long to wait for further keystrokes, as a share of the time that the document took last time.
_PAUSE_SHARE = 0.02
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.3
# About what one load of a small book leaves behind.
_OBJECTS_WORTH_COLLECTING = 20_000


class DiagnosticsQueue:
    """Handles one document at a time, so that a request need not wait for them all."""

    def __init__(self, publish: Callable[[str], None]) -> None:
        self._publish = publish
        self._waiting: dict[str, None] = {}
        self._seconds: dict[str, float] = {}
        self._timer: asyncio.TimerHandle | None = None

    def schedule(self, first: Iterable[str], later: Iterable[str] = ()) -> None:
        self._waiting = dict.fromkeys([*first, *self._waiting, *later])
        if self._timer:
            self._timer.cancel()
        for uri in list(self._waiting)[:1]:
            pause = min(self._seconds.get(uri, 0) * _PAUSE_SHARE, _LONGEST_PAUSE)
            self._timer = asyncio.get_running_loop().call_later(pause * (pause > _SHORTEST_PAUSE), self._next)

    def forget(self, uri: str) -> None:
        self._waiting.pop(uri, None)
        self._seconds.pop(uri, None)
        self.schedule(())

    def _next(self) -> None:
        uri, start = next(iter(self._waiting)), time.perf_counter()
        del self._waiting[uri]
        try:
            self._publish(uri)
        finally:
            self._seconds[uri] = time.perf_counter() - start
            self.schedule(())
        # Collect garbage now, after the answer is sent, so that it does not delay the next one.
        if not self._waiting and gc.get_count()[0] > _OBJECTS_WORTH_COLLECTING:
            gc.collect()
