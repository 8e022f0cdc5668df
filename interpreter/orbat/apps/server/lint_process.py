"""Runs /api/lint in a second workbench, in a process of its own.

Reviewing a rule over an imported book takes seconds and creates millions of objects. On a thread, it would
slow every click by holding Python's global lock and by causing garbage collections.
"""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from orbat.apps.workbench.replies import Json
from orbat.apps.workbench.routes import Workbench
from orbat.workspace.cached_load import without_collection

STOPPED = "The workbench was stopped before it had the answer."

_POLL_SECONDS = 0.05


class LintProcess:
    """Answers as `Workbench` does, one request at a time. The process starts when it is first needed."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder, self._lock = os.path.abspath(folder), threading.Lock()
        self._process: multiprocessing.process.BaseProcess | None = None
        self._closed = False

    def answer(self, route: str, body: bytes, cancelled: threading.Event) -> tuple[int, Json]:
        with self._lock, suppress(EOFError, OSError):
            if not (self._closed or cancelled.is_set()):
                if not (self._process and self._process.is_alive()):
                    self._start()
                self._pipe.send((route, body))
                while not self._pipe.poll(_POLL_SECONDS):
                    if cancelled.is_set():
                        self._pipe.send(None)
                        break
                reply: tuple[int, Json] = self._pipe.recv()
                return reply
        return 503, {"error": STOPPED}

    def close(self) -> None:
        """Stops the process at once, which is safe because it writes none of the user's files."""
        self._closed = True
        if self._process:
            self._process.terminate()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        with child_end:
            process = context.Process(
                target=_serve, name="orbat-lint", args=(self._folder, child_end), daemon=True
            )
            process.start()
        self._process = process


class _CancelMessage(threading.Event):
    """Counts as set once a message is waiting: during a request, the only message is a cancellation."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def is_set(self) -> bool:
        return self._pipe.poll()


def _serve(folder: str, pipe: Connection) -> None:
    # Ctrl-C reaches every process of the terminal, but only the server should end this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    workbench = Workbench(folder)
    with suppress(EOFError, ConnectionError):
        while True:
            if (request := pipe.recv()) is not None:
                # Garbage is collected only after the answer has been sent.
                with without_collection():
                    pipe.send(workbench.answer(request[0], request[1], _CancelMessage(pipe)))
