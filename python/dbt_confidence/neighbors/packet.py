"""The arrays that the compiled search writes to. It allocates nothing itself."""

from typing import NamedTuple

import numpy as np

from dbt_confidence.neighbors.tree import LANES, aligned


class Found(NamedTuple):
    """One entry for each query, in the order searched."""

    queries: np.ndarray  # the query's position in the input
    cases: np.ndarray  # (queries, k), nearest first, then -1
    counts: np.ndarray
    mean_distances: np.ndarray  # NaN with no neighbour
    votes: np.ndarray  # -1 unless one outcome has strictly the most votes
    vote_shares: np.ndarray


class Best(NamedTuple):
    """The nearest cases so far of the queries being searched."""

    counts: np.ndarray
    cases: np.ndarray  # (queries, k), nearest first
    distances: np.ndarray
    tally: np.ndarray  # votes for each outcome


class Packet(NamedTuple):
    """Working memory for the queries being searched, one to a lane."""

    exact: np.ndarray  # (LANES, columns)
    rough: np.ndarray
    coarse: np.ndarray
    tile: np.ndarray  # the rough values again, as (columns, LANES)
    entities: np.ndarray
    homes: np.ndarray  # the leaf that the query falls in
    excesses: np.ndarray  # its distance outside the cases' range
    margins: np.ndarray  # what rounding its values to float32 can add to a distance
    limits: np.ndarray  # the rough distance beyond which no case can be a neighbour
    coarse_limits: np.ndarray
    best: Best
    to_leaf: np.ndarray  # rough distances from one query to one leaf's points
    stack: np.ndarray  # nodes still to visit, each with its mask of lanes


def empty_found(queries: np.ndarray, k: int) -> Found:
    return Found(
        queries=queries,
        cases=np.full((len(queries), k), -1, np.int32),
        counts=np.zeros(len(queries), np.int32),
        mean_distances=np.full(len(queries), np.nan),
        votes=np.full(len(queries), -1, np.int32),
        vote_shares=np.full(len(queries), np.nan),
    )


def empty_best(queries: int, k: int, outcomes: int) -> Best:
    return Best(
        counts=np.zeros(queries, np.int64),
        cases=np.zeros((queries, k), np.int32),
        distances=np.zeros((queries, k)),
        tally=np.zeros(outcomes, np.int32),
    )


def empty_packet(columns: int, k: int, outcomes: int) -> Packet:
    return Packet(
        exact=np.zeros((LANES, columns)),
        rough=np.zeros((LANES, columns), np.float32),
        coarse=np.zeros((LANES, columns), np.int16),
        tile=aligned(columns, LANES),
        entities=np.zeros(LANES, np.int32),
        homes=np.zeros(LANES, np.int64),
        excesses=np.zeros(LANES),
        margins=np.zeros(LANES),
        limits=aligned(LANES),
        coarse_limits=np.zeros(LANES, np.uint16),
        best=empty_best(LANES, k, outcomes),
        to_leaf=aligned(LANES),
        stack=np.zeros((64, 2), np.int64),  # deeper than any tree
    )
