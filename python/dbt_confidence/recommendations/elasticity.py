"""How revenue answers to spend: it grows as spend ^ elasticity."""

import numpy as np
from scipy.special import ndtri

from dbt_confidence.recommendations.arrays import Columns, Flags, Floats, blocks, pick, ratio
from dbt_confidence.recommendations.history import Days

HIGHEST = 2.0
"""The highest elasticity that a proposal may give."""

_EDGES = np.linspace(0, 1, 201)
_CELLS = (_EDGES[1:] + _EDGES[:-1]) / 2


def response(spend: Floats, elasticity: Floats) -> Floats:
    """Revenue at `spend` (a multiple of the usual) over the usual revenue. No spend earns none."""
    is_spent = spend > 0
    return np.asarray(np.exp(elasticity * np.log(np.where(is_spent, spend, 1))) * is_spent)


def draws(proposals: Columns, levels: Floats) -> Floats:
    """(rows, scenarios) quantiles of each elasticity at `levels`, or (rows, 1) if all are sure.

    A given one is normal, within 0 to `HIGHEST`. Each entity starts at its own place in `levels`:
    its rivals meet the same draws, and other entities unrelated ones.
    """
    given, sd = proposals["elasticity"], np.nan_to_num(proposals["elasticity_sd"])
    unsure = np.flatnonzero(np.isnan(given) | (sd > 0))
    if not len(unsure):
        return given[:, None]
    found = np.repeat(given[:, None], len(levels), axis=1)
    normal, order = ndtri(levels), levels.argsort()
    ascending, ranks = levels[order], order.argsort()
    for row in unsure:
        if np.isnan(given[row]):
            mass = _posterior(pick(proposals, np.array([row]), "estimate", "precision"))[0]
            values = np.interp(ascending, np.append(0, mass.cumsum()), _EDGES)[ranks]
        else:
            values = np.clip(given[row] + sd[row] * normal, 0, HIGHEST)
        found[row] = np.roll(values, proposals["entity_hash"][row])
    return found


def estimated_mean(fitted: Columns) -> Floats:
    return np.asarray((_posterior(fitted) * _CELLS).sum(axis=1))


def break_even(current: Floats, recommended: Floats, needed: Floats) -> Floats:
    """The lowest elasticity up to `HIGHEST` at which the response changes by `needed`, else NaN.

    Spends are multiples of the usual, as for `response`.
    """
    grid, found = _EDGES * HIGHEST, np.full(len(current), np.nan)
    for block in blocks(np.flatnonzero(np.minimum(current, recommended) > 0), len(grid)):
        change = response(recommended[block, None], grid) - response(current[block, None], grid)
        excess = (change - needed[block, None]) * np.sign(needed[block, None])
        after = (excess >= 0).argmax(axis=1)
        rows = np.flatnonzero(after > 0)
        below, above = excess[rows, after[rows] - 1], excess[rows, after[rows]]
        found[block[rows]] = grid[after[rows]] - grid[1] * above / (above - below)
    return found


def fit(days: Days) -> Columns:
    """A quasi-Poisson regression on log spend over the days on, with a level for each weekday.

    Unlike a fit of logarithms, it takes days without revenue. Gives the slope as `estimate`, and
    one over its variance as `precision`, which is 0 where the history says nothing.
    """
    rows = len(days.spend)
    log_spend, observed, is_on = (
        x.reshape(rows, -1, 7)
        for x in (days.log_spend, np.maximum(days.net_revenue, 0), days.is_on)
    )

    def total(values: Floats | Flags) -> Floats:
        return np.asarray(values.reshape(rows, -1).sum(axis=1))

    observed = ratio(observed, total(observed)[:, None, None])
    slope = np.full(rows, 0.5)
    for _ in range(6):
        shares = np.exp(slope[:, None, None] * log_spend) * is_on
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
        expected = shares * observed.sum(axis=1, keepdims=True)
        centred = log_spend - (shares * log_spend).sum(axis=1, keepdims=True)
        residual, information = observed - expected, total(expected * centred**2)
        step = total(residual * centred) / np.maximum(information, 1e-12)
        slope = np.clip(slope + np.clip(step, -0.5, 0.5), -1, HIGHEST)

    # The larger of two variances. Pearson's misses uneven noise, and days that move together, as
    # those of a weekly row do. The sandwich over weeks misses a lone odd day.
    weeks = is_on.any(axis=2).sum(axis=1)
    pearson = total(ratio(residual**2, expected)) * information / (total(is_on) - 8)
    sandwich = total((residual * centred).sum(axis=2) ** 2) * weeks / (weeks - 2)
    noise = np.maximum(np.maximum(pearson, sandwich), 1e-24)
    precision = np.where(information > 1e-12, information**2 / noise, 0)
    return {"estimate": slope, "precision": precision}


def _posterior(fitted: Columns) -> Floats:
    """The probability of each of `_CELLS`, under a Beta(2, 2) prior."""
    misfit = fitted["precision"][:, None] * (_CELLS - fitted["estimate"][:, None]) ** 2 / 2
    log_density = np.log(_CELLS * (1 - _CELLS)) - misfit
    mass = np.exp(log_density - log_density.max(axis=1, keepdims=True))
    return np.asarray(mass / mass.sum(axis=1, keepdims=True))
