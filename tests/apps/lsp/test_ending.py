"""How the server's process ends, which an editor shows as a crash if it is not clean."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

START = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}]


@pytest.mark.parametrize("last", [[{"id": 2, "method": "shutdown"}, {"method": "exit"}], []])
def test_it_ends_quietly_when_told_to_or_when_the_editor_is_gone(last):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in START + last]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    command = [sys.executable, "-m", "orbat", "lsp"]
    done = subprocess.run(command, input=sent, capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"capabilities" in done.stdout
