"""The workbench over HTTP, for this computer alone and for no other site's pages."""

import asyncio
import json
import os
import socket
import threading
from importlib.resources import files

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orbat.apps.server.lint_process import Aside
from orbat.apps.workbench.asking import BODY_BYTES, STOPPED, Json, too_large
from orbat.apps.workbench.workbench import Workbench

HOST = "127.0.0.1"

_HEADERS = {
    # CodeMirror and the printed roster bring their own styles. Scripts come from here alone.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_READ_ONLY = ("about", "files")


def listen(port: int) -> socket.socket:
    """Port 0 is any that is free. Raises `OSError`."""
    listener = socket.create_server((HOST, port))
    # A reply's head and body are sent apart, and the body must not wait for the head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """Run it with the socket from `listen`."""

    def __init__(self, folder: str | os.PathLike[str], port: int) -> None:
        self._workbench, self._aside = Workbench(folder), Aside(folder)
        self._answering: set[asyncio.Task[tuple[int, Json]]] = set()
        page = StaticFiles(directory=str(files("orbat.apps.server") / "static"), html=True)
        routes = [Route("/api/{route}", self._api, methods=["GET", "POST"]), Mount("/", page)]
        app = _guarded(Starlette(routes=routes), port)
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=5)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Nobody wants to wait for a solve after Ctrl-C. A save that has begun ends on its own thread."""
        for task in self._answering:
            task.cancel()
        self._aside.close()
        await super().shutdown(sockets)

    async def _api(self, request: Request) -> Response:
        route = request.path_params["route"]
        if request.method != "POST" and route not in _READ_ONLY:
            return _reply(405, {"error": "This route takes a POST."})
        task = asyncio.create_task(
            _answer(self._aside if route == "lint" else self._workbench, route, request)
        )
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
        try:
            return _reply(*await task)
        except (ClientDisconnect, asyncio.CancelledError):
            return _reply(503, {"error": STOPPED})


async def _answer(workbench: Workbench | Aside, route: str, request: Request) -> tuple[int, Json]:
    body = bytearray()
    async for part in request.stream():
        body += part
        if max(len(body), int(request.headers.get("content-length", 0))) > BODY_BYTES:
            return 413, {"error": str(too_large("The request", BODY_BYTES))}
    # All that can still come is word that the caller has gone, and then a solve need not go on.
    abandoned, leaving = threading.Event(), asyncio.ensure_future(request.receive())
    leaving.add_done_callback(lambda _: abandoned.set())
    try:
        return await run_in_threadpool(workbench.answer, route, bytes(body), abandoned)
    finally:
        leaving.cancel()


def _guarded(app: ASGIApp, port: int) -> ASGIApp:
    """Any site can have a browser call this address, or point a name of its own at it."""
    hosts = {name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        welcome = host in hosts and all(origin == f"http://{host}" for origin in headers.getlist("origin"))
        target = (
            app
            if welcome
            else _reply(403, {"error": f"The workbench answers only at http://{HOST}:{port}/."})
        )
        await target(scope, receive, send_with_headers)

    return guarded


def _reply(status: int, content: Json) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, media_type="application/json")
