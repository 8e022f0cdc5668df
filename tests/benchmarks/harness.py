"""What the benchmarks share. Each is run as `python tests/benchmarks/NAME.py`, and exits with 1 on a miss.

Speed is stated as the ratio of two things timed in turns, so that a busy or slow machine affects both alike:

    board = Scoreboard()
    board.ratio("ten times the roster", *in_turns(check_large, check_small), at_most=15)
    board.megabytes("orbat check", peak_megabytes([*ORBAT, "check", roster]), at_most=80)
    sys.exit(board.status)
"""

import subprocess
import sys
import time
from pathlib import Path

# Run as a script, a benchmark has only its own folder on the path, and not `support`.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

ORBAT = [sys.executable, "-m", "orbat"]
BARE_PYTHON = [sys.executable, "-c", "pass"]

# A child's peak starts at its parent's size on Linux, so a bare Python stands between us and the command.
_MEASURE_PEAK = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def in_turns(*jobs, rounds=15, calls=1, keep=min):
    """The seconds that one call of each job takes. `keep` is `min` or `statistics.median`."""
    seconds = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, seconds, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                job()
            taken.append((time.perf_counter() - start) / calls)
    return [keep(taken) for taken in seconds]


def run(command, status=0, **options):
    """Runs a command and gives its output. Another exit status is an error, as failing is quick."""
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False, **options)
    if done.returncode != status:
        raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout


def peak_megabytes(command, status=0, **options):
    """The most memory that a command held at once."""
    peak = int(run([sys.executable, "-S", "-c", _MEASURE_PEAK, *command], status, **options))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


class Scoreboard:
    """Prints each figure beside its target. `status` is the benchmark's exit status."""

    def __init__(self):
        self.status = 0

    def ratio(self, label, seconds, baseline, at_most):
        figure = f"{seconds / baseline:.2f} times ({_duration(seconds)} against {_duration(baseline)})"
        self._show(label, figure, f"{at_most} times", seconds / baseline <= at_most)

    def megabytes(self, label, megabytes, at_most):
        self._show(label, f"{megabytes:.0f} MB", f"{at_most} MB", megabytes <= at_most)

    def count(self, label, count, at_most):
        self._show(label, count, at_most, count <= at_most)

    def _show(self, label, figure, target, met):
        print(f"{'ok  ' if met else 'MISS'} {label}: {figure}; at most {target}", flush=True)
        self.status |= not met


def _duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
