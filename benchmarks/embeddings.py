"""Time the exact cosine search against FAISS flat, on embeddings of real sentences.

Our set-up is all that `find_neighbors` does before its first query: it reads the cases, finds their
axes and searches for 10,000 of them, as the reference. For the same job FAISS makes that search
too. Our search also has the vote and the Arrow result. Nobody pays for imports or compiling.
"""

import tracemalloc
from pathlib import Path

import faiss
import numpy as np
import pyarrow as pa
from dbt_confidence.neighbors.cases import REFERENCE_CASES
from dbt_confidence.neighbors.finder import Finder

from benchmarks.measure import print_header, print_row, ratio, timed
from benchmarks.neighbors import inputs
from benchmarks.searchers import K
from benchmarks.sentences import DIMENSIONS, as_lists, clinc_texts, definitions, embed

CASES, QUERIES = 100_000, 10_000


def tables(vectors: np.ndarray, cases: int) -> list[pa.Table]:
    queries, known, models = inputs([np.zeros(len(vectors))], cases)
    return [
        queries.drop_columns("f0").append_column("f0", as_lists(vectors[cases:])),
        known.drop_columns("f0").append_column("f0", as_lists(vectors[:cases])),
        models,
    ]


def ready(queries: pa.Table, cases: pa.Table, models: pa.Table) -> Finder:
    finder = Finder(cases, models)
    finder(queries[:1])
    return finder


def flat_index(cases: np.ndarray) -> faiss.IndexFlatIP:
    index = faiss.IndexFlatIP(cases.shape[1])
    index.add(cases)
    return index


def compare(name: str, vectors: np.ndarray) -> None:
    cases = len(vectors) - QUERIES
    queries, *rest = tables(vectors, cases)
    tracemalloc.start()
    setting_up, finder = timed(ready, queries, *rest, patience=1e-9)
    ours, result = timed(finder, queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    building, index = timed(flat_index, vectors[:cases])
    theirs, (similarities, _) = timed(index.search, vectors[cases:], K)
    distances = result.sort_by("input_hash")["mean_distance"]
    np.testing.assert_allclose(distances, 1 - similarities.mean(axis=1), atol=1e-5)
    same_job = building + theirs * (1 + min(cases, REFERENCE_CASES) / QUERIES)
    print_row(
        name,
        f"{cases:,}",
        *(f"{seconds:.1f}" for seconds in (setting_up, ours, theirs)),
        ratio(theirs, ours),
        ratio(same_job, setting_up + ours),
        f"{peak / 1e9:.2f} GB",
    )


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    questions = embed(clinc_texts())
    mixed = np.vstack([questions, embed(definitions(CASES + QUERIES - len(questions)))])
    noise = rng.normal(size=(CASES // 10 + QUERIES, DIMENSIONS)).astype(np.float32)
    ready(*tables(questions[:300], 200))
    print(f"Seconds for {QUERIES:,} queries. FAISS's mean distances agreed with ours.")
    print_header("vectors", "cases", "set-up", "ours", "FAISS", "search", "same job", "our arrays")
    compare("queries and definitions", rng.permutation(mixed))
    compare("queries and definitions", rng.permutation(mixed)[: CASES // 10 + QUERIES])
    compare("queries", rng.permutation(questions))
    compare("synthetic noise", noise / np.linalg.norm(noise, axis=1, keepdims=True))
