"""What every test shares: a private cache, seeded property tests, and ways to run the command."""

import gc
import sys

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from support.commands import run_in_new_process, run_in_process
from support.mock_github import mock_github

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile("quick")

# With Python's default of 700, the garbage collector keeps searching every loaded rulebook.
gc.set_threshold(500_000)


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Tests that are named by path run without workers, unless `-n` gives a number."""
    return 0 if config.args_source == pytest.Config.ArgsSource.ARGS else None


def pytest_itemcollected(item):
    """A property test tries many examples, so it is slow without being marked."""
    if is_hypothesis_test(getattr(item, "obj", None)):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """The modules and the collected tests last to the end, so the garbage collector can pass them by."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_caches(tmp_path_factory, worker_id):
    """The workers of one run share their caches, so what one has compiled is ready for the others."""
    own = tmp_path_factory.getbasetemp()
    run_folder = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(run_folder / "cache"))
        if sys.dont_write_bytecode:
            # Each new process would compile Orbat again. Keep the bytecode, but outside the checkout.
            patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
            patch.setenv("PYTHONPYCACHEPREFIX", str(run_folder / "bytecode"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_games_and_no_github(tmp_path_factory):
    """No test sees the user's games. Nor can one reach GitHub, as the address given for it is not one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORBAT_GAMES", str(tmp_path_factory.mktemp("games")))
        patch.setenv("ORBAT_GITHUB_API", "none")
        yield


@pytest.fixture
def github(tmp_path_factory, monkeypatch):
    """A local server in GitHub's place, and an empty folder of games. No other host can be reached."""
    monkeypatch.setenv("ORBAT_GAMES", str(tmp_path_factory.mktemp("games")))
    with mock_github(monkeypatch) as server:
        yield server


@pytest.fixture
def orbat_command(tmp_path):
    """Runs `orbat ARGUMENTS` in the test's folder, and gives its `returncode`, `stdout` and `stderr`.

    It runs in this process, unless `env` has a `PYTHON...` variable, which Python reads only as it starts.
    """

    def run(*arguments, input=None, cwd=tmp_path, env=None):
        if any(name.startswith("PYTHON") for name in env or ()):
            return run_in_new_process(arguments, cwd, input, env)
        return run_in_process(arguments, cwd, input, env)

    return run


@pytest.fixture
def orbat_process(tmp_path):
    """Like `orbat_command`, but always in a new process, which has imported and remembered nothing."""

    def run(*arguments, input=None, cwd=tmp_path, env=None):
        return run_in_new_process(arguments, cwd, input, env)

    return run
