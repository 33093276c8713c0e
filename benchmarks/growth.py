"""Ten times the rows, and ten times the size of awkward inputs, under a cap on memory."""

import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from harness import Project

from benchmarks.commands import COMMAND
from benchmarks.data import START, churn, churn_settings
from benchmarks.measure import Cost, dbt_run, print_header, print_row, process, ratio, timed

Inputs = dict[str, pa.Table]
MILLION = 1_000_000
CAP_GB = 4


def choices(rows: int, options: int) -> Inputs:
    rng = np.random.default_rng(0)
    ps = rng.dirichlet([0.4 / options] * options, rows)
    outcome = (ps.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
    columns = {
        "prediction_id": np.arange(rows),
        "probabilities": pa.ListArray.from_arrays(np.arange(rows + 1) * options, ps.ravel()),
        "outcome": pa.array(outcome, mask=rng.random(rows) > 0.3),
    }
    return {"predictions": pa.table(columns)}


def scorings(days: int, entities: int = 300) -> Inputs:
    """Each entity is scored every day, by the model and by another method."""
    rng = np.random.default_rng(0)
    ids = np.arange(days * entities)
    when = {"entity_id": ids % entities, "predicted_at": START + (ids // entities).astype("m8[D]")}
    predictions = {"prediction_id": ids, "probability": rng.random(ids.size)}
    opinions = {"predicted_outcome": rng.random(ids.size) < 0.5, "confidence": rng.random(ids.size)}
    return {
        "predictions": pa.table(when | predictions),
        "second_opinions": pa.table(when | opinions),
    }


def one_entity(rows: int) -> Inputs:
    return {
        name: table.append_column("entity_id", pa.repeat("one", rows))
        for name, table in churn(rows, 5, rows).items()
    }


# Each job's features and inputs, and the job that it is compared with.
JOBS: dict[str, tuple[int, Callable[[], Inputs], str | None]] = {
    "1M": (0, partial(churn, MILLION), None),
    "10M": (0, partial(churn, 10 * MILLION), "1M"),
    "1M in 500 models": (0, partial(churn, MILLION, models=500), "1M"),
    "1M with 10 features": (10, partial(churn, MILLION, 10, 100_000), None),
    "10M with 10 features": (10, partial(churn, 10 * MILLION, 10, 100_000), "1M with 10 features"),
    "2M with 10 options": (0, partial(choices, 2 * MILLION, 10), None),
    "20,000 with 1,000 options": (0, partial(choices, 20_000, 1000), "2M with 10 options"),
}


def run(folder: Path, settings: dict[str, object], inputs: Inputs) -> Cost:
    project = Project(folder / "job", settings, **inputs)
    project.duckdb["memory_limit"] = f"{CAP_GB}GB"
    cost = dbt_run(project)
    shutil.rmtree(project.folder)
    return cost


def wide_command(folder: Path, features: int) -> list[str]:
    """The command line on 100 rows. It has no `memory_limit`, so its processes are capped."""
    file = folder / f"{features}.csv"
    duckdb.from_arrow(churn(100, features)["predictions"]).to_csv(str(file))
    command = ["prlimit", f"--data={CAP_GB * 10**9}", str(COMMAND), "run", str(file)]
    names = [f"f{n}" for n in range(features)]
    return [*command, "--out", str(folder / str(features)), "--features", *names]


def awkward_inputs(folder: Path) -> None:
    cases: dict[str, tuple[int, Callable[[int], Cost]]] = {
        "second opinions on 300 entities, {:,} days": (365, lambda n: run(folder, {}, scorings(n))),
        "`aps` on 200 rows, {:,} options": (
            1000,
            lambda n: run(folder, {"conformal": "aps"}, choices(200, n)),
        ),
        "one entity in {:,} training cases": (
            10_000,
            lambda n: run(folder, churn_settings(5), one_entity(n)),
        ),
        "the command line on 100 rows, {} features": (
            50,
            lambda n: process(*wide_command(folder, n)),
        ),
    }
    print_header("input", "whole run", "ten times the size", "time")
    for name, (size, measure) in cases.items():
        small, large = measure(size), measure(10 * size)
        print_row(name.format(size), small, large, ratio(large.seconds, small.seconds))

    too_wide = wide_command(folder, 3000)
    seconds, refusal = timed(partial(subprocess.run, too_wide, capture_output=True, text=True))
    print(f"\n3,000 features, after {seconds:.1f} s: {refusal.stderr.strip()}")


def main(folder: Path) -> None:
    awkward_inputs(folder)
    print_header("predictions", "dbt run", "against", "time")
    seconds = {}
    for name, (features, inputs, base) in JOBS.items():
        cost = run(folder, churn_settings(features), inputs())
        seconds[name] = cost.seconds
        print_row(name, cost, base or "", ratio(cost.seconds, seconds[base]) if base else "")
