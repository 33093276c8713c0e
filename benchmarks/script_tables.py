"""The tables that `benchmarks.script` stores, each made only when it is asked for."""

import json
import uuid
from collections.abc import Iterator
from datetime import datetime

import polars as pl
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

col = pl.col
KEYS = ["model_id", "prediction_id", "entity_id", "predicted_at", "answer", "action"]
WORKING = ["hash", "fold", "tenth", "slope", "intercept", "yes_cutoff", "no_cutoff", "is_flagged"]
NEAR = ["neighbor_ids", "mean_distance", "neighbor_outcomes", "backing"]
SETTINGS = json.dumps({f"setting_number_{n}": 0.5 for n in range(32)})
"""About as long as the settings that the package logs with each decision."""

Tables = Iterator[tuple[str, pl.DataFrame]]


def tables(rows: pl.DataFrame, thresholds: pl.DataFrame, factors: list[str]) -> Tables:
    waiting = rows.filter(col.fold == 5)
    yield "scores", rows.drop(*WORKING, *NEAR, pl.selectors.matches(r"^f\d+$"), strict=False)
    if "backing" in rows.columns:
        yield "neighbors", rows.select("model_id", "prediction_id", *NEAR[:2], "backing")
    yield "actions", waiting.filter(col.is_certified).select(*KEYS, "confidence_score")
    yield "decision_log", log(waiting)
    yield "review_queue", queue(waiting.filter(col.requires_human_review | col.is_audit), factors)
    yield from summaries(rows, thresholds)


def log(waiting: pl.DataFrame) -> pl.DataFrame:
    decided = ["confidence", "confidence_score", "threshold", "human_review_reason"]
    run = {"run_id": str(uuid.uuid4()), "package_version": "1", "settings": SETTINGS}
    constants = {name: pl.lit(text, pl.Enum([text])) for name, text in run.items()}
    return waiting.select(*KEYS, *decided, revision=1, decided_at=datetime.now(), **constants)


def queue(held: pl.DataFrame, factors: list[str]) -> pl.DataFrame:
    tier = pl.when(col.is_audit).then(1).when(col.is_flagged).then(2).otherwise(3)
    shown = ["is_audit", "human_review_reason", "probability", "probability_correct"]
    shown += ["prediction_set", "confidence_score", "confidence_level"]
    columns = [pl.struct(factors).struct.json_encode().alias("confidence_factors")]
    if "backing" in held.columns:
        cases = [
            pl.struct(
                case_id=col.neighbor_ids.arr.get(n), outcome=col.neighbor_outcomes.arr.get(n)
            ).struct.json_encode()
            for n in range(held["neighbor_ids"].arr.len()[0])
        ]
        details = pl.format("[{}]", pl.concat_str(cases, separator=","))
        columns += [col.neighbor_ids, col.backing, details.alias("similar_case_details")]
    ordered = held.sort(tier, col.probability_correct)
    return ordered.select(*KEYS, *shown, *columns).with_row_index("priority", 1)


def summaries(rows: pl.DataFrame, thresholds: pl.DataFrame) -> Tables:
    month, automated = col.predicted_at.dt.truncate("1mo"), col.is_certified.mean()
    evidence = rows.select(
        month,
        "tenth",
        "probability",
        "calibrated_probability",
        "confidence",
        "outcome",
        "is_correct",
    ).drop_nulls()
    rates = {"total": pl.len(), "predicted": col.probability.mean(), "actual": col.outcome.mean()}
    bins = evidence.group_by("tenth").agg(**rates)
    curve = evidence.sort("confidence", descending=True).select(
        "confidence", accuracy=col.is_correct.cum_sum() / col.is_correct.cum_count()
    )
    yield "calibration", bins
    yield "calibration_history", evidence.group_by("predicted_at", "tenth").agg(**rates)
    yield "accuracy_curve", curve.gather_every(len(curve) // 100)
    yield "thresholds", thresholds

    means = [col.is_correct.mean(), col.probability_correct.mean(), col.confidence.mean()]
    yield "drift", rows.group_by(month).agg(pl.len(), automated, *means)
    accuracy = col.is_correct.filter(col.is_certified).mean()
    yield "segments", rows.group_by("answer").agg(pl.len(), automated, accuracy)

    shares = [
        rows.select(((col.answer == answer) & (col.rank >= threshold)).mean()).item()
        for _, answer, threshold in thresholds.rows()
    ]
    yield "tradeoffs", thresholds.with_columns(share=pl.Series(shares)).group_by("target").sum()

    scores = {
        f"{name}_{score.__name__}": score(evidence["outcome"], evidence[name])
        for name in ("probability", "calibrated_probability")
        for score in (brier_score_loss, log_loss)
    }
    yield (
        "metrics",
        bins.select(
            ece=(col.total * (col.predicted - col.actual).abs()).sum() / col.total.sum(),
            auroc=roc_auc_score(evidence["outcome"], evidence["probability"]),
            aurc=1 - curve["accuracy"].sum() / len(curve),
            **scores,
        ),
    )
