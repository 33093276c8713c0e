"""The share of rows that each method dismisses for the same promise of recall, on synthetic data.

BARGAIN draws its labels at random from a large population, and the others get those same labels.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Project
from mapie.risk_control import BinaryClassificationController
from trials import GUARANTEE, dismissal, rare_population

from benchmarks import bargain_peer
from benchmarks.measure import print_header, print_row

RECALL, TRIALS = 0.9, 100
LABELS = {"1%": 5000, "10%": 1000}
GRIDS = (50, 200)
"""MAPIE's fixed sequences: so many quantiles of the probabilities, from the lowest."""


def mapie(sample: pd.DataFrame, grid: int) -> float:
    probability = sample.probability.to_numpy()
    controller = BinaryClassificationController(
        lambda p: np.column_stack([1 - p, p]),
        "recall",
        RECALL,
        GUARANTEE,
        fwer_method="fixed_sequence",
        list_predict_params=np.quantile(probability, np.arange(1, grid) / grid),
    )
    with warnings.catch_warnings(action="ignore"):
        controller.calibrate(probability, sample.outcome.to_numpy(int))
    return float(np.max(controller.valid_predict_params, initial=0))


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    populations = {rate: rare_population(rate) for rate in LABELS}
    samples, results = {}, []
    for rate, probability in populations.items():
        for trial in range(TRIALS):
            is_yes = random.random(len(probability)) < probability
            settings = {"delta": 1 - GUARANTEE, "target": RECALL, "budget": LABELS[rate]}
            highest, rows = bargain_peer.highest_dismissed(
                probability, is_yes, seed=trial, **settings
            )
            sample = samples[f"{rate}:{trial}"] = pd.DataFrame(
                {"prediction_id": rows, "probability": probability[rows], "outcome": is_yes[rows]}
            )
            results.append(("BARGAIN", rate, highest))
            results += [(f"MAPIE, {grid} steps", rate, mapie(sample, grid)) for grid in GRIDS]

    predictions = pd.concat(sample.assign(model_id=name) for name, sample in samples.items())
    project = Project(folder, {"target_recall": RECALL}, predictions=predictions)
    project.run("--select", "+int_confidence__thresholds")
    for row in project.rows("from int_confidence__thresholds"):
        highest = (1 - (row["threshold"] or 1)) / 2
        results.append(("dbt_confidence", row["model_id"].split(":")[0], highest))

    judged = pd.DataFrame(
        [(name, rate, *dismissal(populations[rate], highest)) for name, rate, highest in results],
        columns=["method", "rate", "dismissed", "recall"],
    )
    print_header("method", *(f"{x} at {rate}" for rate in LABELS for x in ("dismissed", "misses")))
    for method, rows in judged.groupby("method"):
        by_rate = [rows[rows.rate == rate] for rate in LABELS]
        figures = [x for own in by_rate for x in (own.dismissed, own.recall < RECALL)]
        print_row(method, *(f"{figure.mean():.1%}" for figure in figures))
