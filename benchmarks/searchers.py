"""Other libraries' exact Manhattan search, each as an expert would call it."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np

K = 10
THREADS = len(os.sched_getaffinity(0))

Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Queries in; distances and case numbers out, each (queries, K)."""


def scaled(features: np.ndarray, cases: int) -> list[np.ndarray]:
    """Cases and queries as the peers want them."""
    known = features[:, :cases]
    scales = known.clip(*np.percentile(known, [1, 99], axis=1, keepdims=True)).std(axis=1)
    return np.split(np.divide(features.T, scales, dtype=np.float32, order="C"), [cases])


def scikit_learn(algorithm: str, cases: np.ndarray) -> Search:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=K, metric="manhattan", algorithm=algorithm, n_jobs=THREADS)
    index.fit(cases)
    return index.kneighbors


def scipy_tree(cases: np.ndarray) -> Search:
    from scipy.spatial import KDTree

    index = KDTree(cases, leafsize=32, balanced_tree=False)
    return lambda queries: index.query(queries, K, p=1, workers=THREADS)


def nanoflann(cases: np.ndarray) -> Search:
    import pynanoflann

    index = pynanoflann.KDTree(n_neighbors=K, metric="l1", leaf_size=32)
    index.fit(cases)
    return lambda queries: index.kneighbors(queries, n_jobs=THREADS)


def faiss_flat(cases: np.ndarray) -> Search:
    import faiss

    index = faiss.IndexFlat(cases.shape[1], faiss.METRIC_L1)
    index.add(cases)
    return lambda queries: index.search(queries, K)


PEERS: dict[str, Callable[[np.ndarray], Search]] = {
    "scikit-learn tree": partial(scikit_learn, "kd_tree"),
    "scikit-learn brute": partial(scikit_learn, "brute"),
    "SciPy": scipy_tree,
    "nanoflann": nanoflann,
    "FAISS flat": faiss_flat,
}
