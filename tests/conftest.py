"""What every test shares: a cache of its own, seeded property tests, and a way to call the command."""

import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def orbat_command(tmp_path):
    """Runs `orbat ARGUMENTS` in the test's own folder, and gives the finished process."""

    def run(*arguments, input=None, cwd=tmp_path, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "orbat", *map(str, arguments)],
            cwd=cwd,
            input=input,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
