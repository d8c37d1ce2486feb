"""What a benchmark reports, and how it times things."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

REMITGATE = (sys.executable, "-m", "remitgate")


class Figure(NamedTuple):
    name: str
    value: float | None  # None if it could not be measured here
    at_most: float | None = None
    at_least: float | None = None
    peer: str = ""

    @property
    def met(self) -> bool:
        return self.value is None or (
            (self.at_most is None or self.value <= self.at_most)
            and (self.at_least is None or self.value >= self.at_least)
        )

    def __str__(self) -> str:
        if self.value is None:
            return f"{'skip':7}{self.name:98}{self.peer}"
        limits = (("at most", self.at_most), ("at least", self.at_least))
        target = " and ".join(f"{words} {limit:,g}" for words, limit in limits if limit is not None)
        verdict = "" if not target else "ok" if self.met else "MISSED"
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"{verdict:7}{self.name:68}{value:>10}  {target:18}{self.peer}".rstrip()


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float  # of the largest process
    processor_seconds: float


def microseconds(
    calls: Mapping[str, Callable[[], object]], rounds: int = 15, each: int = 300
) -> dict[str, float]:
    """The median round of each. Rounds alternate, so a busy moment slows all alike."""
    timings: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            started = time.perf_counter()
            for _ in range(each):
                call()
            timings[name].append((time.perf_counter() - started) / each * 1e6)
    return {name: sorted(times)[rounds // 2] for name, times in timings.items()}


def environment_in(folder: Path) -> dict[str, str]:
    return os.environ | {"REMITGATE_HOME": str(folder / "home"), "REMITGATE_STATE": str(folder / "state")}


def usage_of(
    words: Sequence[str | Path], folder: Path, source: Path | None = None, most_seconds: int = 86_400
) -> Usage:
    """Of one `remitgate` command, run from other `source` if that is given, or stopped after so much work.

    A small go-between starts it: a child inherits its parent's peak.
    """
    go_between = (
        "import resource, signal, subprocess, sys, time; started = time.perf_counter();"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        f"resource.setrlimit(resource.RLIMIT_CPU, ({most_seconds}, resource.RLIM_INFINITY));"
        "assert subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL) in (0, -signal.SIGXCPU);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime)"
    )
    command = [sys.executable, "-c", go_between, *REMITGATE, *words]
    environment = environment_in(folder) | ({"PYTHONPATH": str(source)} if source else {})
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    seconds, peak, processor_seconds = map(float, printed.split())
    return Usage(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), processor_seconds)
