"""Compiled steps that both searches share: keep the nearest cases so far, and report them."""

from typing import Any

import numpy as np

from dbt_confidence.neighbors.compiling import inlined
from dbt_confidence.neighbors.packet import Best, Found

DROPPED_BITS = 17  # of a float64's 53, when distances are compared


@inlined
def keep(best: Best, lane: int, distance: float, case: int) -> bool:
    """Insert a case among a query's neighbours, if it is near enough."""
    cases, distances, k = best.cases[lane], best.distances[lane], best.cases.shape[1]
    rounded, place = _rounded(distance), best.counts[lane]
    while place:
        other = _rounded(distances[place - 1])
        if other < rounded or (other == rounded and cases[place - 1] < case):
            break
        if place < k:
            cases[place], distances[place] = cases[place - 1], distances[place - 1]
        place -= 1
    if place == k:
        return False
    cases[place], distances[place] = case, distance
    best.counts[lane] = min(best.counts[lane] + 1, k)
    return True


@inlined
def report(best: Best, lane: int, outcomes: Any, excess: float, found: Found, row: int) -> None:
    """Write a query's neighbours, their vote, and their mean distance plus `excess`."""
    count, total, winner, most = best.counts[lane], 0.0, -1, 0
    for place in range(count):
        found.cases[row, place] = case = best.cases[lane, place]
        total += best.distances[lane, place]
        outcome = outcomes[case]
        best.tally[outcome] = votes = best.tally[outcome] + 1
        winner = outcome if votes > most else -1 if votes == most else winner
        most = max(most, votes)
    for place in range(count):
        best.tally[outcomes[best.cases[lane, place]]] = 0
    found.counts[row], found.votes[row], found.vote_shares[row] = count, winner, most / count
    mean = total / count + excess
    found.mean_distances[row] = np.int64(_rounded(mean) << DROPPED_BITS).view(np.float64)


@inlined
def _rounded(distance: float) -> Any:
    """A distance's leading bits, which sort as it does."""
    return (np.float64(distance).view(np.int64) + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS
