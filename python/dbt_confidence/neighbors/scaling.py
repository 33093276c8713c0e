"""What is learnt from the cases' numbers, and the three precisions that rows are held in."""

from typing import NamedTuple

import numpy as np

LARGEST = 1e300
"""The cap on numbers and distances. Sums of a hundred such values are still finite."""

ROUGH_LARGEST = 1e30
CACHED_VALUES = 100_000
COARSE_TAIL = 0.001
COARSE_STEPS = 64_000  # what 16 bits hold, with room for rounding


class Rows(NamedTuple):
    """Cases or queries, as (columns, rows). Numbers come first, then the categories' codes."""

    exact: np.ndarray  # float64, as given
    rough: np.ndarray  # float32, numbers centred and scaled
    coarse: np.ndarray  # int16, the rough numbers in whole steps, without their tails
    entities: np.ndarray


class Scaling(NamedTuple):
    medians: np.ndarray
    weights: np.ndarray  # 1 / scale; 0 for a number that no case has, which cannot be compared
    tails: np.ndarray  # (numbers, 2) the rough values where the coarse ones stop
    step: float

    def rows(self, features: np.ndarray, entities: np.ndarray) -> Rows:
        """Missing and huge `features` are replaced in place.

        Clipping a value or wrapping a code only shortens distances, so no filter loses a case.
        """
        numbers = len(self.medians)
        rough, coarse = np.empty(features.shape, np.float32), np.empty(features.shape, np.int16)
        for block in blocks(numbers, features.shape[1]):
            values, medians = features[block], self.medians[block, None]
            np.copyto(values, medians, where=np.isnan(values))
            values.clip(-LARGEST, LARGEST, out=values)
            rough[block] = _rough(values, medians, self.weights[block, None])
            low, high = self.tails[block, :1], self.tails[block, 1:]
            coarse[block] = np.rint(rough[block].clip(low, high) / self.step)
        rough[numbers:], coarse[numbers:] = features[numbers:], features[numbers:].astype(np.int32)
        return Rows(features, rough, coarse, entities)


def fit_scaling(features: np.ndarray, numbers: int, standardize: bool) -> Scaling:
    """`features` is (columns, cases), with NaN for a missing number."""
    medians, weights = np.zeros((2, numbers))
    tails = np.zeros((numbers, 2), np.float32)
    for column, values in enumerate(features[:numbers]):
        known = np.sort(values[~np.isnan(values)]).clip(-LARGEST, LARGEST)
        if len(known):
            low, median, high = (quantile(known, share) for share in (0.01, 0.5, 0.99))
            scale = (_deviation(known.clip(low, high)) or _deviation(known)) if standardize else 1
            medians[column], weights[column] = median, 1 / max(scale or 1, 1 / LARGEST)
            tail = int(COARSE_TAIL * len(known))
            tails[column] = _rough(known[[tail, -1 - tail]], median, weights[column])
    # Each gap must fit a signed integer. A neighbour's whole distance should fit an unsigned one,
    # and seldom takes up much of every number's width.
    widths = np.diff(tails)
    reach = max(2 * widths.max(initial=0), 0.4 * widths.sum() + len(features) - numbers)
    return Scaling(medians, weights, tails, max(float(reach) / COARSE_STEPS, 1 / ROUGH_LARGEST))


def blocks(columns: int, rows: int) -> list[slice]:
    """Runs of columns small enough that NumPy's temporaries stay in the processor's cache."""
    step = max(1, CACHED_VALUES // rows)
    return [slice(start, min(start + step, columns)) for start in range(0, columns, step)]


def _rough(
    values: np.ndarray, median: np.ndarray | float, weight: np.ndarray | float
) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.asarray((values - median) * weight).clip(-ROUGH_LARGEST, ROUGH_LARGEST)


def quantile(ascending: np.ndarray, share: float) -> float:
    """As `np.quantile`, without searching values that are already sorted."""
    position = share * (len(ascending) - 1)
    below, above = ascending[int(position)], ascending[min(int(position) + 1, len(ascending) - 1)]
    return float(below + (above - below) * (position % 1))


def _deviation(ascending: np.ndarray) -> float:
    """Population standard deviation: exactly 0 for equal values, and no square overflows."""
    width = ascending[-1] - ascending[0]
    return float(width * ((ascending - ascending[0]) / width).std()) if width else 0.0
