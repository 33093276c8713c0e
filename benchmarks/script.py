"""What a user could write in place of the package: `python -m benchmarks.script FILE SEARCHER`.

It does the package's work on the yes-or-no predictions of `data.churn`, with Polars, scikit-learn,
SciPy and MAPIE: it checks ids and values, certifies on the newest complete days unless they show a
shift or a fall, learns a ranking if there are features, and stores the same tables.
"""

import sys
import warnings

import duckdb
import numpy as np
import polars as pl
from mapie.risk_control import BinaryClassificationController
from scipy.special import expit, logit
from scipy.stats import chi2_contingency
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchmarks.script_tables import tables
from benchmarks.searchers import PEERS, K, scaled

TARGET, GUARANTEE, COVERAGE, AUDIT_RATE = 0.95, 0.9, 0.9, 0.02
NEWEST_LABELS, RANKING_LABELS, RECORD_LABELS = 200_000, 20_000, 2000
OTHER_TARGETS = [0.8, 0.85, 0.9, 0.93, 0.96, 0.97, 0.98, 0.99]
WEIGHTS = {
    "model_confidence": 0.3,
    "data_quality": 0.2,
    "training_similarity": 0.2,
    "ensemble_consensus": 0.2,
    "historical_accuracy": 0.1,
}
col = pl.col


def read(warehouse: duckdb.DuckDBPyConnection) -> pl.DataFrame:
    rows = warehouse.sql("""
        select *, ('0x' || left(sha1(prediction_id::text), 12))::bigint as hash from predictions
    """)
    frame = pl.DataFrame(rows)
    assert frame["prediction_id"].is_unique().all() and frame["probability"].is_between(0, 1).all()
    return frame.with_columns(
        prediction_id=col.prediction_id.cast(pl.String),
        answer=col.probability > 0.5,
        confidence=(2 * col.probability - 1).abs(),
        is_correct=col.outcome == (col.probability > 0.5),
        fold=pl.when(col.outcome.is_null()).then(5).otherwise(col.hash % 5),
        tenth=(col.probability * 10).cast(pl.Int8).clip(0, 9),
        is_audit=col.hash < AUDIT_RATE * 2**48,
    )


def add_neighbors(rows: pl.DataFrame, cases: pl.DataFrame, searcher: str) -> pl.DataFrame:
    features = pl.concat(x.select(col(r"^f\d+$")) for x in (cases, rows))
    known, queries = scaled(features.to_numpy().T, len(cases))
    search = PEERS[searcher](known)
    # The sample leaves itself out, as its own nearest case.
    reference = np.sort(search(known[:10_000])[0][:, 1:].mean(axis=1))
    typical, far = np.quantile(reference, [0.5, 0.99])
    distances, found = search(queries)
    mean, votes = distances.mean(axis=1), cases["outcome"].to_numpy()[found].mean(axis=1)
    backing = np.where(rows["answer"], votes, 1 - votes)
    ids = cases["case_id"].cast(pl.String).gather(found.ravel())
    return rows.with_columns(
        neighbor_ids=ids.reshape((-1, K)),
        mean_distance=mean,
        neighbor_outcomes=cases["outcome"].gather(found.ravel()).reshape((-1, K)),
        backing=backing,
        data_quality=100.0,
        training_similarity=np.clip(100 - 50 * (mean - typical) / (far - typical), 0, 100),
        ensemble_consensus=np.where(backing > 0.5, 50 * (rows["confidence"] + backing), 30),
        has_edge_case=mean > far,
    )


def add_calibration(rows: pl.DataFrame) -> pl.DataFrame:
    """Cross-fitted, from counts: a track record, Platt's curve and conformal cutoffs."""
    labelled = rows.filter(col.fold < 5).with_columns(x=(logit(col.probability) * 50).round())
    recent = labelled.filter(col.predicted_at >= col.predicted_at.top_k(RECORD_LABELS).min())
    labelled = labelled.select("fold", "x", "outcome", "probability")
    counts = labelled.group_by("fold", "x", "outcome").len()
    fitted = []
    for fold in range(6):
        seen = counts.filter(col.fold != fold)
        curve = LogisticRegression(alpha=1e-6).fit(seen["x",] / 50, seen["outcome"], seen["len"])
        cutoffs = labelled.filter(col.fold != fold).select(
            yes_cutoff=col.probability.filter(col.outcome).quantile(1 - COVERAGE),
            no_cutoff=col.probability.filter(~col.outcome).quantile(COVERAGE),
        )
        others = recent.filter(col.fold != fold)
        record = others.group_by("tenth").agg(historical_accuracy=100 * col.is_correct.mean())
        line = {"slope": curve.coef_[0, 0], "intercept": curve.intercept_[0]}
        fitted.append(record.with_columns(fold=fold, **line).join(cutoffs, how="cross"))
    rows = rows.join(pl.concat(fitted), on=["fold", "tenth"], how="left", maintain_order="left")
    calibrated = expit(col.slope * logit(col.probability) + col.intercept)
    has_yes = col.answer | (col.probability >= col.yes_cutoff)
    has_no = ~col.answer | (col.probability <= col.no_cutoff)
    sets = pl.Series([["false"], ["true"], ["false", "true"]])
    return rows.with_columns(
        model_confidence=100 * col.confidence,
        calibrated_probability=calibrated,
        prediction_set=pl.lit(sets).gather(2 * has_yes + has_no - 1),
    )


