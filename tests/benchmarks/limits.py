"""Times each limit's case under a cap of 1 GB, on an empty cache, against 10 seconds."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness  # noqa: F401

# isort: split
from support.oversized import CASES, check_capped, write_files

SECONDS = 10


def is_answered(case, folder):
    try:
        done = check_capped(folder, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == case.status and case.words in " ".join(done.stdout.split())


def main():
    status = 0
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = os.path.join(folder, "cache")
            write_files(case, Path(folder))
            start = time.perf_counter()
            met = is_answered(case, folder)
            seconds = time.perf_counter() - start
        print(f"{'ok  ' if met else 'MISS'} {name}: {seconds:.1f} s; at most {SECONDS} s", flush=True)
        status |= not met
    return status


if __name__ == "__main__":
    sys.exit(main())
