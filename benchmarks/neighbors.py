"""Time exact Manhattan neighbours against scikit-learn, SciPy, nanoflann and FAISS flat.

All data is synthetic. Our time is all of `find_neighbors`: reading from DuckDB, scaling, building,
the reference distances, the search, the vote and the Arrow result. A peer's time is only building
and searching, on every core, from contiguous float32 that is already scaled. For "same job", the
fastest peer also scales, measures the reference and makes the result, with NumPy and Arrow. Nobody
pays for imports or compiling.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dbt_confidence.engine import DuckDB
from dbt_confidence.neighbors import find_neighbors
from dbt_confidence.neighbors.cases import REFERENCE_CASES

from benchmarks.data import normal
from benchmarks.measure import print_header, print_row, timed
from benchmarks.searchers import PEERS, K, scaled

PROBE_QUERIES = 128
SAMPLE_SECONDS = 0.5
FULL_RUN_SECONDS = 15.0


def inputs(
    features: list[np.ndarray], cases: int, models: int = 1, own_cases: bool = False
) -> list[pa.Table]:
    """Queries, cases and models. The first `cases` rows are cases; integers become categories."""
    rows = np.arange(len(features[0]))
    ids = pa.array(rows).cast(pa.string())
    model_ids = pa.array(rows % models).cast(pa.string())
    columns = {
        f"f{i}": pa.array(values, from_pandas=True).cast(
            "double" if values.dtype == float else "string"
        )
        for i, values in enumerate(features)
    }
    outcomes = pa.array(rows % 3 == 0).cast(pa.string())
    queries = {"model_id": model_ids, "prediction_id": ids, "input_hash": rows}
    known = {
        "model_id": model_ids if own_cases else pa.nulls(len(rows), pa.string()),
        "case_id": ids,
        "outcome": outcomes,
        "noul_outcome": outcomes,
    }
    settings = {"neighbors": K, "distance_scale": "standard", "is_noul": True}
    return [
        pa.table(queries | {"entity_id": ids} | columns)[cases:],
        pa.table(known | {"entity_id": ids} | columns)[:cases],
        pa.Table.from_pylist(
            [{"model_id": str(i), "distance_columns": [*columns]} | settings for i in range(models)]
        ),
    ]


def time_ours(tables: list[pa.Table]) -> tuple[float, np.ndarray]:
    """Seconds, and each query's mean distance."""
    with duckdb.connect() as session:
        seconds, result = timed(
            lambda: find_neighbors(DuckDB(), *map(session.from_arrow, tables)).read_all()
        )
    return seconds, np.asarray(result["mean_distance"].take(pc.sort_indices(result["input_hash"])))


def finish(distances: np.ndarray, found: np.ndarray, cases: pa.Table) -> pa.Table:
    """What a script does after its search. The queries stand in for the reference cases."""
    means = distances.mean(axis=1)
    reference = np.sort(means[:REFERENCE_CASES])
    ids = cases["case_id"].combine_chunks().take(found.ravel())
    return pa.table(
        {
            "neighbor_ids": pa.FixedSizeListArray.from_arrays(ids, K),
            "mean_distance": means,
            "distance_p_value": 1 - np.searchsorted(reference, means) / (1 + len(reference)),
            "vote_share": np.asarray(pc.equal(cases["outcome"], "true"))[found].mean(axis=1),
        }
    )


class PeerTime(NamedTuple):
    seconds: float  # to build and to search for every query
    same_job_seconds: float
    sample: int  # how many queries were timed


