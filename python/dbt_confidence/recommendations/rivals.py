"""One decision among changes that cannot all be made."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from dbt_confidence.recommendations.arrays import Columns, Floats

Claims = Sequence[tuple[int, ...]]
"""For each change, what it would alter. Changes with a claim in common are rivals."""


def outrank(found: Columns, names: pa.Array, claims: Claims) -> Columns:
    """For each change that beats doing nothing but has a better rival, that rival's name and gain.

    From the highest expected gain down, a clear change wins its claims unless one is taken. Of
    equal gains the earlier wins.
    """
    gain, finding = found["expected_gain"], found["finding"]
    order = np.argsort(-gain, kind="stable")
    beats_nothing = (gain >= 0) & ~np.isin(finding, ["no_gain", "under_bar"])
    is_clear = finding == "clear"
    holders: dict[int, int] = {}
    winners = np.full(len(gain), -1)
    for change in order[beats_nothing[order]].tolist():
        if rivals := [holders[claim] for claim in claims[change] if claim in holders]:
            winners[change] = max(rivals, key=gain.__getitem__)
        elif is_clear[change]:
            holders |= dict.fromkeys(claims[change], change)
    return {
        "outranked_by": names.take(pa.array(winners, mask=winners < 0)),
        "winner_gain": np.where(winners < 0, np.nan, gain[winners]),
    }


def probability_best(gains: Floats, claims: Claims) -> Floats:
    """The share of scenarios in which each change gains the most, of its rivals and no change.

    Those that tie share the scenario. NaN for a change without rivals.
    """
    claimants = defaultdict(list)
    for change, own in enumerate(claims):
        for claim in own:
            claimants[claim].append(change)

    @cache
    def best(own: tuple[int, ...]) -> tuple[Floats, Floats]:
        field = gains[sorted({change for claim in own for change in claimants[claim]})]
        top = field.max(axis=0, initial=0)
        return top, 1 / ((field == top).sum(axis=0) + (top == 0))

    shares = np.full(len(gains), np.nan)
    for change, own in enumerate(claims):
        if any(len(claimants[claim]) > 1 for claim in own):
            top, share = best(own)
            shares[change] = np.mean(share * (gains[change] == top))
    return shares
