"""How long `orbat fix` and `orbat fill` take beside the import of their solver, and how they stop."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from harness import ORBAT, Scoreboard, in_turns, peak_megabytes, run

RULEBOOKS = Path(__file__).resolve().parents[2] / "rulebooks"
LEGAL = (RULEBOOKS / "nippon/rosters/spring-muster.roster").read_text("utf-8")
HEADER = "Rulebook: nippon\nPoints: 2000\n"
# Each breaks that 2,000-point roster in its own way.
FAULTS = [
    ("20 Samurai", "40 Samurai"),
    ("10 Ashigaru Handgunners", "3 Ashigaru Handgunners"),
    ("Daimyo: Warhorse, ", "Daimyo: "),
    ("Daimyo:", "Samurai Hero:"),
    ("Temple Dog", "Red Ronin"),
    ("Dispel Scroll", "Dawn Blade"),
    ("Stone Thrower", "4 Stone Thrower"),
]
# An army is found at once, but proving it best outlasts any patience.
ENDLESS = [*ORBAT, "fill", "-", "-r", RULEBOOKS / "cookbook/rising-surcharge.orbat"]


def jobs(folder):
    fixes, fills = [], []
    for place, (right, wrong) in enumerate(FAULTS):
        (broken := folder / f"broken{place}.roster").write_text(LEGAL.replace(right, wrong), "utf-8")
        run([*ORBAT, "check", broken], status=1)
        fixes.append([*ORBAT, "fix", broken])
        begun = "Daimyo: Warhorse\n20 Samurai: Spear\nCannon\n" * (place % 2)
        (started := folder / f"started{place}.roster").write_text(HEADER + begun, "utf-8")
        fills.append([*ORBAT, "fill", started, "--seed", place])
    return fixes, fills


def seconds_to_stop(flags, interrupt_after=None):
    """From the start, or from Ctrl-C. It must still give an army."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*map(str, ENDLESS), *flags], **pipes) as process:
        start = time.perf_counter()
        process.stdin.write(b"Points: 19999\n")
        process.stdin.close()
        if interrupt_after:
            time.sleep(interrupt_after)
            process.send_signal(signal.SIGINT)
            start = time.perf_counter()
        army, told = process.stdout.read(), process.stderr.read().decode()
    if process.returncode or army.count(b"\n") < 3 or "within the bounds" in told or "not proved" not in told:
        raise RuntimeError(f"The search was not cut short with an army: {told}")
    return time.perf_counter() - start


def main(folder):
    board = Scoreboard()
    fixes, fills = jobs(folder)
    each_fix, each_fill = cycle(fixes), cycle(fills)
    fix, fill, baseline = in_turns(
        lambda: run(next(each_fix)),
        lambda: run(next(each_fill)),
        lambda: run([sys.executable, "-c", "from ortools.sat.python import cp_model"]),
        rounds=len(FAULTS),
        keep=median,
    )
    board.ratio("orbat fix, against importing CP-SAT", fix, baseline, at_most=4)
    board.ratio("orbat fill, against importing CP-SAT", fill, baseline, at_most=4)
    board.megabytes("orbat fix", max(map(peak_megabytes, fixes[:4])), at_most=500)
    board.megabytes("orbat fill", max(map(peak_megabytes, fills[:2])), at_most=500)
    patience = round(4 * baseline, 1)
    # The clock starts once the solver and the book are loaded, so that much is always on top.
    beyond = min(seconds_to_stop(["--seconds", str(patience)]) for _ in range(3)) - patience
    board.ratio("the time beyond --seconds, against that import", beyond, baseline, at_most=3)
    board.ratio(
        "stopping at Ctrl-C, against that import",
        seconds_to_stop(["--seconds", "60"], patience),
        baseline,
        at_most=1,
    )
    return board.status


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        sys.exit(main(Path(scratch)))
