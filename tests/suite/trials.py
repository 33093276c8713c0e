"""Synthetic classifiers whose true accuracy above any threshold is known. One trial, one model."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

TARGET, GUARANTEE = 0.95, 0.9
START = pd.Timestamp("2026-01-01")

# The chance of an error, by a row's rank from the most confident (0) to the least (1).
RISKS = {
    "sloped": lambda rank: 0.005 + 0.25 * rank**2,
    # Every threshold misses the target by a hair, so that any certificate is a miss.
    "flat": lambda rank: 0.0505 + 0 * rank,
    # A fair test all but never certifies this one, so a miss shows a bias.
    "poor": lambda rank: 0.1 + 0 * rank,
    # The accuracy above a threshold crosses the target again and again.
    "wavy": lambda rank: 0.05 + 0.05 * np.cos(40 * rank),
}
RANKS = (np.arange(100_000) + 0.5) / 100_000


def probability_at(rank, decimals=15):
    """From 0.85 up, so that no other rule holds a row back."""
    return np.round(1 - 0.15 * rank, decimals)


def draw(random, model_id, risk, entities, rows_each=1, decimals=15):
    """Yes-or-no predictions with outcomes. An entity's rows are right or wrong together."""
    rank = random.random(entities)
    says_yes = random.random(entities) < 0.5
    is_wrong = random.random(entities) < RISKS[risk](rank)
    probability = probability_at(rank, decimals)
    entity = np.tile(np.arange(entities), rows_each)
    return pd.DataFrame(
        {
            "model_id": model_id,
            "prediction_id": [f"{model_id}/{row}" for row in range(len(entity))],
            "entity_id": [f"{model_id}/{number}" for number in entity],
            "predicted_at": START + pd.to_timedelta(np.arange(len(entity)) // entities, "D"),
            "probability": np.where(says_yes, probability, 1 - probability)[entity],
            "outcome": (says_yes != is_wrong)[entity],
        }
    )


# The mean log-odds of calibrated models of rare events.
RARE = {"1%": -6.35, "10%": -3.4}
SPREAD = 2


def draw_rare(random, model_id, rate, rows):
    probability = expit(random.normal(RARE[rate], SPREAD, rows))
    outcome = random.random(rows) < probability
    ids = [f"{model_id}/{row}" for row in range(rows)]
    columns = {"prediction_id": ids, "probability": probability, "outcome": outcome}
    return pd.DataFrame({"model_id": model_id} | columns)


def rare_population(rate):
    """Its probabilities, lowest first."""
    return expit(RARE[rate] + SPREAD * ndtri(RANKS))


def dismissal(population, highest):
    """The share of rows with a probability up to `highest`, and the true recall without them."""
    count = np.searchsorted(population, highest, side="right")
    return count / len(population), 1 - population[:count].sum() / population.sum()


def steady(model_id, correct, probability=0.97, every="min", start=START, first_id=0, **columns):
    """Top-pick predictions, oldest first, that are right where `correct` says, or open for None."""
    row, correct = np.arange(len(correct)), pd.Series(correct, dtype="boolean")
    answer = np.where(row % 2, "a", "b")
    ids = [f"{model_id}/{first_id + n}" for n in row]
    return pd.DataFrame(
        {
            "model_id": model_id,
            "prediction_id": ids,
            "entity_id": ids,
            "predicted_at": pd.date_range(start, periods=len(row), freq=every),
            "answer": answer,
            "probability": probability,
            "option_count": 3,
            "outcome": pd.Series(np.where(correct.fillna(True), answer, "c")).mask(correct.isna()),
        }
        | columns
    )


def right(accuracy, rows):
    """Errors spread evenly."""
    return list(np.diff(np.floor(np.arange(rows + 1) * (1 - accuracy) + 1e-9)) == 0)


def true_accuracy(risk, threshold, decimals=15):
    above = 2 * probability_at(RANKS, decimals) - 1 >= threshold - 1e-9
    return 1 - RISKS[risk](RANKS[above]).mean()


def judge(thresholds):
    """Per scenario: trials, misses and coverage. A model is named `scenario:risk:trial`."""
    rows = thresholds.copy()
    rows[["scenario", "risk", "trial"]] = rows.model_id.str.split(":", expand=True)
    rows["missed"] = [
        row.status == "certified"
        and true_accuracy(row.risk, row.threshold, 2 if row.scenario == "ties" else 15) < TARGET
        for row in rows.itertuples()
    ]
    trials = rows.groupby(["scenario", "risk", "trial"]).agg({"missed": "any", "coverage": "mean"})
    return trials.groupby(["scenario", "risk"]).agg(
        trials=("missed", "size"), misses=("missed", "sum"), coverage=("coverage", "mean")
    )
