"""The search by embedding against scikit-learn and SciPy, through real DuckDB and without dbt."""

import pickle

import numpy as np
import pyarrow as pa
import pytest
from dbt_confidence.neighbors.cosine import _leading_axes
from dbt_confidence.neighbors.finder import Finder
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from test_neighbor_search import make_cases, make_queries, model, run


def embedded(make, vectors, **overrides):
    """`f0` is the embedding, and `f1` a number that must not count."""
    noise = np.random.default_rng(0).normal(size=len(vectors))
    table = make(noise, noise, **overrides)
    column = pa.array(list(vectors), pa.list_(pa.float32()))
    return table.set_column(table.column_names.index("f0"), "f0", column)


def topical(rng, rows, dimensions):
    """Like real embeddings: in clusters, and mostly along a few directions."""
    spread = 1 / np.arange(1, dimensions + 1) ** 0.7
    centres = rng.normal(size=(40, dimensions))[rng.integers(0, 40, rows)]
    vectors = (centres + rng.normal(0, 0.7, (rows, dimensions))) * spread
    return vectors @ np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0]


KINDS = {
    "topical": topical,
    "even": lambda rng, *shape: rng.normal(size=shape),
    "any_length": lambda rng, n, d: topical(rng, n, d) * 10.0 ** rng.integers(-35, 35, (n, 1)),
    "repeated": lambda rng, n, d: topical(rng, 30, d)[rng.integers(0, 30, n)],
    "finer_than_float32": lambda rng, n, d: 1 + 1e-3 * topical(rng, n, d),
    "signs": lambda rng, *shape: rng.choice([-1.0, 1.0], shape),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("count", "dimensions", "k"), [(2100, 64, 10), (70, 3, 100), (300, 97, 1)])
def test_the_search_equals_brute_force(kind, count, dimensions, k):
    rng = np.random.default_rng(count)
    vectors = KINDS[kind](rng, count + 300, dimensions).astype(np.float32)
    entities = rng.integers(0, count // 2, len(vectors))
    rows = run(
        embedded(make_queries, vectors[count:], entity_id=entities[count:]),
        embedded(make_cases, vectors[:count], case_id=range(count), entity_id=entities[:count]),
        model(2, neighbors=k),
    )
    distances = np.rint(cdist(vectors, vectors[:count], "cosine") * 2**36) / 2**36
    distances[entities[:, None] == entities[:count]] = np.nan
    nearest = distances.argsort(axis=1, kind="stable")[:, :k]
    kept = np.take_along_axis(distances, nearest, axis=1)
    means = np.nanmean(kept, axis=1)
    for row, ids, near, mean in zip(
        rows, nearest[count:], kept[count:], means[count:], strict=True
    ):
        assert row["neighbor_ids"] == ids[~np.isnan(near)].astype(str).tolist()
        assert row["mean_distance"] == pytest.approx(mean, abs=1e-10)
    assert rows[0]["far_distance"] == pytest.approx(np.percentile(means[:count], 99), abs=1e-10)


def test_heads_are_used_only_where_they_save_work():
    rng = np.random.default_rng(0)
    assert _leading_axes(topical(rng, 2100, 64).astype(np.float32), 10).shape[1] < 32
    assert _leading_axes(rng.normal(size=(2100, 256)).astype(np.float32), 10) is None


def test_long_vectors_give_scikit_learns_neighbours_after_pickling():
    vectors = np.random.default_rng(1).normal(size=(140, 8192)).astype(np.float32)
    cases = embedded(make_cases, vectors[:100], case_id=range(100), entity_id=range(100))
    kernel = Finder(cases, pa.Table.from_pylist([model(1)]))
    queries = embedded(make_queries, vectors[100:])
    kernel(queries[:1])
    rows = pickle.loads(pickle.dumps(kernel))(pa.concat_tables([queries[:7], queries[7:]]))
    theirs = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors[:100].astype(float))
    assert (
        rows["neighbor_ids"].to_pylist() == theirs.kneighbors(vectors[100:])[1].astype(str).tolist()
    )


def test_a_vector_without_a_direction_is_no_neighbour_and_has_none():
    bad = [None, [], [1], [0, 0], [1, np.nan], [1, None], [np.inf, 1], [1, 2, 3]]
    cases = embedded(make_cases, [*bad, [0, 2], [-3, 0]], case_id=range(10), entity_id=range(10))
    *unusable, row = run(embedded(make_queries, [*bad, [1, 0]]), cases, model(1))
    assert (row["neighbor_ids"], row["mean_distance"]) == (["8", "9"], 1.5)
    assert all((row["neighbor_ids"], row["mean_distance"]) == ([], None) for row in unusable)
    [row] = run(embedded(make_queries, [[1, 0]]), cases[:2], model(1))
    assert row["neighbor_ids"] == []


def test_each_model_may_have_an_encoder_of_its_own():
    cases = embedded(make_cases, [[1, 0], [0, 0, 1]], model_id="ab", case_id="xy", entity_id="xy")
    queries = embedded(make_queries, [[1, 1], [1, 1, 1]], model_id="ab")
    rows = run(queries, cases, model(1, model_id="a"), model(1, model_id="b"))
    assert [row["neighbor_ids"] for row in rows] == [["x"], ["y"]]
