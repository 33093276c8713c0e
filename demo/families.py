"""Synthetic families of a school co-op, and a model really trained to say who will leave."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS = ["engagement_score", "attendance_score", "tenure_score", "volunteer_hours"]
FEATURES = [*NUMBERS, "plan"]
TODAY = pd.Timestamp("2026-09-01")


def simulate(rng: np.random.Generator, count: int, prefix: str) -> pd.DataFrame:
    involvement = rng.normal(size=count)

    def scale(mean: float, pull: float, noise: float, low: float, high: float) -> np.ndarray:
        return np.clip(mean + pull * involvement + rng.normal(0, noise, count), low, high).round()

    families = pd.DataFrame(
        {
            "engagement_score": scale(55, 14, 7, 10, 90),
            "attendance_score": scale(75, 8, 7, 0, 100),
            "tenure_score": scale(60, 6, 14, 20, 100),
            "volunteer_hours": scale(12, 3, 3, 0, 40),
            "plan": rng.choice(["full_time", "part_time"], count, p=[0.65, 0.35]),
        },
        index=pd.Index([f"{prefix}{n:03}" for n in range(1, count + 1)], name="family_id"),
    )
    log_odds = (
        -1.4
        - 0.11 * (families.engagement_score - 55)
        - 0.07 * (families.attendance_score - 75)
        - 0.02 * (families.tenure_score - 60)
        + 0.7 * (families.plan == "part_time")
    )
    families["outcome"] = rng.random(count) < expit(log_odds)
    return families


def train(classifier: object, cases: pd.DataFrame) -> Pipeline:
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]),
    )
    return make_pipeline(columns, classifier).fit(cases[FEATURES], cases.outcome)


def risk(model: Pipeline, families: pd.DataFrame) -> np.ndarray:
    return np.asarray(model.predict_proba(families[FEATURES])[:, 1].round(2))


def add_stories(rng: np.random.Generator, now: pd.DataFrame, model: Pipeline) -> None:
    """Give the first families of this term something to show."""
    candidates = simulate(rng, 5000, "")
    for twin, pool in [("F001", candidates), ("F002", candidates.assign(volunteer_hours=np.nan))]:
        now.loc[twin, FEATURES] = pool.loc[risk(model, pool) == 0.87, FEATURES].iloc[0]
    now.loc["F002", "features_updated_at"] = TODAY - pd.Timedelta(days=45)
    now.loc["F003", "engagement_score"] = np.nan
    now.loc["F004", "volunteer_hours"] = 720  # minutes, typed as hours
    now.loc["F005", "engagement_score"] = 4
    now.loc["F006", "tenure_score"] = 8
    now.loc["F007", "plan"] = "scholarship"


def tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(8)
    cases, past, now = simulate(rng, 600, "T"), simulate(rng, 600, "P"), simulate(rng, 80, "F")
    model = train(LogisticRegression(), cases)
    forest = train(RandomForestClassifier(min_samples_leaf=5, random_state=0), cases)

    past["predicted_at"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(
        rng.integers(0, 180, len(past)), "D"
    )
    now["predicted_at"] = TODAY
    for term in (past, now):
        term["features_updated_at"] = term.predicted_at - pd.Timedelta(days=1)
    add_stories(rng, now, model)

    families = pd.concat([past, now])
    families["probability"] = risk(model, families)
    families.loc["F008", "probability"] = np.nan  # the scoring job failed on this one
    families["tuition"] = np.where(families.plan == "full_time", 4800, 2400)

    second = pd.Series(risk(forest, families), families.index)
    opinions = pd.DataFrame(
        {"method": "forest", "predicted_outcome": second > 0.5, "confidence": abs(2 * second - 1)}
    )
    opinions.loc["F002"] = ["coordinator", False, 0.9]

    resampled = [
        train(LogisticRegression(), cases.sample(frac=1, replace=True, random_state=seed))
        for seed in range(10)
    ]
    draws = pd.concat(
        pd.DataFrame({"draw_id": number, "probability": risk(member, now)}, now.index)
        for number, member in enumerate(resampled)
    )

    observed = past[["outcome"]].assign(
        observed_at=past.predicted_at + pd.Timedelta(days=60), source="observed"
    )
    reviewed = now.loc[["F009"], ["outcome"]].assign(observed_at=TODAY, source="review")

    outcomes = pd.concat([observed, reviewed]).assign(model_id="family_risk")
    return {
        "families": families.drop(columns="outcome").reset_index(),
        "training_cases": cases.reset_index(names="case_id"),
        "second_opinions": opinions.reset_index(names="prediction_id"),
        "draws": draws.reset_index(names="prediction_id"),
        "outcomes": outcomes.reset_index(names="prediction_id"),
    }