def time_peers(features: np.ndarray, cases: pa.Table, expected: np.ndarray) -> list[PeerTime]:
    scaling, (known, queries) = timed(scaled, features, len(cases))
    built = {name: timed(build, known) for name, build in PEERS.items()}

    def measure(name: str, count: int) -> PeerTime:
        building, search = built[name]
        searching, (distances, found) = timed(search, queries[:count])
        finishing, result = timed(finish, distances, found, cases)
        np.testing.assert_allclose(result["mean_distance"], expected[:count], 1e-4, err_msg=name)
        scale = len(queries) / len(found)
        reference = searching * min(len(known), REFERENCE_CASES) / len(found)
        seconds = building + searching * scale
        return PeerTime(seconds, seconds + scaling + reference + finishing * scale, len(found))

    times = {}
    for name, (_, search) in built.items():
        start = perf_counter()
        search(queries[:PROBE_QUERIES])
        probes = max(1, SAMPLE_SECONDS / (perf_counter() - start))
        times[name] = measure(name, int(PROBE_QUERIES * probes))
    fastest = min(times, key=times.__getitem__)
    if times[fastest].seconds < FULL_RUN_SECONDS and times[fastest].sample < len(queries):
        times[fastest] = measure(fastest, len(queries))
    return list(times.values())


def compare_with_peers(queries: int, cases: int) -> None:
    print(f"Seconds against {cases:,} cases. A count in brackets means the search was timed on")
    print("that many queries and scaled up. Every peer's mean distances agreed with ours.")
    print_header("features", "queries", "ours", *PEERS, "fastest / ours", "same job / ours")
    shapes = [(columns, False, queries) for columns in (3, 8, 16, 32, 100)]
    for columns, correlated, count in [*shapes, (3, False, 10 * queries), (10, True, 10 * queries)]:
        features = normal(columns, cases + count, correlated)
        tables = inputs([*features], cases)
        ours, distances = time_ours(tables)
        peers = time_peers(features, tables[1], distances)
        print_row(
            f"{columns} {'correlated' if correlated else 'independent'}",
            f"{count:,}",
            f"{ours:.2f}",
            *(f"{time:.2f}" + (f" ({used:,})" if used < count else "") for time, _, used in peers),
            f"{min(peers).seconds / ours:.1f}x",
            f"{min(peers).same_job_seconds / ours:.1f}x",
        )
    print()


def awkward_inputs(queries: int, cases: int) -> dict[str, Callable[[], list[pa.Table]]]:
    rows = cases + queries
    rng = np.random.default_rng(1)
    plain = normal(8, rows)
    levels = rng.integers(0, 1000, (8, rows))
    is_case = np.arange(rows) < cases
    features = {
        "plain": [*plain],
        "one is a category of 1,000 levels": [*plain[1:], levels[0]],
        "three are categories of 1,000 levels": [*plain[3:], *levels[:3]],
        "all are categories of 1,000 levels": [*levels],
        "all are categories of 5 levels": [*levels % 5],
        "30% of values missing": [*np.where(levels < 300, np.nan, plain)],
        "100 distinct rows": [*plain[:, levels[0] % 100]],
        "yes/no numbers": [*(plain > 1).astype(float)],
        "heavy tails": [*np.exp(2 * plain)],
        "queries in wrong units": [np.where(is_case, plain[0], plain[0] * 1e6), *plain[1:]],
    }
    return {name: partial(inputs, columns, cases) for name, columns in features.items()} | {
        "500 models, shared cases": partial(inputs, [*plain], cases, 500),
        "500 models, own cases": partial(inputs, [*plain], cases, 500, own_cases=True),
    }


def look_for_cliffs(queries: int, cases: int) -> None:
    print(f"Our seconds for {queries:,} queries with 8 features.")
    print_header("input", "cases", "seconds", "against plain")
    for size in (cases, 10 * cases):
        plain = 0.0
        for name, make in awkward_inputs(queries, size).items():
            seconds, _ = time_ours(make())
            plain = plain or seconds
            print_row(name, f"{size:,}", f"{seconds:.2f}", f"{seconds / plain:.1f}x")


def main(folder: Path) -> None:
    time_ours(inputs([*normal(2, 200)], 100))
    compare_with_peers(queries=100_000, cases=100_000)
    look_for_cliffs(queries=100_000, cases=100_000)
