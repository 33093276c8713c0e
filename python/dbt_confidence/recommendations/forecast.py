"""Forecasts mean demand over a horizon from weekly demand, and repeats that at each past week.

Demand is a level that wanders, with a slope that wanders and fades, plus noise (a damped local
linear trend). A Kalman filter follows it under several amounts of wandering, from none to nearly
all. Each is weighted by how well it has forecast the entity's own weeks so far. So steady demand is
forecast by its long mean, and moving demand from its recent level and slope.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr

from dbt_confidence.recommendations.arrays import Columns, Floats, ratio
from dbt_confidence.recommendations.history import MAX_WEEKS

MIN_WEEKS = 4
DAMPING = 0.95

# Variances, as multiples of a week's noise: of the level's weekly step, of the slope's, and of the
# first slope. The first model is steady demand.
MODELS = np.array(
    [
        (0, 0, 0),
        (0.1, 0, 0),
        (0.5, 0, 0),
        (3, 0, 0),
        (30, 0, 0),
        (0, 0.002, 0.1),
        (0.5, 0.002, 0.1),
        (0, 0.05, 0.3),
        (3, 0.05, 0.3),
        (0, 2, 10),
        (30, 2, 10),
    ]
)
LEVEL_STEP, SLOPE_STEP, FIRST_SLOPE = MODELS.T[:, :, None]

# The prior, which matters while a history is short: demand is steady with this probability, and
# otherwise moves in four weeks by a lognormal share of itself with this median and spread.
STEADY, DRIFT, DRIFT_SPREAD = 0.4, 0.1, 0.7


class _State(NamedTuple):
    """What each model believes after a week. Variances are multiples of `noise`."""

    level: Floats
    slope: Floats
    level_variance: Floats
    covariance: Floats
    slope_variance: Floats
    noise: Floats
    log_likelihood: Floats
    error: Floats


class _Horizon:
    """How a state carries over to the mean of the coming `weeks`, the last of them in part."""

    def __init__(self, weeks: float) -> None:
        self.shares = np.clip(weeks - np.arange(np.ceil(weeks)), 0, 1) / weeks
        rise = np.cumsum(DAMPING ** np.arange(1, len(self.shares) + 1))
        self.rise = self.shares @ rise
        later_rises = [self.shares[week:] @ rise[:-week] for week in range(1, len(rise))]
        self.drift = (
            LEVEL_STEP * np.square(self.shares[::-1].cumsum()).sum()
            + SLOPE_STEP * np.square(later_rises).sum()
        )

    def mean(self, state: _State) -> Floats:
        return np.asarray(state.level + self.rise * state.slope)

    def variance(self, state: _State) -> Floats:
        """Without the noise of the coming weeks."""
        slope = self.rise * (2 * state.covariance + self.rise * state.slope_variance)
        return np.asarray(state.noise * (state.level_variance + slope + self.drift))


_MONTH = _Horizon(4)
_LOG_DRIFT = np.log((_MONTH.drift + _MONTH.rise**2 * FIRST_SLOPE)[1:]) / 2


def forecast(demand: Floats, exposure: Floats, horizon_days: int, active_share: Floats) -> Columns:
    """From a day's `demand` in each week and the share of the week that was on, each (rows, weeks).

    Gives the `level` of a day's demand over the horizon, its `sd` and that one's degrees of
    `freedom`. Two arrays of (rows, MAX_WEEKS) start at the latest week: `surprises`, each week's
    error, and `past_errors`, those of the forecasts whose horizon ended then, at today's level and
    NaN where there was none. `backtest_error` is their size as a share of what came.
    """
    rows, weeks = demand.shape
    horizon = _Horizon(horizon_days / 7)
    so_far = ratio((np.abs(demand) * exposure).cumsum(axis=1), exposure.cumsum(axis=1))
    scale = np.maximum(so_far[:, -1], 1e-200)
    demand = demand / scale[:, None]
    seen = (exposure > 0).cumsum(axis=1)
    tested = max(weeks - len(horizon.shares), 0)

    levels, errors = np.zeros((rows, weeks)), []
    for week, state in enumerate(_filter(demand, exposure)):
        errors.append(state.error)
        if MIN_WEEKS <= week + 1 <= tested or week + 1 == weeks:
            weights = _weights(state, np.maximum(so_far[:, week] / scale, 1e-6))
            levels[:, week] = np.maximum(_total(weights * horizon.mean(state)), 0)
    level = levels[:, -1]
    variance = horizon.variance(state) + (horizon.mean(state) - level) ** 2
    # Precisions are averaged, or one wide and unlikely model would blur every scenario.
    sd, past_sd = (
        _total(weights / (variance + state.noise * share / active_share)) ** -0.5
        for share in (7 / horizon_days, np.square(horizon.shares).sum())
    )

    def ahead(values: Floats) -> Floats:
        padded = np.pad(values, ((0, 0), (0, len(horizon.shares))))
        windows = sliding_window_view(padded, len(horizon.shares), axis=1)[:, 1 : tested + 1]
        return np.asarray((windows * horizon.shares).sum(axis=2))

    covered = ahead(exposure)
    came, expected = ratio(ahead(demand * exposure), covered), levels[:, :tested]
    is_test = (seen[:, :tested] >= MIN_WEEKS) & (covered >= exposure.mean(axis=1)[:, None] / 2)
    missed = np.where(is_test, came - expected, np.nan)
    # Errors grow with the level, though not from 0. And part of a week is noisier than its share.
    sizes = 0.8 * levels + 0.2
    today = sizes[:, -1] * sd / past_sd
    error = ratio(np.nansum(np.abs(missed), axis=1), (np.abs(came) * is_test).sum(axis=1))
    return {
        "level": level * scale,
        "sd": sd * scale,
        "freedom": np.maximum(seen[:, -1] - 1, 1),
        "surprises": _latest_first(np.transpose([_total(weights * x) for x in errors]), 0),
        "past_errors": _latest_first(missed / sizes[:, :tested] * (today * scale)[:, None], np.nan),
        "backtests": is_test.sum(axis=1),
        "backtest_error": np.where(is_test.any(axis=1), error, np.nan),
    }


def _filter(demand: Floats, exposure: Floats) -> Iterator[_State]:
    """The state after each week, as (models, rows). A week's noise is 1 / `exposure`."""
    if (exposure == exposure[:1]).all():
        exposure = exposure[:1]  # Then all rows share their variances.
    level, slope, squares, log_spread = (np.full((len(MODELS), 1), x) for x in (1, 0, 1e-24, 0))
    level_variance, covariance, slope_variance = 1e9 + 0 * slope, 0 * slope, FIRST_SLOPE
    freedoms = np.maximum((exposure > 0).cumsum(axis=1) - 1, 1)
    for seen, share, freedom in zip(demand.T, exposure.T, freedoms.T, strict=True):
        slope, slope_variance = DAMPING * slope, DAMPING**2 * slope_variance
        level = level + slope
        level_variance = level_variance + 2 * DAMPING * covariance + slope_variance + LEVEL_STEP
        covariance = DAMPING * covariance + slope_variance
        slope_variance = slope_variance + SLOPE_STEP

        spread = 1 + share * level_variance
        precision, error = share / spread, seen - level
        level = level + level_variance * precision * error
        slope = slope + covariance * precision * error
        slope_variance = slope_variance - covariance**2 * precision
        level_variance, covariance = level_variance / spread, covariance / spread

        error = error * np.sqrt(precision)
        squares, log_spread = squares + error**2, log_spread + np.log(spread)
        noise = squares / freedom
        log_likelihood = -(log_spread + freedom * np.log(noise)) / 2
        yield _State(
            level, slope, level_variance, covariance, slope_variance, noise, log_likelihood, error
        )


def _weights(state: _State, mean: Floats) -> Floats:
    """The posterior probability of each model, for demand that has had this `mean`."""
    log_noise = np.log(state.noise / (DRIFT * mean) ** 2) / 2
    # A drift that is small beside the noise cannot be told from none.
    steady = STEADY + (1 - STEADY) * ndtr((log_noise[0] - 0.9) / DRIFT_SPREAD)
    moving = (1 - STEADY) * 2 / DRIFT_SPREAD / len(_LOG_DRIFT)
    surprise = ((log_noise[1:] + _LOG_DRIFT) / DRIFT_SPREAD) ** 2 / 2
    log_weights = state.log_likelihood + np.vstack([np.log(steady), np.log(moving) - surprise])
    weights = np.exp(log_weights - log_weights.max(axis=0))
    return np.asarray(weights / _total(weights))


def _total(by_model: Floats) -> Floats:
    """Added in order: `ndarray.sum` would add in another when there is one row."""
    return np.asarray(sum(by_model))


def _latest_first(by_week: Floats, fill: float) -> Floats:
    padding = (0, 0), (0, MAX_WEEKS - by_week.shape[1])
    return np.pad(by_week[:, ::-1], padding, constant_values=fill)
