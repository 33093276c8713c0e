"""Exact nearest training cases, under Manhattan or cosine distance.

The Manhattan distance from a query q to a case x is the float64 sum, in column order, of

    |q - x| * (1 / scale)   for each number, and then
    1                       for each category that differs.

Subtracting before scaling makes equal gaps give equal terms. Cases are ranked by that sum rounded
to 36 bits (about 11 digits), so sums that differ only by rounding error tie, and the lower
`case_id` wins. For the ranking, a q outside the cases' range counts from the range's edge: the rest
is the same for every case, and is added to the mean. Numbers and sums are capped at 1e300.

With an embedding, the distance is 1 - q.x / (|q| |x|) in float64, rounded to a multiple of 2^-36,
and no other feature counts.

    finder     which index serves which model; Arrow in and out
    cases      the training cases as arrays, in tie-breaking order
    index      one set of cases, ready to search, and its reference distances

    scaling    Manhattan: medians and scales; rows in float64, float32 and int16
    tree       the k-d tree's arrays
    search     the compiled traversal

    vectors    cosine: lists as a matrix
    cosine     bounds on every similarity, from matrix products
    refine     the compiled check of the pairs that the bounds leave

    packet     both: working memory and results
    shortlist  the nearest so far, and their vote
    simd       vector instructions
    compiling  Numba's options and cache
"""

from dbt_confidence.engine import Engine, Frame
from dbt_confidence.neighbors.finder import SCHEMA, Finder


def find_neighbors(engine: Engine, queries: Frame, cases: Frame, models: Frame) -> Frame:
    """One row for each query, in any order.

    queries: model_id, prediction_id, entity_id, input_hash and the features.
    cases: model_id (null serves every model), case_id, entity_id, outcome, noul_outcome and the
        features. A float64 is a number, a string a category, a list an embedding; null is missing.
    models: model_id, neighbors, distance_scale, is_noul, distance_columns.
    """
    searched = cases.select(*(name for name in cases.columns if not name.startswith("context_")))
    finder = Finder(engine.collect(searched), engine.collect(models))
    return engine.map_batches(queries, finder, SCHEMA)
