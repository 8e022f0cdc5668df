"""Serves the workbench over HTTP, only to this computer and only to its own page."""

import asyncio
import json
import mimetypes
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

from orbat.apps.server.lint_process import STOPPED, LintProcess
from orbat.apps.workbench.replies import Json
from orbat.apps.workbench.requests import too_large
from orbat.apps.workbench.routes import Workbench

HOST = "127.0.0.1"

# The largest file that Orbat reads, in base64, with room to spare for the other fields.
_MAX_BODY_BYTES = 30_000_000
_HEADERS = {
    # CodeMirror and the printed roster bring their own styles. Scripts may come only from this server.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# Windows takes these from its registry, where other programs change them. A browser then refuses the files.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_GET_ROUTES = ("about", "files")


def listen(port: int) -> socket.socket:
    """Port 0 means any free port. Raises `OSError`."""
    listener = socket.create_server((HOST, port))
    # A reply's headers and body are sent separately, and the body must not wait for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """Run it with the socket from `listen`."""

    def __init__(self, folder: str | os.PathLike[str], port: int) -> None:
        self._workbench, self._lint_process = Workbench(folder), LintProcess(folder)
        self._open_requests: set[asyncio.Task[tuple[int, Json]]] = set()
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)
        page = StaticFiles(directory=str(files("orbat.apps.workbench") / "static"), html=True)
        routes = [Route("/api/{route}", self._api, methods=["GET", "POST"]), Mount("/", page)]
        app = _same_origin_only(Starlette(routes=routes), port)
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=5)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Cancels the open requests, so Ctrl-C does not wait for a solve. A save that has begun finishes."""
        for task in self._open_requests:
            task.cancel()
        self._lint_process.close()
        await super().shutdown(sockets)

    async def _api(self, request: Request) -> Response:
        route = request.path_params["route"]
        if request.method != "POST" and route not in _GET_ROUTES:
            return _reply(405, {"error": "This route takes a POST."})
        workbench = self._lint_process if route == "lint" else self._workbench
        task = asyncio.create_task(_answer(workbench, route, request))
        self._open_requests.add(task)
        task.add_done_callback(self._open_requests.discard)
        try:
            return _reply(*await task)
        except (ClientDisconnect, asyncio.CancelledError):
            return _reply(503, {"error": STOPPED})


async def _answer(workbench: Workbench | LintProcess, route: str, request: Request) -> tuple[int, Json]:
    body = bytearray()
    async for part in request.stream():
        body += part
        if max(len(body), int(request.headers.get("content-length", 0))) > _MAX_BODY_BYTES:
            return 413, {"error": str(too_large("The request", _MAX_BODY_BYTES))}
    # The only message that can follow the body is a disconnect, which cancels slow work such as a solve.
    cancelled, disconnect = threading.Event(), asyncio.ensure_future(request.receive())
    disconnect.add_done_callback(lambda _: cancelled.set())
    try:
        return await run_in_threadpool(workbench.answer, route, bytes(body), cancelled)
    finally:
        disconnect.cancel()


def _same_origin_only(app: ASGIApp, port: int) -> ASGIApp:
    """Checks `Host` and `Origin`: any site can make a browser call this address, or rebind a name to it."""
    hosts = {name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host in hosts and all(origin == f"http://{host}" for origin in headers.getlist("origin")):
            await app(scope, receive, send_with_headers)
        else:
            refusal = _reply(403, {"error": f"The workbench answers only at http://{HOST}:{port}/."})
            await refusal(scope, receive, send_with_headers)

    return guarded


def _reply(status: int, content: Json) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, media_type="application/json")
