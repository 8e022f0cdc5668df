"""A second workbench, in a process of its own.

Reviewing a rule over an imported book takes seconds and makes millions of objects. On a thread it would
share the interpreter's lock and its garbage collections with every click.
"""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from orbat.apps.workbench.asking import STOPPED, Json
from orbat.apps.workbench.workbench import Workbench
from orbat.workspace.loader import without_collection

_GLANCE_SECONDS = 0.05


class Aside:
    """Answers as `Workbench` does, one request at a time. The process starts when it is first needed."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder, self._turn = os.path.abspath(folder), threading.Lock()
        self._process: multiprocessing.process.BaseProcess | None = None
        self._closed = False

    def answer(self, route: str, body: bytes, abandoned: threading.Event) -> tuple[int, Json]:
        with self._turn, suppress(EOFError, OSError):
            if not (self._closed or abandoned.is_set()):
                if not (self._process and self._process.is_alive()):
                    self._start()
                self._line.send((route, body))
                while not self._line.poll(_GLANCE_SECONDS):
                    if abandoned.is_set():
                        self._line.send(None)
                        break
                reply: tuple[int, Json] = self._line.recv()
                return reply
        return 503, {"error": STOPPED}

    def close(self) -> None:
        """It writes none of the user's files, so it need not finish."""
        self._closed = True
        if self._process:
            self._process.terminate()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        with theirs:
            process = context.Process(
                target=_serve, name="orbat-aside", args=(self._folder, theirs), daemon=True
            )
            process.start()
        self._process = process


class _Hearing(threading.Event):
    """All that can come while a request is being answered is word that its caller has gone."""

    def __init__(self, line: Connection) -> None:
        super().__init__()
        self._line = line

    def is_set(self) -> bool:
        return self._line.poll()


def _serve(folder: str, line: Connection) -> None:
    # Ctrl-C reaches every process of the terminal, and it is for the server to end this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    workbench = Workbench(folder)
    with suppress(EOFError, ConnectionError):
        while True:
            if (request := line.recv()) is not None:
                # The garbage is looked for once the answer is on its way.
                with without_collection():
                    line.send(workbench.answer(request[0], request[1], _Hearing(line)))
