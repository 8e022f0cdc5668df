"""Every limit gives an answer or a clear refusal in 1 GB. tests/benchmarks/limits.py times the same cases."""

import json

import pytest

pytest.importorskip("resource", reason="memory cannot be capped on this system")

from support.oversized import CASES, check_capped, write_files

pytestmark = pytest.mark.slow

# Only a guard against a hang.
TIMEOUT = 120


@pytest.mark.parametrize("name", CASES)
def test_an_answer_or_a_refusal(name, tmp_path):
    case = CASES[name]
    write_files(case, tmp_path)
    done = check_capped(tmp_path, timeout=TIMEOUT)
    assert "Traceback" not in done.stdout
    assert case.words in " ".join(done.stdout.split())
    assert done.returncode == case.status


def test_an_explanation_has_a_budget_too(tmp_path):
    write_files(CASES["40 doubling conditions"], tmp_path)
    answer = json.loads(check_capped(tmp_path, "--json", "--explain", timeout=TIMEOUT).stdout)
    assert answer["verdict"] == "legal"
    assert "steps of work" in answer["explanation"]["gap"]
