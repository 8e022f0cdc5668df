"""Local servers that stand in for GitHub and for a proxy. While they are in use, no other can be reached."""

import hashlib
import io
import json
import os
import socket
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_HOST = "127.0.0.1"
_open_ports = set()


def zip_of(files, folder=""):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(folder + name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


class MockGitHub:
    """`pages` are replies by path, as a status, headers and a body. `requests` are the targets asked for."""

    def __init__(self):
        self.pages, self.requests, self.url = {}, [], ""

    def publish(self, repository, files, release=None):
        """Adds a commit with these files, and returns its id."""
        archive = zip_of(files, repository.replace("/", "-") + "-0000000/")
        commit, api = hashlib.sha1(archive).hexdigest(), f"/repos/{repository}"
        for version in filter(None, ("HEAD", commit, commit[:7], release)):
            self.pages[f"{api}/commits/{version}"] = 200, {}, commit.encode()
        if release:
            self.pages[f"{api}/releases/latest"] = 200, {}, json.dumps({"tag_name": release}).encode()
        self.pages[f"{api}/zipball/{commit}"] = 302, {"Location": f"{self.url}/codeload/{commit}"}, b""
        self.pages[f"/codeload/{commit}"] = 200, {}, archive
        return commit

    def reply(self, target, headers):
        self.requests.append(target)
        path = unquote(urlsplit(target).path)
        status, own_headers, body = self.pages.get(path, (404, {}, b'{"message": "Not Found"}'))
        if "/commits/" in path and status == 200 and headers["Accept"] != "application/vnd.github.sha":
            return 200, {}, json.dumps({"sha": body.decode()}).encode()
        if "ETag" in own_headers and headers["If-None-Match"] == own_headers["ETag"]:
            return 304, {}, b""
        return status, own_headers, body


@contextmanager
def serving(mock):
    """A proxy is served in the same way. It answers from its own pages, and passes nothing on."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = mock.reply(self.path, self.headers)
            self.send_response(status)
            for key, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(key, str(value))
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        def do_CONNECT(self):
            mock.requests.append(f"CONNECT {self.path}")
            self.send_error(407)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer((_HOST, 0), Handler) as server:
        mock.url = f"http://{_HOST}:{server.server_port}"
        _open_ports.add(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            _open_ports.remove(server.server_port)
            server.shutdown()


@contextmanager
def mock_github(monkeypatch):
    look_up = socket.getaddrinfo

    def only_the_mocks(host, port, *others, **named):
        assert (host, port in _open_ports) == (_HOST, True), f"a test asked for {host}:{port}"
        return look_up(host, port, *others, **named)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(socket, "getaddrinfo", only_the_mocks)
    with serving(MockGitHub()) as mock:
        monkeypatch.setenv("ORBAT_GITHUB_API", mock.url)
        yield mock
