"""A k-d tree with bounding boxes, built a level at a time with NumPy."""

import math
from typing import NamedTuple

import numpy as np

from dbt_confidence.neighbors.scaling import Rows, Scaling, blocks

LANES = 64
"""Points in a leaf, and queries in a packet: one bit each in a 64-bit mask."""

SPREAD_SAMPLE = 64


class Tree(NamedTuple):
    """Node 1 is the root and node n has children 2n and 2n + 1. Leaves fill from the left.

    Identical cases share one point.
    """

    split_columns: np.ndarray  # (inner nodes,); its length is the first leaf's node number
    split_values: np.ndarray  # (inner nodes,) where the right child starts; inf if there is none
    lows: np.ndarray  # (nodes, columns) float32
    highs: np.ndarray
    tiles: np.ndarray  # (leaves, columns, LANES) rough values
    coarse_tiles: np.ndarray
    step: float  # the distance that 1 stands for in coarse values
    tie_steps: np.ndarray  # (leaves, LANES) each point's first case times `steps_per_case`
    steps_per_case: float
    points: np.ndarray  # (points, columns) float64 values, in leaf order
    weights: np.ndarray  # (numbers,)
    least: np.ndarray  # (columns,) the root's box in float64 values
    greatest: np.ndarray
    starts: np.ndarray  # point p stands for cases[starts[p] : starts[p + 1]], ascending
    cases: np.ndarray
    entities: np.ndarray  # of `cases`, in the same order
    next_entities: np.ndarray  # where in `cases` the next different entity is
    sole_entities: np.ndarray  # (nodes,) the entity of all its cases, or -1. Its queries skip it
    outcomes: np.ndarray  # by case number


