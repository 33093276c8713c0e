"""One model's cases, ready to search, and the distances that are ordinary among them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from dbt_confidence.neighbors.cases import Training, gather
from dbt_confidence.neighbors.cosine import Cosine
from dbt_confidence.neighbors.packet import Found
from dbt_confidence.neighbors.scaling import fit_scaling, quantile
from dbt_confidence.neighbors.tree import build_tree

THREADS = pa.cpu_count()  # Follows OMP_NUM_THREADS, which Spark sets to the cores of a task.
MIN_SLICE_ROWS = 256
MAX_SLICE_NEIGHBORS = 2_000_000


class Manhattan:
    """Numbers and categories, in a k-d tree."""

    def __init__(self, training: Training, neighbors: int, standardize: bool) -> None:
        self._training, self._neighbors = training, neighbors
        self._scaling = fit_scaling(training.features, training.numbers, standardize)
        rows = self._scaling.rows(training.features, training.entities)
        self._tree = build_tree(rows, self._scaling, training.outcomes)

    def search(self, columns: list[Any], rows: np.ndarray, entities: np.ndarray) -> Found:
        # Numba takes a while to import, and many runs have nothing to search for.
        from dbt_confidence.neighbors.search import nearest

        queries = self._scaling.rows(gather(columns, rows), entities[rows])
        return nearest(self._tree, queries, self._neighbors, len(self._training.outcome_names))

    def among_themselves(self, cases: np.ndarray) -> Found:
        return self.search([*self._training.features], cases, self._training.entities)


class Index:
    def __init__(self, training: Training, neighbors: int, standardize: bool) -> None:
        self.ids = training.ids
        self.columns = training.columns
        self.outcome_names = training.outcome_names
        space = (
            Cosine(training, neighbors)
            if training.is_embedding
            else Manhattan(training, neighbors, standardize)
        )
        self.search = space.search
        """The neighbours of some `rows` of the queries' encoded `columns` and `entities`."""

        found = in_slices(space.among_themselves, training.reference, neighbors)
        distances = np.concatenate([part.mean_distances for part in found])
        self._reference = np.sort(distances[~np.isnan(distances)])
        self._typical, self._far = (
            quantile(self._reference, share) if len(self._reference) else np.nan
            for share in (0.5, 0.99)
        )

    def compare(self, distances: np.ndarray) -> dict[str, np.ndarray]:
        """Each mean distance, with the reference's median and 99th percentile and a p-value."""
        size = len(self._reference)
        p_values = (1 + size - np.searchsorted(self._reference, distances)) / (1 + size)
        p_values[np.isnan(distances) | (size == 0)] = np.nan
        return {
            "mean_distance": distances,
            "typical_distance": np.full_like(distances, self._typical),
            "far_distance": np.full_like(distances, self._far),
            "distance_p_value": p_values,
        }


def in_slices[T](work: Callable[[np.ndarray], T], rows: np.ndarray, neighbors: int) -> list[T]:
    """Run `work` on slices of `rows`, on every core when there are enough rows."""
    threads = min(THREADS, 1 + len(rows) // MIN_SLICE_ROWS)
    if threads == 1:
        return [work(rows)]
    rounds = 1 + len(rows) * neighbors // (threads * MAX_SLICE_NEIGHBORS)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, np.array_split(rows, threads * rounds)))
