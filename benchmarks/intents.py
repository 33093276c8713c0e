"""Route clinc/oos-eval's queries to 150 intents while out-of-scope ones surge.

A logistic regression on the training queries' embeddings gives its top five intents. The other
queries arrive over five days. The first day's have outcomes, and before the last day the queue's
audit items get their true answers. What is automated is judged by truths that the package has not
seen. No intent is right for an out-of-scope query.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import Project
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from benchmarks.measure import print_header, print_row
from benchmarks.sentences import as_lists, clinc, clinc_texts, embed

TARGET, TOP = 0.95, 5
DAYS = {  # queries in scope, and out of it
    "labelled": (3000, 93),
    "calm": (970, 30),
    "rising": (900, 100),
    "surge": (1400, 600),
    "after the audit": (875, 375),
}
START = np.datetime64("2026-01-01")
AUDIT = """
    select model_id, prediction_id::int as prediction_id, 'review' as source
    from confidence_review_queue where is_audit
"""
MODELS = {"with the embedding": {}, "without": {"features": []}}


def percent(flags: np.ndarray) -> str:
    return f"{flags.mean():.1%}" if len(flags) else "none"


def main(folder: Path) -> None:
    parts = clinc()
    vectors = embed(clinc_texts())
    truths = np.array([intent for part in parts.values() for _, intent in part])
    is_case = np.repeat([name == "train" for name in parts], [*map(len, parts.values())])
    classifier = LogisticRegression(alpha=1 / 30, max_iter=40).fit(
        vectors[is_case], truths[is_case]
    )

    rng = np.random.default_rng(0)
    days = np.full(len(truths), -1)
    for pool, counts in zip(
        [~is_case & (truths != "oos"), truths == "oos"], np.transpose([*DAYS.values()]), strict=True
    ):
        drawn = rng.permutation(np.flatnonzero(pool))[: counts.sum()]
        days[drawn] = np.repeat(range(len(DAYS)), counts)

    def predictions(model_id: str, rows: np.ndarray) -> pa.Table:
        chances = classifier.predict_proba(vectors[rows])
        top = np.argsort(-chances, axis=1)[:, :TOP]
        return pa.table(
            {
                "model_id": [model_id] * len(rows),
                "question": [model_id] * len(rows),
                "prediction_id": rows,
                "predicted_at": START + days[rows].astype("timedelta64[D]"),
                "options": as_lists(classifier.classes_[top]),
                "probabilities": as_lists(np.take_along_axis(chances, top, axis=1)),
                "option_count": [len(classifier.classes_)] * len(rows),
                "outcome": pa.array(truths[rows], mask=days[rows] > 0),
                "embedding": as_lists(vectors[rows]),
            }
        )

    cases = np.flatnonzero(is_case)
    known = {"case_id": cases, "outcome": truths[cases], "embedding": as_lists(vectors[cases])}
    settings = {"target_accuracy": TARGET, "outcomes_are_random": True, "models": MODELS}
    settings["features"] = {"embedding": {"type": "embedding"}}
    project = Project(folder, settings, training_cases=pa.table(known))

    print_header("day", "out of scope", "model", "automated", "of those, right")
    for day, (name, (usual, strange)) in list(enumerate(DAYS.items()))[1:]:
        rows = np.flatnonzero((days >= 0) & (days <= day))
        project.load(predictions=pa.concat_tables(predictions(model, rows) for model in MODELS))
        if name == "after the audit":
            audit = project.frame(AUDIT)
            project.load(outcomes=audit.assign(outcome=truths[audit.prediction_id]))
        project.run()
        for model in MODELS:
            actions = project.frame(
                "select prediction_id::int id, answer from confidence_actions where model_id = ?",
                model,
            )
            today = actions[days[actions.id] == day]
            print_row(
                name,
                f"{strange / (usual + strange):.0%}",
                model,
                f"{len(today) / (usual + strange):.1%}",
                percent(today.answer.to_numpy() == truths[today.id]),
            )

    print(f"\nAudit items answered: {audit.model_id.value_counts().to_dict()}.")

    found = project.frame("""
        select prediction_id::int as id, neighbor_ids::int[] as ids, prediction_id in (
            select prediction_id from confidence_edge_cases
            where edge_case_type = 'out_of_distribution'
        ) as is_flagged
        from confidence_neighbors
    """)
    exact = vectors.astype(float)
    search = NearestNeighbors(n_neighbors=10, metric="cosine").fit(exact[cases])
    distances, theirs = search.kneighbors(exact[found.id])
    ours = np.stack(found.ids)
    our_distances = [1 - (exact[ids] * exact[found.id]).sum(axis=1) for ids in ours.T]
    np.testing.assert_allclose(np.transpose(our_distances), distances, atol=1e-6)
    same, is_strange = (ours == cases[theirs]).all(axis=1), truths[found.id] == "oos"
    print(f"The distances are scikit-learn's for all {len(found):,} queries, and the ids in the")
    print(f"same order for {same.sum():,}: the others have cases at equal distances.")
    print(f"Flagged: {percent(found.is_flagged[~is_strange])} of queries in scope,", end=" ")
    print(f"{percent(found.is_flagged[is_strange])} of the others.")