def aligned(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Zeros that start on a cache line. A vector that straddles two loads at half the speed."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def build_tree(rows: Rows, scaling: Scaling, outcomes: np.ndarray) -> Tree:
    exact, weights = rows.exact, scaling.weights
    cases, starts = _group_identical(exact)
    order, split_columns, split_values = _split(rows.rough, cases[starts[:-1]], len(weights))

    run_of_case = np.empty_like(cases)
    run_of_case[cases[starts[:-1]]] = np.arange(len(order))
    runs = run_of_case[order]
    sizes = np.diff(starts)[runs]
    new_starts = np.append(0, sizes.cumsum())
    cases = cases[np.repeat(starts[runs] - new_starts[:-1], sizes) + np.arange(len(cases))]

    tiles = _tiles(rows.rough, order)
    # With only categories, distances are whole numbers and thousands of cases can tie. Adding up to
    # half a unit by case number lets the coarse filter drop those that would lose the tie.
    steps_per_case = 0.0 if len(weights) else 0.5 / scaling.step / len(cases)
    tie_steps = (np.arange(len(cases)) * steps_per_case).astype(np.int16)
    entities = rows.entities[cases]
    changes = np.append(np.flatnonzero(np.diff(entities)) + 1, len(cases))
    return Tree(
        split_columns=split_columns,
        split_values=split_values,
        lows=_corners(np.minimum, np.inf, tiles, len(split_columns)),
        highs=_corners(np.maximum, -np.inf, tiles, len(split_columns)),
        tiles=tiles,
        coarse_tiles=_tiles(rows.coarse, order),
        step=scaling.step,
        tie_steps=_tiles(tie_steps[None], order).reshape(-1, LANES),
        steps_per_case=steps_per_case,
        points=np.ascontiguousarray(exact.T[order]),
        weights=weights,
        least=exact.min(axis=1),
        greatest=exact.max(axis=1),
        starts=new_starts.astype(np.int32),
        cases=cases.astype(np.int32),
        entities=entities,
        next_entities=changes.repeat(np.diff(changes, prepend=0)).astype(np.int32),
        sole_entities=_sole_entities(entities, new_starts[:-1:LANES], len(split_columns)),
        outcomes=outcomes,
    )


def _group_identical(exact: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Case numbers with identical cases together, and where each run starts (and the last ends).

    A hash collision can split a run in two, which is harmless.
    """
    count = exact.shape[1]
    hashes = np.zeros(count, np.uint64)
    for bits in exact.view(np.uint64):
        hashes ^= bits
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    keys = np.sort(hashes >> 32 << 32 | np.arange(count, dtype=np.uint64))
    cases = (keys & 0xFFFFFFFF).astype(np.int64)
    repeats = np.flatnonzero(np.diff(keys >> 32) == 0) + 1
    later, earlier = cases[repeats], cases[repeats - 1]
    is_start = np.ones(count + 1, bool)
    is_start[repeats] = np.any([values[later] != values[earlier] for values in exact], axis=0)
    return cases, np.flatnonzero(is_start)


def _split(
    rough: np.ndarray, order: np.ndarray, numbers: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points in leaf order, and each inner node's column and value."""
    count = len(order)
    first_leaf = 1 << ((count - 1) // LANES).bit_length()
    columns = np.zeros(first_leaf, np.int32)
    values = np.full(first_leaf, np.inf, np.float32)
    levels = np.ptp(rough[numbers:], axis=1) + 1

    def halve(first_node: int, points: np.ndarray, left: int) -> None:
        """Reorder each row of `points` so that its `left` lowest come first."""
        nodes = slice(first_node, first_node + len(points))
        sample = points[:, :: max(1, points.shape[1] // SPREAD_SAMPLE)]
        columns[nodes] = _spreads(rough, sample, levels).argmax(axis=0)
        keys = rough.take(points + columns[nodes, None].astype(np.int64) * rough.shape[1])
        ranked = np.argpartition(keys, left, axis=1)
        ranked += np.arange(0, points.size, points.shape[1])[:, None]
        values[nodes] = keys.take(ranked[:, left])
        points[:] = points.take(ranked)

    for depth in range(first_leaf.bit_length() - 1):
        size = first_leaf * LANES >> depth
        full, rest = divmod(count, size)
        if full:
            halve(1 << depth, order[: full * size].reshape(full, size), size // 2)
        if rest > size // 2:
            halve((1 << depth) + full, order[None, full * size :], size // 2)
    return order, columns, values


def _spreads(rough: np.ndarray, sample: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """What a split on each column is worth to each node, from a (nodes, points) sample."""
    spreads = np.empty((len(rough), len(sample)))
    for block in blocks(len(rough), sample.size):
        values = rough[block].take(sample, axis=1)
        values -= values.mean(axis=2, keepdims=True)
        spreads[block] = np.abs(values, out=values).mean(axis=2)
    # A category adds at most 1, and each further split on it spares fewer queries.
    spreads[len(rough) - len(levels) :] *= 2 / levels[:, None]
    return spreads


def _tiles(values: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Store each leaf column by column. The last leaf is filled up with its last point."""
    padded = np.pad(cases, (0, -len(cases) % LANES), mode="edge").reshape(-1, LANES)
    tiles = aligned(len(padded), len(values), LANES, dtype=values.dtype.type)
    for block in blocks(len(values), len(cases)):
        tiles[:, block] = values[block].take(padded, axis=1).transpose(1, 0, 2)
    return tiles


def _sole_entities(entities: np.ndarray, leaf_starts: np.ndarray, first_leaf: int) -> np.ndarray:
    lowest, highest = (
        _corners(extreme, empty, extreme.reduceat(entities, leaf_starts)[:, None, None], first_leaf)
        for extreme, empty in [(np.minimum, np.iinfo(np.int32).max), (np.maximum, -1)]
    )
    return np.where(lowest == highest, lowest, -1).ravel()


def _corners(extreme: np.ufunc, empty: float, tiles: np.ndarray, first_leaf: int) -> np.ndarray:
    corners = np.full((2 * first_leaf, tiles.shape[1]), empty, tiles.dtype)
    corners[first_leaf : first_leaf + len(tiles)] = extreme.reduce(tiles, axis=2)
    level = first_leaf
    while level > 1:
        children = corners[level : 2 * level]
        corners[level // 2 : level] = extreme(children[::2], children[1::2])
        level //= 2
    return corners
