"""The compiled search.

Queries are sorted by the leaf they fall in and walk the tree in packets of 64, so one vector step
tests a box against all of them and a leaf is read from memory once per packet. A point must pass
three tests, each slower and rarer than the last: int16 (coarse), float32 (rough) and float64
(exact). The first two only filter, and their limits allow for all that they can be wrong by.
"""

from typing import Any

import numpy as np

from dbt_confidence.neighbors import simd
from dbt_confidence.neighbors.compiling import compiled, inlined
from dbt_confidence.neighbors.packet import Found, Packet, empty_found, empty_packet
from dbt_confidence.neighbors.scaling import LARGEST, Rows
from dbt_confidence.neighbors.shortlist import keep, report
from dbt_confidence.neighbors.tree import LANES, Tree

COARSE_MAX = 2**16 - 1
EPSILON = 2.0**-23  # twice float32's relative rounding error


def nearest(tree: Tree, queries: Rows, k: int, outcomes: int) -> Found:
    """Search for `k` neighbours of each query. `outcomes` is how many the cases have."""
    columns, count = queries.exact.shape
    homes = np.ones(count, np.int64)
    _descend(tree.split_columns, tree.split_values, queries.rough, homes)
    found = empty_found(np.sort(homes << 32 | np.arange(count)) & 0xFFFFFFFF, k)
    _search(tree, queries, homes, empty_packet(columns, k, outcomes), found)
    return found


@compiled
def _descend(split_columns: Any, split_values: Any, rough: Any, nodes: Any) -> None:
    """Move each query from the root to its leaf. Going level by level overlaps the memory reads."""
    while nodes[0] < len(split_columns):
        for query in range(len(nodes)):
            node = nodes[query]
            nodes[query] = 2 * node + (rough[split_columns[node], query] >= split_values[node])


@compiled
def _search(tree: Tree, queries: Rows, homes: Any, packet: Packet, found: Found) -> None:
    for start in range(0, len(homes), LANES):
        size = min(LANES, len(homes) - start)
        for lane in range(size):
            query = found.queries[start + lane]
            packet.homes[lane] = homes[query] - len(tree.split_columns)
            _load(tree, queries, query, packet, lane)
        _walk(tree, packet, size)
        for lane in range(size):
            report(packet.best, lane, tree.outcomes, packet.excesses[lane], found, start + lane)


@inlined
def _load(tree: Tree, queries: Rows, query: int, packet: Packet, lane: int) -> None:
    """Put a query in a lane.

    A number outside the cases' range moves to its edge. That takes the same excess off the distance
    to every case, so a wild value cannot drown the other columns and make all cases tie.
    """
    size, excess = 1e-30, 0.0
    for column in range(len(queries.exact)):
        exact, rough = queries.exact[column, query], queries.rough[column, query]
        if column < len(tree.weights):
            inside = min(max(exact, tree.least[column]), tree.greatest[column])
            excess += abs(exact - inside) * tree.weights[column]
            exact, rough = inside, min(max(rough, tree.lows[1, column]), tree.highs[1, column])
            size += abs(rough)
        packet.exact[lane, column] = exact
        packet.tile[column, lane] = packet.rough[lane, column] = rough
        packet.coarse[lane, column] = queries.coarse[column, query]
    packet.excesses[lane] = min(excess, LARGEST)
    packet.margins[lane] = 2 * EPSILON * size
    packet.entities[lane] = queries.entities[query]
    packet.limits[lane], packet.coarse_limits[lane] = np.inf, COARSE_MAX
    packet.best.counts[lane] = 0


@inlined
def _walk(tree: Tree, packet: Packet, size: int) -> None:
    """Search the tree depth first, the nearer child first, for the first `size` lanes."""
    numbers, first_leaf, stack = len(tree.weights), len(tree.split_columns), packet.stack
    # Its own leaf gives each query a tight limit before the shared walk begins.
    for lane in range(size):
        _offer_leaf(tree, packet, lane, packet.homes[lane])
    stack[0, 0], stack[0, 1] = 1, (2 << size - 1) - 1
    height = 1
    while height:
        height -= 1
        node, lanes = stack[height, 0], stack[height, 1]
        lanes &= simd.near_box(
            packet.tile, packet.limits, tree.lows[node], tree.highs[node], numbers
        )
        if tree.sole_entities[node] >= 0:
            for lane in range(size):
                lanes &= ~((packet.entities[lane] == tree.sole_entities[node]) << lane)
        if node >= first_leaf:
            _visit_leaf(tree, packet, lanes, node - first_leaf)
        elif lanes:
            split = tree.split_values[node]
            nearer = 2 * node + (packet.tile[tree.split_columns[node], simd.first(lanes)] >= split)
            stack[height, 0], stack[height, 1] = nearer ^ 1, lanes
            height += split < np.inf  # or else there is no right child
            stack[height, 0], stack[height, 1] = nearer, lanes
            height += 1


@inlined
def _visit_leaf(tree: Tree, packet: Packet, lanes: int, leaf: int) -> None:
    # Most of the time goes in this first loop, which has no branch to mispredict.
    tile, ties, close = tree.coarse_tiles[leaf], tree.tie_steps[leaf], 0
    numbers, unit = len(tree.weights), int(min(1 / tree.step, COARSE_MAX))
    while lanes:
        lane = simd.first(lanes)
        lanes &= lanes - 1
        query, limit = packet.coarse[lane], packet.coarse_limits[lane]
        near = simd.near_query(tile, ties, query, limit, numbers, unit)
        close |= ((near != 0) & (packet.homes[lane] != leaf)) << lane
    while close:
        _offer_leaf(tree, packet, simd.first(close), leaf)
        close &= close - 1


@inlined
def _offer_leaf(tree: Tree, packet: Packet, lane: int, leaf: int) -> None:
    """Offer a leaf's points to one query, nearest first, until they pass its limit."""
    numbers, columns, k = len(tree.weights), len(packet.tile), packet.best.cases.shape[1]
    # Allows for the rounding of each float32 addition, and for the bits that `smallest` ignores.
    stretch = 1 + (columns + 4 + LANES) * EPSILON
    simd.measure(tree.tiles[leaf], packet.rough[lane], numbers, packet.to_leaf)
    slots = (2 << min(LANES, len(tree.points) - leaf * LANES) - 1) - 1
    while slots:
        slot = simd.smallest(packet.to_leaf, slots)
        if packet.to_leaf[slot] > packet.limits[lane]:
            break
        slots ^= 1 << slot
        point, distance = leaf * LANES + slot, 0.0
        for column in range(columns):
            gap = abs(packet.exact[lane, column] - tree.points[point, column])
            distance += gap * tree.weights[column] if column < numbers else min(gap, 1.0)
        member = tree.starts[point]
        while member < tree.starts[point + 1]:
            if tree.entities[member] == packet.entities[lane]:
                member = tree.next_entities[member]
            elif keep(packet.best, lane, min(distance, LARGEST), tree.cases[member]):
                member += 1
            else:
                break
        if packet.best.counts[lane] == k:
            packet.limits[lane] = (
                packet.best.distances[lane, k - 1] + packet.margins[lane]
            ) * stretch
    # Rounding to whole steps can add one step for each number.
    steps = packet.limits[lane] / tree.step + 1.02 * numbers + 1
    steps += packet.best.cases[lane, k - 1] * tree.steps_per_case
    packet.coarse_limits[lane] = min(steps, COARSE_MAX)
