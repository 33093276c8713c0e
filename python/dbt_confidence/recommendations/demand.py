"""Demand: what each day's revenue would have been at one usual spend."""

import numpy as np

from dbt_confidence.recommendations.arrays import Columns, Flags, Floats, ratio
from dbt_confidence.recommendations.forecast import forecast
from dbt_confidence.recommendations.history import Days, mean_of

HALF_LIFE = 42
SMALL_REFUNDS = 0.05
"""Days of negative revenue that take less than this share of all demand are one-offs."""


def restate(days: Days, elasticity: Floats) -> tuple[Floats, Floats]:
    """The usual spend of a day on (rows), and each day's demand (rows, days).

    The usual spend is the geometric mean, weighted by demand and toward recent days. There the
    forecast hardly depends on `elasticity`, so one forecast serves all the draws near it.
    """
    demand = days.net_revenue * np.exp(-elasticity[:, None] * days.log_spend)
    recency = 0.5 ** (np.arange(demand.shape[1])[::-1] / HALF_LIFE)
    weights = (np.maximum(demand, 0) + 1e-200) * days.is_on * recency
    log_usual = ratio((weights * days.log_spend).sum(axis=1), weights.sum(axis=1))
    return np.exp(log_usual), demand * np.exp(elasticity * log_usual)[:, None]


def forecast_demand(
    days: Days, elasticity: Floats, active_share: Floats, horizon_days: int
) -> Columns:
    """A `forecast` of a day's demand, the `usual_spend` per calendar day at which it holds, and
    `horizon_weight`: how many such days the horizon is worth.

    All that the forecast sees is whole weeks, so weekly rows tell it as much as daily ones. The
    weekday pattern serves to weigh a part of a week.
    """
    usual, demand = restate(days, elasticity)
    demand, is_on, refund_variance = _spread_refunds(demand, days.is_on)
    demand, is_on = demand.reshape(len(demand), -1, 7), is_on.reshape(len(demand), -1, 7)
    counts = is_on.sum(axis=1)
    by_weekday = np.maximum(ratio(demand.sum(axis=1), counts), 0)
    mean = ratio(by_weekday.sum(axis=1), (counts > 0).sum(axis=1))[:, None]
    pattern = np.where((counts > 0) & (mean > 0), np.maximum(ratio(by_weekday, mean), 0.01), 1)
    pattern *= 7 / pattern.sum(axis=1, keepdims=True)

    exposure = np.where(is_on.all(axis=2), 1, (is_on * pattern[:, None]).sum(axis=2) / 7)
    weekly = ratio(demand.sum(axis=2), 7 * exposure)
    whole_weeks, odd_days = divmod(horizon_days, 7)
    found = forecast(weekly, exposure, horizon_days, active_share)
    return found | {
        "sd": np.sqrt(found["sd"] ** 2 + refund_variance / (horizon_days * active_share)),
        "usual_spend": usual * active_share,
        "horizon_weight": (7 * whole_weeks + pattern[:, :odd_days].sum(axis=1)) * active_share,
    }


def _spread_refunds(demand: Floats, is_on: Flags) -> tuple[Floats, Flags, Floats]:
    """Share one-off refunds among the other days, since a lone one would read as a turn in demand.

    Gives the demand, the days that still count, and the variance of a day that was taken out.
    """
    is_refund = demand < 0
    if not is_refund.any():
        return demand, is_on, np.zeros(len(demand))
    usual = mean_of(demand, is_on & ~is_refund)
    kept = ratio(mean_of(demand, is_on), usual)
    is_small = (kept > 1 - SMALL_REFUNDS)[:, None]
    is_refund &= is_small
    variance = mean_of((demand - usual[:, None]) ** 2 * is_refund, is_on)
    return demand * ~is_refund * np.where(is_small, kept[:, None], 1), is_on & ~is_refund, variance
