"""The tables against a plain NumPy reading of docs/scoring.md, on generated data."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from harness import Project

NUMBERS, OPTIONS = ["a", "b", "c"], np.array(["w", "x", "y", "z"])
WEIGHTS = np.array([0.3, 0.2, 0.2, 0.2, 0.1])
FACTORS = [
    "model_confidence",
    "data_quality",
    "training_similarity",
    "ensemble_consensus",
    "historical_accuracy",
]
KINDS = ["noul", "choice", "score"]


def features(rng, count):
    frame = pd.DataFrame(rng.normal(size=(count, 3)) * [1, 10, 100], columns=NUMBERS)
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    return frame.assign(plan=rng.choice(["p", "q", "r"], count))


def generate(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    outcomes = np.array(["false", "true"]) if kind == "noul" else OPTIONS
    count = 400
    rows = features(rng, count).assign(model_id=kind, kind=kind, prediction_id=range(count))
    rows["entity_id"] = [f"e{n}" for n in rng.integers(0, 250, count)]
    rows["outcome"] = pd.Series(rng.choice(outcomes, count)).mask(rng.random(count) < 0.4)
    rows["predicted_at"] = pd.Timestamp("2026-05-01 12:00")
    rows["features_updated_at"] = rows.predicted_at - pd.to_timedelta(
        rng.integers(0, 600, count), "h"
    )
    if kind == "noul":
        rows["probability"] = rng.random(count)
    else:
        rows["probabilities"] = list(rng.dirichlet([0.4] * 4, count))
        rows["options"] = [OPTIONS.tolist()] * count
    cases = features(rng, 300).assign(model_id=kind, case_id=range(300))
    cases["entity_id"] = [f"e{n}" for n in rng.integers(200, 400, len(cases))]
    return rows, cases.assign(outcome=rng.choice(outcomes, len(cases)))


def answer_of(row):
    """The answer, its probability as the bins see it, and the confidence."""
    if row.kind == "noul":
        return str(row.probability > 0.5).lower(), row.probability, abs(2 * row.probability - 1)
    ps, levels = row.probabilities, np.arange(4)
    if row.kind == "choice":
        confidence = (ps.max() - 1 / 4) / (1 - 1 / 4)
    else:
        confidence = 1 - ps @ abs(levels - ps.argmax()) / abs(levels - 1.5).mean()
    return OPTIONS[ps.argmax()], ps.max(), max(0, confidence)


def neighbors(rows, cases):
    known = cases[NUMBERS]
    scale = known.clip(known.quantile(0.01), known.quantile(0.99), axis=1).std(ddof=0)
    ours, theirs = ((f[NUMBERS].fillna(known.median()) / scale).to_numpy() for f in (rows, cases))
    distances = abs(ours[:, None] - theirs).sum(axis=2)
    distances += rows.plan.to_numpy()[:, None] != cases.plan.to_numpy()
    distances[rows.entity_id.to_numpy()[:, None] == cases.entity_id.to_numpy()] = np.inf
    nearest = distances.round(11).argsort(axis=1, kind="stable")[:, :10]
    return nearest, np.take_along_axis(distances, nearest, axis=1).mean(axis=1)


def reference(rows, cases):
    result = pd.DataFrame(map(answer_of, rows.itertuples()), columns=["answer", "p", "confidence"])
    result["model_confidence"] = 100 * result.confidence

    age = (rows.predicted_at.dt.normalize() - rows.features_updated_at.dt.normalize()).dt.days
    staleness = np.where(age > 7, np.minimum(30, 2 * age), 0)
    result["data_quality"] = 100 - 10 * rows[NUMBERS].isna().sum(axis=1) - staleness

    nearest, distance = neighbors(rows, cases)
    among_cases = neighbors(cases, cases)[1]
    m, t = np.quantile(among_cases, [0.5, 0.99])
    result["nearest"] = [list(map(str, ids)) for ids in nearest]
    result["training_similarity"] = np.clip(100 - 50 * (distance - m) / (t - m), 0, 100)
    further = (among_cases >= distance[:, None]).sum(axis=1)
    result["is_far"] = (1 + further) / (1 + len(cases)) <= 0.01

    tenth, correct = (result.p * 10).astype(int), rows.outcome == result.answer
    digests = rows.entity_id.map(lambda text: hashlib.sha1(text.encode()).digest())
    fold = digests.map(lambda digest: int.from_bytes(digest[:6], "big") % 5)
    fold = fold.where(rows.groupby("entity_id").outcome.transform("count") > 0, -1)
    for n, row in result.iterrows():
        votes = cases.outcome[nearest[n]].value_counts()
        agrees = votes.get(row.answer, 0) > max(votes.drop(row.answer, errors="ignore"), default=0)
        consensus = (row.model_confidence + 10 * votes.max()) / 2 if agrees else 30
        peers = correct[rows.outcome.notna() & (tenth == tenth[n]) & (fold != fold[n])]
        result.loc[n, "ensemble_consensus"] = consensus
        result.loc[n, "historical_accuracy"] = 100 * peers.mean() if len(peers) >= 5 else 50
    return result.assign(confidence_score=result[FACTORS] @ WEIGHTS)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    rows, cases = (pd.concat(parts) for parts in zip(*map(generate, KINDS), strict=True))

    # Twelve snapshots of each entity lie close together, but a new entity has no such twins.
    rng = np.random.default_rng(5)
    entities = features(rng, 400).fillna(0).assign(entity_id=[f"s{n}" for n in range(400)])
    snapshots = pd.concat([entities] * 12).assign(model_id="snapshots", outcome="true")
    snapshots[NUMBERS] += rng.normal(0, 0.01, (len(snapshots), 3))
    newcomers = features(rng, 3000).fillna(0).assign(model_id="snapshots", probability=0.9)

    return Project(
        tmp_path_factory.mktemp("reference"),
        {"features": [*NUMBERS, "plan"]},
        predictions=pd.concat([rows, newcomers.assign(prediction_id=range(10_000, 13_000))]),
        training_cases=pd.concat([cases, snapshots.assign(case_id=range(len(snapshots)))]),
    ).run()


@pytest.mark.parametrize("kind", KINDS)
def test_tables_agree_with_numpy(project, kind):
    expected = reference(*generate(kind))
    actual = project.frame(
        """
        select *, (model_id, prediction_id) in (
            select (model_id, prediction_id) from confidence_edge_cases
            where edge_case_type = 'out_of_distribution'
        ) as is_far
        from confidence_scores join confidence_neighbors using (model_id, prediction_id)
        where model_id = ? order by prediction_id::int
        """,
        kind,
    )
    assert list(actual.answer) == list(expected.answer)
    assert list(map(list, actual.neighbor_ids)) == list(expected.nearest)
    assert list(actual.is_far) == list(expected.is_far)
    for name in ["confidence", *FACTORS]:
        np.testing.assert_allclose(actual[name], expected[name], atol=1e-8, err_msg=name)
    np.testing.assert_allclose(actual.confidence_score, expected.confidence_score, atol=0.00501)


def test_snapshots_of_an_entity_do_not_make_newcomers_look_strange(project):
    flagged = project.row(
        "select count(*) as n from confidence_edge_cases where model_id = 'snapshots'"
    )
    assert 0.002 < flagged["n"] / 3000 < 0.025
