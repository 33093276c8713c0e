"""Clocks, and Markdown tables for what they show."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from harness import DBT, ROOT, Project

# A child's peak memory starts from its parent's, so a small process stands between.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


def process(*command: object, cwd: Path = ROOT) -> Cost:
    """The wall time and peak memory of a whole process, start-up included."""
    start = perf_counter()
    watched = [sys.executable, "-c", WATCHER, *map(str, command)]
    kibibytes = subprocess.check_output(watched, cwd=cwd)
    return Cost(perf_counter() - start, int(kibibytes) * 1024 / 1e9)


def dbt_run(project: Project, *arguments: str) -> Cost:
    """With the project already parsed, as on every night but the first."""
    project.dbt("parse")
    return process(*DBT, "run", *arguments, cwd=project.folder)


def model_seconds(project: Project) -> dict[str, float]:
    """What each model of the last run took."""
    results = json.loads((project.folder / "target" / "run_results.json").read_text())["results"]
    return {row["unique_id"].split(".")[-1]: row["execution_time"] for row in results}


def timed(work: Callable[..., Any], *arguments: Any, patience: float = 1) -> tuple[float, Any]:
    """The best of three runs, or of as many as start within `patience` seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < patience:
        start = perf_counter()
        result = work(*arguments)
        times.append(perf_counter() - start)
    return min(times), result


def print_header(*cells: object) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ratio(numerator: float, denominator: float) -> str:
    return f"{numerator / denominator:.1f}x"
