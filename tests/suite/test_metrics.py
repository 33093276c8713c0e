"""The calibration tables, metrics, accuracy curve and drift, against scikit-learn and SciPy."""

import datetime

import numpy as np
import pandas as pd
import pytest
from harness import Project
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

RANDOM = np.random.default_rng(0)
Z = RANDOM.normal(0, 1.5, 4000)
P, Y = expit(2 * Z), RANDOM.random(4000) < expit(Z)
CONFIDENCE, CORRECT = np.abs(2 * P - 1), (P > 0.5) == Y
DAYS = pd.Timestamp("2023-11-15") + pd.to_timedelta(np.arange(4000) // 40, "D")
PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def model(model_id, probability, outcome, **columns):
    ids = np.arange(len(probability))
    rows = {"prediction_id": ids, "entity_id": ids, "probability": probability}
    return pd.DataFrame(
        {"model_id": model_id, "outcome": pd.array(outcome, "boolean")} | rows | columns
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    later = np.arange(4000) >= 2000
    predictions = [
        *(model(name, P, Y, predicted_at=DAYS) for name in ["uniform", "quantile", *PERIODS]),
        model("ties", P.round(1), Y),
        model("last bin", [0.95, 1], [True, False]),
        model("one row", [0.9], [True]),
        model("one entity", [0.9] * 12, [True] * 12, entity_id=0, predicted_at=DAYS[:480:40]),
        model("right first", [0.9, 0.9], [True, False]),
        model("wrong first", [0.9, 0.9], [False, True]),
        model("unlabelled", [0.9, 0.2], [None, None]),
        model(
            "drifting",
            np.where(later, expit(Z / 2), P),
            np.where(later, None, Y),
            predicted_at=np.where(later, DAYS[-1], DAYS[0]),
        ),
    ]
    models = {name: {"period": name} for name in PERIODS} | {
        "quantile": {"bin_strategy": "quantile", "bins": 8},
        "ties": {"bin_strategy": "quantile", "bins": 20},
    }
    folder = tmp_path_factory.mktemp("metrics")
    return Project(folder, {"models": models}, predictions=pd.concat(predictions)).run()


def table(project, name, model_id, order="all"):
    return project.frame(f"from confidence_{name} where model_id = ? order by {order}", model_id)


def metrics(project, model_id):
    return project.row("from confidence_metrics where model_id = ?", model_id)


@pytest.mark.parametrize(("strategy", "bins"), [("uniform", 10), ("quantile", 8)])
def test_bins_match_scikit_learn(project, strategy, bins):
    rows = table(project, "calibration", strategy)
    actual, predicted = calibration_curve(Y, P, n_bins=bins, strategy=strategy)
    assert rows.actual_rate.tolist() == pytest.approx(actual)
    assert rows.predicted_rate.tolist() == pytest.approx(predicted)
    edges = [*rows.probability_bin_start, 1]
    assert rows.probability_bin_end.tolist() == edges[1:]
    assert rows.total_predictions.tolist() == np.histogram(P, edges)[0].tolist()
    assert (rows.calibrated_rate - rows.actual_rate).abs().max() < 0.07
    for row in rows.itertuples():
        interval = binomtest(row.actual_positives, row.total_predictions).proportion_ci(
            method="wilson"
        )
        assert (row.actual_rate_low, row.actual_rate_high) == pytest.approx(interval)

    gaps, summary = np.abs(actual - predicted), metrics(project, strategy)
    assert summary["ece"] == pytest.approx(np.average(gaps, weights=rows.total_predictions))
    assert summary["mce"] == pytest.approx(gaps.max())
    assert summary["mean_calibration_error"] == pytest.approx(gaps.mean())


def test_quantile_bins_keep_ties_together(project):
    rows = table(project, "calibration", "ties")
    edges = [*rows.probability_bin_start, 1.1]
    assert rows.total_predictions.tolist() == np.histogram(P.round(1), edges)[0].tolist()


@pytest.mark.parametrize(("model_id", "p"), [("uniform", P), ("ties", P.round(1))])
def test_metrics_match_scikit_learn(project, model_id, p):
    scores = table(project, "scores", model_id, "prediction_id::int")
    automated = ~scores.requires_human_review
    expected = {
        "labelled": 4000,
        "accuracy": sklearn.accuracy_score(Y, p > 0.5),
        "brier": sklearn.brier_score_loss(Y, p),
        "log_loss": sklearn.log_loss(Y, p),
        "auroc": sklearn.roc_auc_score(Y, p),
        "calibrated_brier": sklearn.brier_score_loss(Y, scores.calibrated_probability),
        "calibrated_log_loss": sklearn.log_loss(Y, scores.calibrated_probability),
        "automated_share": automated.mean(),
        "automated_accuracy": scores.is_correct[automated].mean(),
        "mean_set_size": scores.prediction_set.map(len).mean(),
        "set_coverage": np.mean([row.outcome in row.prediction_set for row in scores.itertuples()]),
    }
    found = metrics(project, model_id)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_known_answers(project):
    assert metrics(project, "last bin")["ece"] == pytest.approx(0.475)
    assert metrics(project, "one row")["auroc"] is None
    assert metrics(project, "right first")["aurc"] == metrics(project, "wrong first")["aurc"] == 0.5
    risks = np.cumsum(~CORRECT[np.argsort(-CONFIDENCE)]) / np.arange(1, 4001)
    assert metrics(project, "uniform")["aurc"] == pytest.approx(risks.mean())
    unlabelled = metrics(project, "unlabelled")
    assert (unlabelled["predictions"], unlabelled["labelled"], unlabelled["ece"]) == (2, 0, None)


@pytest.mark.parametrize("model_id", ["one row", "one entity"])
def test_intervals_count_an_entity_once(project, model_id):
    for name in ("metrics", "accuracy_curve", "drift", "calibration", "calibration_history"):
        [row] = table(project, name, model_id).to_dict("records")
        rate = "actual_rate" if "calibration" in name else "accuracy"
        assert (row[f"{rate}_low"], row[f"{rate}_high"]) == pytest.approx((0.207, 1), abs=5e-4)


@pytest.mark.parametrize("period", PERIODS)
def test_history_and_drift_follow_the_calendar(project, period):
    periods = DAYS.to_period(PERIODS[period])
    expected = pd.Series(Y).groupby([periods.start_time, periods.end_time.normalize()]).sum()
    history = table(project, "calibration_history", period)
    positives = history.groupby(["period_start", "period_end"]).actual_positives.sum()
    assert positives.to_dict() == expected.to_dict()
    drift = table(project, "drift", period)
    assert list(zip(drift.period_start, drift.period_end, strict=True)) == list(expected.index)
    assert drift.accuracy.tolist() == pytest.approx(
        pd.Series(CORRECT).groupby(periods).mean().tolist()
    )


def test_calibration_spans_its_evidence(project):
    span = project.row(
        "select distinct period_start, period_end from confidence_calibration where model_id = ?",
        "day",
    )
    assert list(span.values()) == [datetime.date(2023, 11, 15), datetime.date(2024, 2, 22)]


def test_the_accuracy_curve_is_exact_at_each_threshold(project):
    rows = table(project, "accuracy_curve", "uniform")
    assert len(rows) == 100
    for row in rows.itertuples():
        above = row.threshold - 1e-11 <= CONFIDENCE
        assert (row.coverage, row.accuracy) == pytest.approx((above.mean(), CORRECT[above].mean()))


def test_drift_shows_a_shift_before_any_outcome(project):
    first, second = table(project, "drift", "drifting").itertuples()
    assert first.estimated_accuracy == pytest.approx(first.accuracy, abs=0.02)
    assert np.isnan([first.confidence_shift, first.confidence_psi, second.accuracy]).all()
    assert second.estimated_accuracy < first.estimated_accuracy - 0.1
    assert second.confidence_shift == pytest.approx(second.mean_confidence - first.mean_confidence)
    before, after = (
        (np.histogram(confidence, 10, (0, 1))[0] + 0.5) / 2005
        for confidence in (CONFIDENCE[:2000], np.abs(2 * expit(Z[2000:] / 2) - 1))
    )
    assert second.confidence_psi == pytest.approx(((after - before) * np.log(after / before)).sum())
    assert table(project, "drift", "month").confidence_psi.max() < 0.1
