"""The `bargain` package as a peer: BARGAIN_P promises accuracy as we do, and BARGAIN_R recall.

Unlike the others it chooses which rows to label, up to a budget. Its proxy and oracle here only
read arrays.
"""

import numba
import numpy as np
from BARGAIN import BARGAIN_P, BARGAIN_R, Oracle, Proxy
from BARGAIN.bounds import betting_bounds

# Its tests are loops in Python, and take seconds a trial. Compiled, they are the same tests.
for name in ("__sigma_squared", "__get_lambda", "__k_plus"):
    setattr(betting_bounds, name, numba.njit(getattr(betting_bounds, name), error_model="numpy"))


class Stated(Proxy):
    def __init__(self, probability: np.ndarray) -> None:
        super().__init__()
        self.probability = probability

    def get_preds_and_scores(self, rows: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        return np.ones(len(rows)), self.probability[rows]


class Truth(Oracle):
    def __init__(self, is_right: np.ndarray) -> None:
        super().__init__()
        self.is_right, self.was_asked = is_right, np.zeros(len(is_right), bool)

    def get_pred(self, _: object, rows: np.ndarray) -> np.ndarray:
        self.was_asked[rows] = True
        return self.is_right[rows].astype(float)


def lowest_accepted(probability: np.ndarray, is_right: np.ndarray, **settings: float) -> float:
    """The lowest probability that it accepts without a label."""
    truth = Truth(is_right)
    method = BARGAIN_P(Stated(probability), truth, **settings)
    accepted = np.array(method.process(np.arange(len(probability))), int)
    return float(np.min(probability[accepted[~truth.was_asked[accepted]]], initial=np.inf))


def highest_dismissed(
    probability: np.ndarray, is_yes: np.ndarray, **settings: float
) -> tuple[float, np.ndarray]:
    """The highest probability that it dismisses, and the rows that it drew at random to label."""
    truth = Truth(is_yes)
    kept = BARGAIN_R(Stated(probability), truth, **settings).process(np.arange(len(probability)))
    return float(np.max(np.delete(probability, kept), initial=0)), np.flatnonzero(truth.was_asked)
