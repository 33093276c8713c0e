"""Published figures and real tables, in one run. The data is other people's, and is not kept here.

Classifier results: hollance/reliability-diagrams. Forecasts: FiveThirtyEight. API responses:
jevassert. Students: Realinho et al. 2021, UCI data set 697. Telco customers: IBM.
"""

import pandas as pd
import pytest
from harness import PUBLIC_DATA, Project, needs_public_data
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

pytestmark = needs_public_data

IMAGES = {
    "resnext101": ("resnext101_32x8d", 1000),
    "resnext101 at 20": ("resnext101_32x8d", 1000),
    "resnet110": ("probs_resnet110_c10_logits", 10),
    "birds": ("probs_resnet50_birds_logits", 200),
}
COSTS = {"review": 15, "wrong_yes": 30, "wrong_no": 200}
TELCO_TARGETS = {
    "telco, recall": {"target_recall": 0.9, "outcomes_are_random": True},
    "telco, costs": {"costs": COSTS},
    "telco, both": {"target_recall": 0.95, "outcomes_are_random": True, "costs": COSTS},
}
RESPONSES = f"""(
    from read_json('{PUBLIC_DATA}/typed_answers/demo-triage_predictions.jsonl') as responses
    join read_json('{PUBLIC_DATA}/typed_answers/demo-triage_cases.jsonl') on case_id = id
)"""
QUERIES = [
    *(
        f"""
        select '{name}' as model_id, row_number() over () as prediction_id, pred_label as answer,
            confidence as probability, {classes} as option_count, true_label as outcome
        from '{PUBLIC_DATA}/image_classifiers/{file}.csv'
        """
        for name, (file, classes) in IMAGES.items()
    ),
    f"""
    select 'nfl' as model_id, date || team1 as prediction_id, date as predicted_at,
        prob1 as probability, prob1_outcome as outcome
    from '{PUBLIC_DATA}/forecasts/nfl_games.csv'
    """,
    f"""
    select 'world_cup' as model_id, date || team1 as prediction_id, options, probabilities,
        options[[prob1_outcome, probtie_outcome, prob2_outcome].list_position(1)] as outcome
    from ({{{{ dbt_confidence.predictions_from_columns(
        "'{PUBLIC_DATA}/forecasts/world_cup_matches_men.csv'",
        {{"home": "prob1", "tie": "probtie", "away": "prob2"}},
    ) }}}})
    """,
    f"""{{{{ dbt_confidence.predictions_from_responses(
        {RESPONSES!r}, truths_column="expect",
        levels={{"urgency": ["low", "normal", "high", "unknown"]}},
    ) }}}}""",
    "from main.scored",
]


def train(model_id, features, outcome):
    """Training cases, and predictions for the other half. A third of those has no outcome yet."""
    rows = features.assign(model_id=model_id, outcome=outcome).sample(frac=1, random_state=0)
    design = pd.get_dummies(features.loc[rows.index]).fillna(0)
    half = len(rows) // 2
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))
    model.fit(design[:half], rows.outcome[:half])
    scored = rows[half:].assign(probability=model.predict_proba(design[half:])[:, 1])
    scored["outcome"] = scored.outcome.astype("boolean").mask(scored.index % 3 == 0)
    return rows[:half].reset_index(names="case_id"), scored.reset_index(names="prediction_id")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    students = pd.read_csv(PUBLIC_DATA / "students" / "students.csv", sep=";")
    students = students.rename(columns={"Gender": "student gender"})
    telco = pd.read_csv(PUBLIC_DATA / "telco" / "Telco-Customer-Churn.csv", na_values=" ")
    tables = {
        "students": (students.drop(columns="Target"), students.Target == "Dropout"),
        "telco": (telco.drop(columns=["customerID", "Churn"]), telco.Churn == "Yes"),
    }
    cases, scored = zip(*(train(name, *table) for name, table in tables.items()), strict=True)
    models = {name: {"features": list(features)} for name, (features, _) in tables.items()}
    models |= {"resnext101 at 20": {"bins": 20}} | TELCO_TARGETS
    scored += tuple(scored[1].assign(model_id=name) for name in TELCO_TARGETS)
    project = Project(
        tmp_path_factory.mktemp("public"),
        {"models": models},
        {"confidence_predictions": "{{ ref('shop', 'everything') }}"},
        training_cases=pd.concat(cases),
        scored=pd.concat(scored),
    )
    as_text = "replace (prediction_id::text as prediction_id, outcome::text as outcome)"
    union = " union all by name ".join(f"select * {as_text} from ({query})" for query in QUERIES)
    project.write("models/everything.sql", "{{ config(materialized='table') }}" + union)
    return project.run()


@pytest.fixture(scope="module")
def metrics(project):
    return project.frame("from confidence_metrics").set_index("model_id")


def test_image_classifiers_give_their_published_errors(metrics):
    published = {"resnext101": 0.0807, "resnet110": 0.0475, "birds": 0.0142}
    assert metrics.ece[list(published)].round(4).to_dict() == published
    at_20 = metrics.loc["resnext101 at 20"]
    assert (at_20.ece, at_20.mce) == pytest.approx((0.080736, 0.191947), abs=1e-6)


def test_recalibration_halves_the_error_of_the_overconfident_and_harms_none(metrics):
    images = metrics.loc[list(IMAGES)]
    print(images[["ece", "recalibration", "calibrated_ece"]])
    assert (images.calibrated_ece < images.ece / 2).drop("birds").all()
    assert (images.calibrated_log_loss <= images.log_loss + 1e-4).all()


def test_the_formulas_give_the_confidence_that_the_api_logged(project):
    gaps = project.frame("""
        select abs(confidence - reported_confidence) as gap, is_correct
        from confidence_scores join everything using (model_id, prediction_id)
        where reported_confidence is not null
    """)
    assert len(gaps) == 20 and gaps.is_correct.notna().all()
    assert gaps.gap.max() <= 0.02 + 1e-12


def test_tied_games_are_the_only_problems(project):
    problems = project.rows("select model_id, problem, value from confidence_input_problems")
    tie = {"model_id": "nfl", "problem": "outcome is not one of the options", "value": "0.5"}
    assert problems == [tie] * 7


def test_three_way_forecasts(metrics):
    games = pd.read_csv(PUBLIC_DATA / "forecasts" / "world_cup_matches_men.csv")
    favourites = games[["prob1", "probtie", "prob2"]].idxmax(axis=1)
    won = [games[f"{favourite}_outcome"][game] for game, favourite in favourites.items()]
    assert metrics.labelled["world_cup"] == len(games)
    assert metrics.accuracy["world_cup"] == pytest.approx(sum(won) / len(games))


@pytest.mark.parametrize("model_id", ["students", "telco"])
def test_about_one_ordinary_row_in_a_hundred_is_out_of_distribution(project, metrics, model_id):
    query = "from confidence_edge_cases where edge_case_type like 'out%' and model_id = ?"
    share = len(project.rows(query, model_id)) / metrics.predictions[model_id]
    print(model_id, share)
    assert 0.005 < share < 0.02


def test_telco_with_recall_and_costs(metrics):
    rows = metrics.loc[list(TELCO_TARGETS)]
    print(rows[["automated_share", "automated_accuracy", "recall", "cost", "saving"]])
    assert (rows.recall >= [0.9, 0.9, 0.95]).all() and (rows.automated_share > 0.3).all()
    assert (rows.saving.dropna() > 0.1 * COSTS["review"]).tolist() == [True, True]