def add_rank(rows: pl.DataFrame) -> pl.DataFrame:
    """The confidence, unless a model of the neighbours' signals does clearly better."""
    if "backing" in rows.columns:
        signals = rows.select(-(1.0001 - col.confidence).log(), "backing", "mean_distance")
        labelled = rows["fold"].lt(5).arg_true().sample(RANKING_LABELS, seed=0)
        x, y = signals[labelled].to_numpy(), rows["is_correct"][labelled].to_numpy()
        fits = [LogisticRegression().fit(x[::2, :n], y[::2]) for n in (1, 3)]
        plain, full = (
            log_loss(y[1::2], f.predict_proba(x[1::2, : f.n_features_in_])) for f in fits
        )
        if full < 0.99 * plain:
            return rows.with_columns(rank=fits[1].predict_proba(signals.to_numpy())[:, 1])
    return rows.with_columns(rank=col.confidence)


def fair_sample(rows: pl.DataFrame) -> pl.DataFrame:
    """The newest labels of complete days, once the weeks have shown no shift and no fall."""
    days = rows.group_by("predicted_at").agg(share=(col.fold < 5).mean()).filter(col.share > 0.99)
    kept = ["predicted_at", "answer", "rank", "is_correct", "is_flagged"]
    complete = rows.select(kept).join(days, on="predicted_at", how="semi")
    sample = complete.top_k(NEWEST_LABELS, by="predicted_at")
    for watched, column in [(rows, "tenth"), (sample, "is_correct")]:
        weeks = watched.group_by(col.predicted_at.dt.truncate("1w"), column).len()
        counts = weeks.pivot(column, index="predicted_at").drop("predicted_at").fill_null(0)
        assert chi2_contingency(counts.to_numpy()).pvalue > 1e-5
    return sample.filter(~col.is_flagged)


def certify(rows: pl.DataFrame, target: float) -> float:
    confidence = rows["rank"].to_numpy()
    controller = BinaryClassificationController(
        lambda p: np.column_stack([1 - p, p]),
        "precision",
        target,
        1 - (1 - GUARANTEE) / 2,
        fwer_method="fixed_sequence",
        list_predict_params=np.quantile(confidence, np.arange(0, 0.8, 0.02)),
    )
    with warnings.catch_warnings(action="ignore"):
        controller.calibrate(confidence, rows["is_correct"].cast(pl.Int8).to_numpy())
    return float(np.min(controller.valid_predict_params, initial=np.inf))


def add_score(rows: pl.DataFrame) -> pl.DataFrame:
    weights = {name: weight for name, weight in WEIGHTS.items() if name in rows.columns}
    score = sum(col(name) * weight for name, weight in weights.items()) / sum(weights.values())
    rows = rows.with_columns(confidence_score=score.round(2))
    return rows.with_columns(is_flagged=col.has_edge_case | (col.confidence_score < 50))


def find_thresholds(rows: pl.DataFrame) -> pl.DataFrame:
    found = [
        {"target": target, "answer": answer, "threshold": certify(group, target)}
        for (answer,), group in fair_sample(rows).group_by("answer")
        for target in [TARGET, *OTHER_TARGETS]
    ]
    return pl.DataFrame(found)


def decide(rows: pl.DataFrame, thresholds: pl.DataFrame) -> pl.DataFrame:
    no, yes = thresholds.filter(target=TARGET).sort("answer")["threshold"]
    threshold, is_flagged = pl.when(col.answer).then(yes).otherwise(no), col.is_flagged
    is_held = is_flagged | (col.rank < threshold)

    def first(*pairs: tuple[pl.Expr | bool, str]) -> pl.Expr:
        words = pl.Enum([word for _, word in pairs])
        return pl.coalesce(pl.when(test).then(pl.lit(word, words)) for test, word in pairs)

    return (
        rows.lazy()
        .with_columns(
            entity_id=col.prediction_id,
            threshold=threshold,
            requires_human_review=is_held,
            is_certified=~is_held,
            status=first((col.fold < 5, "resolved"), (True, "open")),
            confidence_level=first(
                (col.confidence_score >= 80, "high"),
                (col.confidence_score >= 50, "medium"),
                (True, "low"),
            ),
            action=first(
                (is_flagged, "flag_for_immediate_review"),
                (is_held, "queue_for_review"),
                (col.probability > 0.8, "automatic_urgent_intervention"),
                (col.probability > 0.6, "automatic_standard_intervention"),
                (True, "monitor_only"),
            ),
            human_review_reason=pl.when(is_flagged)
            .then(
                pl.format(
                    "Score {} is under 50, or the row is unlike the training cases.",
                    col.confidence_score,
                )
            )
            .when(is_held)
            .then(
                pl.format(
                    "Confidence {} is under {}, the threshold certified for 95% accuracy.",
                    col.rank.round(6),
                    threshold.round(6),
                )
            ),
            final_answer=pl.coalesce(col.outcome, pl.when(~is_held).then(col.answer)),
            probability_correct=pl.when(col.answer)
            .then(col.calibrated_probability)
            .otherwise(1 - col.calibrated_probability),
        )
        .collect()
    )


def main(path: str, searcher: str) -> None:
    with duckdb.connect(path) as warehouse:
        rows = read(warehouse).with_columns(has_edge_case=False)
        if "f0" in rows.columns:
            rows = add_neighbors(rows, pl.DataFrame(warehouse.sql("from training_cases")), searcher)
        warehouse.execute("create schema if not exists script")
        rows = add_score(add_rank(add_calibration(rows)))
        thresholds = find_thresholds(rows)
        factors = [name for name in WEIGHTS if name in rows.columns]
        for name, table in tables(decide(rows, thresholds), thresholds, factors):
            warehouse.register("result", table.to_arrow())
            warehouse.execute(f"create or replace table script.{name} as from result")


if __name__ == "__main__":
    main(*sys.argv[1:])
