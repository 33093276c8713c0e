"""Plausible futures of demand around a forecast, made of the entity's own past errors."""

from functools import cache

import numpy as np
from scipy.special import chdtri

from dbt_confidence.recommendations.arrays import Columns, Floats, Integers, equal_groups, ratio
from dbt_confidence.recommendations.history import MAX_WEEKS

TRUSTED_AFTER = 4
"""With this many separate horizons of past errors, half of the futures repeat one."""
BLUR = 0.3
"""The share of the forecast's spread that blurs a repeated error."""


class Futures:
    """One set of random draws for all entities. Draws belong to weeks, counted from the latest, so
    entities that moved together in the past move together in each future.

    A future either repeats the error of one past forecast at this horizon, with either sign, or
    mixes the weeks' surprises to the forecast's spread (a wild bootstrap, which keeps their skew).
    The longer the history, the more futures are of the first kind. The spread is itself uncertain,
    and is widened as in Student's t.
    """

    def __init__(self, horizon_days: int, scenarios: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.horizon_days, self.scenarios = horizon_days, scenarios
        mix = random.standard_gamma(2, (MAX_WEEKS, scenarios))
        mix = (mix - mix.mean(axis=1, keepdims=True)) / mix.std(axis=1, keepdims=True)
        self._mix = np.rint(mix * 2**16)
        self._lots = random.random((MAX_WEEKS, scenarios))
        self._signs = random.integers(2, size=scenarios)
        self._kinds, self._spreads, self.levels = (
            (random.permutation(scenarios) + 0.5) / scenarios for _ in range(3)
        )
        self._widening, self._slots = cache(self._widen), cache(self._choose)

    def demand(self, forecast: Columns) -> Floats:
        """A day's mean demand over the horizon, as (rows, scenarios)."""
        surprises, past, freedom = (forecast[x] for x in ("surprises", "past_errors", "freedom"))
        # Whole numbers this small add up exactly, so a row's product does not depend on the other
        # rows or on how the matrix library splits the work.
        whole = np.rint(ratio(surprises * 2**24, np.linalg.norm(surprises, axis=1, keepdims=True)))
        weeks = np.flatnonzero(whole.any(axis=0)).max(initial=0) + 1
        futures = whole[:, :weeks] @ self._mix[:weeks]

        # Slots: each past error, each again with the other sign, and last none.
        widened = np.sqrt((1 - BLUR**2) * freedom / np.maximum(freedom - 2, 1))[:, None] * past
        repeated = np.hstack([widened, -widened, np.full((len(past), 1), np.nan)])
        centres = forecast["level"][:, None] + np.nan_to_num(repeated)
        spreads = forecast["sd"][:, None] / 2**40 * np.where(np.isnan(repeated), 1, BLUR)
        reach = (~np.isnan(past) * np.arange(1, MAX_WEEKS + 1)).max(axis=1)
        for key, found in equal_groups(reach * MAX_WEEKS + freedom):
            rows = found if len(found) < len(past) else slice(None)
            slots = self._slots(key // MAX_WEEKS)
            futures[rows] *= self._widening(key % MAX_WEEKS)
            futures[rows] *= spreads[rows].take(slots, axis=1)
            futures[rows] += centres[rows].take(slots, axis=1)
        return np.asarray(np.maximum(futures, 0, out=futures))

    def _widen(self, freedom: int) -> Floats:
        return np.asarray(np.sqrt(freedom / chdtri(freedom, self._spreads)))

    def _choose(self, reach: int) -> Integers:
        """Each future's slot, for past errors that go back `reach` weeks.

        The week with the lowest lot is repeated, so histories of unlike length mostly agree on it.
        """
        horizons = reach / max(self.horizon_days / 7, 1)
        week = self._lots[: max(reach, 1)].argmin(axis=0)
        repeats = self._kinds < horizons / (horizons + TRUSTED_AFTER)
        return np.where(repeats, week + MAX_WEEKS * self._signs, 2 * MAX_WEEKS)
