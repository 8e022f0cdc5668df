"""`orbat serve`, and who it answers. Every request here goes to the test's own server."""

import http.client
import json
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import chain, repeat
from unittest.mock import Mock

import httpx
import pytest

from orbat.apps.server.http import Server, listen
from orbat.apps.server.lint_process import LintProcess
from orbat.tools.solve.interface import Answer
from support.paths import CHECKOUT
from support.workbench import GENEROUS, WATCH, RunningServer

pytestmark = pytest.mark.slow


@contextmanager
def client_of(port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with RunningServer(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def client(served):
    with client_of(served.port) as client:
        yield client


def test_it_listens_on_this_computer_alone():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_the_page_and_the_api_answer(client, served):
    page = client.get("/")
    assert "<title>Orbat" in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "Permission is hereby granted" in client.get("/third-party-notices.txt").text
    assert client.get("/api/about").json()["folder"] == str(served.folder.resolve())
    assert client.post("/api/check", json={"text": WATCH}).json()["costs"] == {"points": 981.5}
    assert client.get("/api/save").status_code == 405
    assert client.get("/%2e%2e/server.py").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:{}"}, 200),
        ({"Host": "localhost:{}", "Origin": "http://localhost:{}"}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "elsewhere.example:{}", "Origin": "http://elsewhere.example:{}"}, 403),
        ({"Host": "127.0.0.1.elsewhere.example:{}"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, served, headers, status):
    headers, file = (
        {key: value.format(served.port) for key, value in headers.items()},
        served.folder / "a.roster",
    )
    file.unlink(missing_ok=True)
    assert client.get("/", headers=headers).status_code == status
    assert (
        client.post("/api/save", headers=headers, json={"path": file.name, "text": "x"}).status_code == status
    )
    assert file.exists() == (status == 200)


@pytest.mark.parametrize("announced", [True, False])
def test_a_body_past_the_limit_is_refused(client, announced):
    parts = [b" " * 1_000_000] * 31
    reply = client.post("/api/about", content=b"".join(parts) if announced else iter(parts))
    assert (reply.status_code, "30 MB" in reply.json()["error"]) == (413, True)


def test_a_port_in_use_and_a_missing_folder_are_named(orbat_command, served):
    taken, missing = orbat_command("serve", "--port", served.port), orbat_command("serve", "nowhere")
    assert (taken.returncode, f"port {served.port} cannot be used" in taken.stderr) == (2, True)
    assert (missing.returncode, "nowhere" in missing.stderr) == (2, True)


def test_a_solve_holds_up_no_check_and_ends_when_its_caller_goes(tmp_path, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(ruleset, text, points, control):
        started.set()
        if control.stop.wait(60):
            stopped.set()
        return Answer("unknown", "Stopped.")

    monkeypatch.setattr("orbat.tools.solve.fix.fix", endless)
    with listen(0) as listener, ThreadPoolExecutor() as threads:
        port = listener.getsockname()[1]
        running = Server(tmp_path, port)
        threads.submit(running.run, [listener])
        try:
            caller = http.client.HTTPConnection("127.0.0.1", port)
            caller.request("POST", "/api/fix", b'{"text": "Rulebook: nippon\\nDaimyo"}')
            assert started.wait(30)
            with client_of(port) as client:
                assert client.post("/api/check", json={"text": WATCH}).json()["verdict"] == "illegal"
            assert not stopped.is_set()
            caller.close()
            assert stopped.wait(30)
        finally:
            running.should_exit = True


def test_ctrl_c_ends_it_cleanly_while_a_request_is_open(tmp_path):
    running = RunningServer(tmp_path).start()
    with closing(http.client.HTTPConnection("127.0.0.1", running.port)) as caller:
        caller.request("POST", "/api/check", b"{", {"Content-Length": "100"})
        with client_of(running.port) as client:
            assert client.get("/api/about").status_code == 200
        assert running.stop() == ""
        assert caller.getresponse().status == 503
    assert running.process.returncode == 0


def test_rules_are_reviewed_in_another_process_which_is_replaced_if_it_ends(tmp_path):
    process, not_cancelled = LintProcess(tmp_path), threading.Event()
    body = json.dumps({"file": "a.orbat", "drafts": {"a.orbat": GENEROUS}}).encode()
    with closing(process):
        assert process.answer("lint", body, not_cancelled)[1]["changes"] == ["rule Allies: 25% → 40%"]
        (child,) = (each for each in multiprocessing.active_children() if each.name == "orbat-lint")
        child.kill()
        child.join()
        # The caller goes while the new process starts, and the next caller gets an answer of its own.
        cancelled = Mock(is_set=Mock(side_effect=chain([False], repeat(True))))
        assert process.answer("lint", body, cancelled) == (400, {"error": "The caller has gone."})
        assert process.answer("lint", body.replace(b"40%", b"30%"), not_cancelled)[1]["changes"] == [
            "rule Allies: 25% → 30%"
        ]
    assert process.answer("lint", body, not_cancelled)[0] == 503


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (CHECKOUT / "interpreter/page/package-lock.json").read_text("utf-8")
