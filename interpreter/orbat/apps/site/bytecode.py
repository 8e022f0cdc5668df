"""Compiles the Python that a site starts with, which a phone would otherwise spend seconds on at each visit.

Only the runtime's own Python can write its bytecode, so this runs the runtime, under Node.js.
"""

import pickle
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from orbat.apps.site.assets import digest_of
from orbat.apps.site.index import PYTHON
from orbat.workspace import disk_cache

_SCRIPT = Path(__file__).parent / "templates" / "bytecode.mjs"


class NoBytecodeError(Exception):
    """Says why. A site works without it, but starts more slowly."""


def bytecode_of(sources: Mapping[str, bytes], runtime: Path) -> dict[str, bytes]:
    """The bytecode of each module that a start imports, by the place of its source."""
    inputs = {"script": _SCRIPT.read_bytes(), "runtime": (runtime / "pyodide-lock.json").read_bytes()}
    key = f"bytecode {digest_of({**sources, **inputs})}"
    if (kept := disk_cache.fetch(key)) is None:
        compiled = _compile(sources, runtime)
        disk_cache.store(key, pickle.dumps(compiled))
    else:
        compiled = pickle.loads(kept)
    return compiled


def _compile(sources: Mapping[str, bytes], runtime: Path) -> dict[str, bytes]:
    if not (node := shutil.which("node")):
        raise NoBytecodeError("Node.js is not installed")
    with TemporaryDirectory() as scratch:
        for place, content in sources.items():
            path = Path(scratch, place.removeprefix(f"{PYTHON}/"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        done = subprocess.run([node, _SCRIPT, runtime.resolve(), scratch, PYTHON], capture_output=True)
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise NoBytecodeError(f"Node.js could not run the runtime ({last_line})")
        paths = sorted(Path(scratch).rglob("*.pyc"))
        return {
            f"{PYTHON}/{path.relative_to(scratch).with_suffix('.py').as_posix()}": path.read_bytes()
            for path in paths
        }
