"""Pairs the scenarios of a user's own simulator."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbt_confidence.recommendations import paired, rivals
from dbt_confidence.recommendations.arrays import (
    Columns,
    Floats,
    Integers,
    blocks,
    codes,
    equal_groups,
    stacked,
    starts_of,
    to_table,
    unpack,
)
from dbt_confidence.recommendations.bars import Bars


def pair_scenarios(settings: pa.Table) -> pa.Table:
    """A row of statistics for each proposed setting of the recommendations in `settings`.

    `settings` has a row for each recommendation and setting, with the bars and `outcomes`: a list
    of (`scenario`, `profit`), where a null profit marks a bad row. A recommendation that cannot be
    paired in full gets all of its rows back, `current` too, without statistics.
    """
    names = settings.select(["recommendation_id", "setting"])
    lengths, outcomes = unpack(settings["outcomes"])
    lengths, scenarios, profits = _align(lengths, outcomes["scenario"], outcomes["profit"])
    starts = starts_of(lengths)

    owner = names["recommendation_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    is_current = pc.equal(names["setting"], "current").fill_null(False).to_numpy()
    order = np.lexsort((codes(names["setting"].combine_chunks()), ~is_current, owner))
    counts = np.bincount(owner)
    first = starts_of(counts)
    current = order[first]
    uneven = np.bincount(owner, weights=lengths != lengths[current][owner])
    is_candidate = is_current[current] & (counts > 1) & (uneven == 0)

    bars = Bars(settings["recommendation_bar"][0].as_py(), settings["tail"][0].as_py())
    limits = settings["max_tail_loss"].to_numpy()
    tables, is_paired = [], np.zeros(len(settings), dtype=bool)
    for count, alike in equal_groups(counts * is_candidate):
        for length, positions in equal_groups(lengths[current[alike]]):
            for block in blocks(alike[positions], count * length):
                rows = order[first[block, None] + np.arange(count)]
                keys, values = (_slices(x, starts[rows], length) for x in (scenarios, profits))
                is_sound = ((keys == keys[:, :1]) & ~np.isnan(values)).all(axis=(1, 2))
                is_paired[rows[is_sound]] = True
                proposed, values = rows[is_sound, 1:].ravel(), values[is_sound]
                gains = (values[:, 1:] - values[:, :1]).reshape(-1, length)
                found = bars.judge(gains, limits[proposed]) | paired.compare(values)
                own, claims = names.take(proposed), list(zip(owner[proposed].tolist()))
                found |= rivals.outrank(found, own["setting"].combine_chunks(), claims)
                tables.append(_named(own, found))
    return stacked([*tables, _named(names.filter(~is_paired), {})])


def _align(
    lengths: Integers, scenarios: Integers, profits: Floats
) -> tuple[Integers, Integers, Floats]:
    """Sort each list by scenario and drop exact repeats. A conflict leaves a NaN in the list."""
    starts = starts_of(lengths)
    order = np.empty(len(scenarios), dtype=np.int64)
    for length, alike in equal_groups(lengths):
        for rows in blocks(alike, length):
            ranks = _slices(scenarios, starts[rows], length).argsort(axis=1)
            order[starts[rows, None] + np.arange(length)] = ranks + starts[rows, None]
    scenarios, profits = scenarios[order], profits[order]

    is_repeat = np.concatenate([[False], scenarios[1:] == scenarios[:-1]])
    is_repeat[starts] = False
    if not is_repeat.any():
        return lengths, scenarios, profits
    kept = np.flatnonzero(~is_repeat)
    lowest, highest = np.minimum.reduceat(profits, kept), np.maximum.reduceat(profits, kept)
    lengths = np.add.reduceat(~is_repeat, starts, dtype=np.int64)
    return lengths, scenarios[kept], np.where(lowest == highest, lowest, np.nan)


def _slices(values: NDArray[Any], starts: Integers, length: int) -> NDArray[Any]:
    return np.lib.stride_tricks.sliding_window_view(values, length)[starts]


def _named(names: pa.Table, statistics: Columns) -> pa.Table:
    return to_table({name: names[name] for name in names.column_names} | statistics)
