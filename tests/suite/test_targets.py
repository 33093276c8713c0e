"""Recall, costs, tolerance, and the tables that show what a target gives."""

import numpy as np
import pandas as pd
import pytest
from harness import Project
from scipy.special import expit, logit
from scipy.stats import binomtest

RANDOM = np.random.default_rng(0)
LABELLED, OPEN = 8000, 4000
TRUTH = expit(RANDOM.normal(-3.5, 2.2, LABELLED + OPEN))
IS_YES = RANDOM.random(len(TRUTH)) < TRUTH
OVERCONFIDENT = expit(2 * logit(TRUTH))
VALUE = RANDOM.choice([1.0, 50_000.0], len(TRUTH))
COSTS = {"review": 2, "wrong_yes": 5, "wrong_no": 100}
TRIED = [0.9, 0.95, 0.98]


def model(model_id, outcome, labelled=LABELLED, **columns):
    row = np.arange(len(outcome))
    return pd.DataFrame(
        {
            "model_id": model_id,
            "prediction_id": row,
            "predicted_at": pd.Timestamp("2026-01-01") + pd.to_timedelta(row // 100, "D"),
            "outcome": pd.Series(outcome).astype(str).where(row < labelled),
        }
        | columns
    )


def noul(model_id, probability=TRUTH, **columns):
    return model(model_id, IS_YES, probability=probability, **columns)


def listed(model_id, kind, options, chances):
    outcome = np.array(options)[(chances.cumsum(axis=1) < RANDOM.random((len(chances), 1))).sum(1)]
    lists = {"options": [options] * len(chances), "probabilities": list(chances)}
    return model(model_id, outcome, 3000, kind=kind, **lists)


MODELS = {
    "recall": {"target_recall": 0.9},
    "both": {"target_recall": 0.9, "target_accuracy": 0.9},
    "trivial": {"target_accuracy": 0.85},
    "waived": {"target_accuracy": 0.85, "target_recall": 0},
    "fraud": {"target_recall": {"Fraud": 0.95}, "stakes": 0},
    "costs": {"costs": COSTS},
    "costs, few labels": {"costs": COSTS},
    "costs and recall": {"costs": COSTS, "target_recall": 0.95},
    "by value": {"costs": {"review": 2, "wrong": "value_at_stake"}},
    "low cut": {"target_accuracy": 0.9, "target_recall": 0, "standard_above": 0.048},
    "exact": {"target_accuracy": 0.9},
    "within one": {"target_accuracy": 0.9, "tolerance": 1},
    "segments": {"target_accuracy": 0.94, "target_recall": 0},
    **{f"at {target}": {"target_accuracy": target} for target in TRIED},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    levels = np.exp(-1.2 * (np.arange(5) - RANDOM.uniform(0, 4, (4000, 1))) ** 2)
    levels /= levels.sum(axis=1, keepdims=True)
    is_old = np.arange(len(TRUTH)) % 10 == 0
    in_bands = np.where(is_old, RANDOM.random(len(TRUTH)) < 0.2, IS_YES & (TRUTH > 0.05))
    plain = ["recall", "both", "trivial", "waived", "low cut", "untargeted"]
    predictions = [
        *map(noul, [*plain, *(f"at {target}" for target in TRIED)]),
        *(noul(name, OVERCONFIDENT) for name in ["costs", "costs and recall"]),
        noul("costs, few labels", OVERCONFIDENT, labelled=50),
        noul("by value", value_at_stake=np.where(np.arange(len(TRUTH)) % 50, VALUE, np.nan)),
        model("segments", in_bands, probability=TRUTH, segment=np.where(is_old, "old", "young")),
        listed("fraud", "choice", ["a", "b", "fraud"], RANDOM.dirichlet([0.2, 0.2, 0.04], 4000)),
        *(listed(name, "score", list("vwxyz"), levels) for name in ["exact", "within one"]),
    ]
    settings = {"rank_by": "confidence", "models": MODELS}
    folder = tmp_path_factory.mktemp("targets")
    return Project(folder, settings, predictions=pd.concat(predictions)).run()


def table(project, name, model_id, order="all"):
    return project.frame(f"from confidence_{name} where model_id = ? order by {order}", model_id)


def scores(project, model_id):
    return table(project, "scores", model_id, "prediction_id::int")


def true_recall(rows):
    return 1 - TRUTH[rows.action == "monitor_only"].sum() / TRUTH.sum()


@pytest.mark.parametrize(
    ("model_id", "target"),
    [("recall", 0.9), ("both", 0.9), ("trivial", 0.85), ("costs and recall", 0.95)],
)
def test_recall_is_kept_and_little_is_wasted(project, model_id, target):
    rows = scores(project, model_id)
    assert target <= true_recall(rows) < target + 0.05
    assert rows.is_certified[rows.action == "monitor_only"].all()
    measured = 1 - (rows.action == "monitor_only")[:LABELLED][IS_YES[:LABELLED]].mean()
    assert table(project, "metrics", model_id).recall[0] == pytest.approx(measured)


def test_a_trivial_target_says_so_and_can_be_waived(project):
    [reason] = table(project, "thresholds", "trivial").query("promise == 'recall'").reason
    assert reason.startswith('Always answering "false" would be right')
    assert "recall" not in set(table(project, "thresholds", "waived").promise)
    assert true_recall(scores(project, "waived")) < 0.7


def test_recall_alone_certifies_no_intervention(project):
    acted = scores(project, "recall").query("action.str.endswith('intervention')")
    assert len(acted) and not acted.is_certified.any() and acted.confidence_score.min() >= 80


def test_recall_of_one_option(project):
    rows = scores(project, "fraud")
    frauds = rows[rows.outcome == "fraud"]
    dismissed = ~frauds.requires_human_review & (frauds.answer != "fraud")
    assert 0 < dismissed.mean() < 0.05 and rows.is_certified.mean() > 0.3


def test_costs_come_within_5_percent_of_knowing_the_truth(project):
    rows = scores(project, "costs")[LABELLED:]
    p = TRUTH[LABELLED:]
    each = np.array([np.full(OPEN, COSTS["review"]), 5 * (1 - p), 100 * p])
    taken = np.select([rows.requires_human_review, rows.action != "monitor_only"], [0, 1], 2)
    ratio = each[taken, np.arange(OPEN)].sum() / each.min(axis=0).sum()
    print("cost against the best policy", ratio)
    assert ratio < 1.05
    metrics = table(project, "metrics", "costs")
    assert metrics.saving[0] == pytest.approx(2 - each.min(axis=0).mean(), abs=0.2)


def test_with_costs_the_answer_acted_on_is_the_cheapest(project):
    actions = table(project, "actions", "costs")
    assert ((actions.answer == "false") == (actions.action == "monitor_only")).all()
    held = scores(project, "costs").query("answer == 'false' and probability > 0.001")
    assert set(held.review_rule.dropna()) == {"costs"}


def test_with_too_little_to_calibrate_a_person_decides(project):
    rows = scores(project, "costs, few labels")
    assert set(rows.review_rule) == {"costs"} and "Too few" in rows.human_review_reason[0]


def test_a_cost_may_be_the_value_at_stake(project):
    rows = scores(project, "by value")
    held = rows.groupby(rows.value_at_stake.fillna(-1)).requires_human_review.mean()
    assert (held[-1], held[1]) == (1, 0) and held[50_000] > 0.99
    assert set(table(project, "actions", "by value").value_at_stake) >= {1}


def test_only_the_action_that_was_certified_is_called_so(project):
    rows = scores(project, "low cut")
    assert rows.is_certified.any() and (rows.review_rule == "other_action").any()
    assert ((rows.answer == "false") == (rows.action == "monitor_only"))[rows.is_certified].all()


def test_tolerance(project):
    exact, near = (
        scores(project, name).dropna(subset="outcome") for name in ("exact", "within one")
    )
    apart = (near.answer.map(ord) - near.outcome.map(ord)).abs()
    assert (near.is_correct == (apart <= 1)).all()
    assert exact.is_certified.mean() < 0.1 < 0.5 < near.is_certified.mean()


@pytest.mark.parametrize("target", TRIED)
def test_a_tradeoff_equals_a_real_run(project, target):
    real = scores(project, f"at {target}")
    [row] = (
        table(project, "tradeoffs", "untargeted").query("target_accuracy == @target").itertuples()
    )
    assert row.automated_share == pytest.approx(real.is_certified.mean()) != 0
    metrics = table(project, "metrics", f"at {target}")
    assert (row.recall, row.accuracy) == pytest.approx(
        (metrics.recall[0], metrics.automated_accuracy[0])
    )
    assert row.reviews_per_day == pytest.approx(100 * (1 - 0.98 * row.automated_share))


def test_segments_show_what_a_certificate_averages_over(project):
    rows = table(project, "segments", "segments").query("dimension == 'segment'")
    assert rows.is_under_target.tolist() == [True, False]
    tried = scores(project, "segments").query("segment == 'old' and is_evidence and is_certified")
    interval = binomtest(int(tried.is_correct.sum()), len(tried)).proportion_ci(method="wilson")
    assert (rows.accuracy_low.iloc[0], rows.accuracy_high.iloc[0]) == pytest.approx(interval)
    assert set(table(project, "segments", "recall").dimension) == {"answer"}
