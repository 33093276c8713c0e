"""What reviewers' errors do to a certificate, with and without `second_review`.

CROWD_VOTES names the `datasets` folder of zhydhkcws/crowd_truth_infer, which has crowd workers'
votes and the truths. The models are synthetic, and their errors are independent of the workers'.
Whenever an item is in the queue it gets the next of its votes, in a random order.
"""

import os
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Project

from benchmarks.measure import print_header, print_row

CROWDS = {"products (yes or no)": "d_jn-product", "dogs (four ways)": "s4_Dog data"}
ACCURACIES, POLICIES = (0.98, 0.94), ("none", "disagreements")
ITEMS, TRIALS, ROUNDS = 800, 20, 3


def crowd(folder: Path) -> tuple[pd.Series, pd.DataFrame]:
    """Truths by item, and votes, with the options counted from 0."""
    truths, votes = (pd.read_csv(folder / f"{name}.csv") for name in ("truth", "answer"))
    return truths.set_index("question").truth, votes


def careful(random: np.random.Generator) -> tuple[pd.Series, pd.DataFrame]:
    truths = pd.Series(random.integers(0, 2, 20_000))
    votes = pd.DataFrame(product(truths.index, range(ROUNDS)), columns=["question", "worker"])
    slips = random.random(len(votes)) < 0.03
    return truths, votes.assign(answer=truths[votes.question].to_numpy() ^ slips)


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    sources = {"synthetic, yes or no": careful(random)}
    sources |= {k: crowd(Path(os.environ["CROWD_VOTES"], name)) for k, name in CROWDS.items()}
    predictions, ballots = [], []
    for (name, (truths, votes)), accuracy, trial in product(
        sources.items(), ACCURACIES, range(TRIALS)
    ):
        items, count = truths.sample(ITEMS, random_state=random), truths.nunique()
        errors = random.integers(1, count, ITEMS) * (random.random(ITEMS) > accuracy)
        chances = np.eye(count)[(items.to_numpy() + errors) % count]
        own = votes[votes.question.isin(items.index)].sample(frac=1, random_state=random)
        for policy in POLICIES:
            key = {"model_id": f"{name}|{accuracy}|{policy}|{trial}"}
            columns = {"prediction_id": items.index, "probabilities": list(chances)}
            predictions.append(pd.DataFrame(key | columns | {"was_right": errors == 0}))
            ballots.append(own.assign(turn=own.groupby("question").cumcount(), **key))
    rows = pd.concat(predictions).astype({"prediction_id": str})
    names = {"question": "prediction_id", "worker": "reviewer", "answer": "outcome"}
    votes = pd.concat(ballots).rename(columns=names).assign(source="review")
    votes = votes.astype({"prediction_id": str, "reviewer": str})

    second = {x: {"second_review": "disagreements"} for x in set(rows.model_id) if "|dis" in x}
    settings = {"target_accuracy": 0.95, "target_recall": 0, "audit_rate": 1, "models": second}
    project = Project(folder, settings, {"confidence_python": False}, predictions=rows)
    given, waiting = votes[:0], rows[["model_id", "prediction_id"]]
    for turn in range(ROUNDS):
        given = pd.concat([given, votes[votes.turn == turn].merge(waiting)])
        project.load(outcomes=given)
        project.run("--select", "+int_confidence__audits", "+int_confidence__thresholds")
        waiting = project.frame("select model_id, prediction_id from int_confidence__audits")

    results = project.frame("""
        select model_id, avg((not is_error)::int) as measured,
            any_value(status) = 'certified' as certified
        from int_confidence__sample join int_confidence__thresholds using (model_id)
        group by model_id
    """).set_index("model_id")
    results["true"] = rows.groupby("model_id").was_right.mean()
    results["reviews"] = given.groupby("model_id").size() / ITEMS
    print_header(
        "reviewers",
        "their errors",
        "`second_review`",
        "true",
        "measured",
        "certified",
        "reviews an item",
    )
    for key, row in (
        results.groupby(results.index.str.rpartition("|").get_level_values(0)).mean().iterrows()
    ):
        name, _, policy = key.split("|")
        truths, cast = sources[name]
        errors = (truths.reindex(cast.question).to_numpy() != cast.answer).mean()
        figures = (f"{row[x]:.1%}" for x in ("true", "measured", "certified"))
        print_row(name, f"{errors:.0%}", policy, *figures, f"{row.reviews:.2f}")
