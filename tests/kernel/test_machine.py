import os
import subprocess
import sys
from pathlib import Path


def test_random_commands_keep_the_books_sound_and_decide_alike_under_two_hash_seeds():
    runs = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.kernel.machine"],
            cwd=Path(__file__).parents[2],
            env={**os.environ, "PYTHONHASHSEED": seed},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for seed in ("1", "2")
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], first + second
    assert first == second
    assert first.split()[1:] == [
        "cancelled",
        "dispatched",
        "netted",
        "reserved",
        "returned",
        "settled",
        "unknown",
    ]
