"""The public macros, called from a user's own models, and the functions stored for analysts."""

import json
import shutil

import duckdb
import numpy as np
import pytest
from harness import Project

RNG = np.random.default_rng(0)
DISTRIBUTIONS = [
    *RNG.dirichlet([0.5] * 4, 200).round(2).tolist(),
    *[[0, 0.5, 0.5, 0], [0.5, 0, 0, 0.5], [0, 0.01, 0.07, 0.92]],
]
INVALID = [[0, 0, 0, 0], [None, 1, 0, 0], [float("nan"), 1, 0, 0], [1.5, -0.5, 0, 0], [0.3] * 4]

RESPONSES = [
    {
        "id": "a",
        "truth": {"urgency": "high", "refund": True},
        "answers": {
            "refund": {"type": "noul", "noul": 0.9, "note": {"nested": [1]}},
            "it's a.b": {"type": "choice", "choice": "y", "probabilities": {"y": 0.5, "x": 0.5}},
            "urgency": {
                "type": "score",
                "score": 1.7,
                "probabilities": {"2": 0.8, "0": 0.1, "1": 0.1},
            },
            "stars": {
                "type": "score",
                "probabilities": {str(n): float(n == 10) for n in range(10, -1, -1)},
            },
            "summary": {"type": "text", "text": "hello"},
        },
    },
    {
        "id": "b",
        "truth": {"urgency": 0},
        "answers": {"urgency": {"type": "score", "probabilities": {"0": 1}}},
    },
    {"id": "c", "truth": None, "answers": None},
]

MODELS = {
    # The columns are named like the variables of a careless lambda.
    "formulas": """
        {% set columns = ["x", "i", "p", "item"] %}
        select
            n,
            {{ dbt_confidence.choice_confidence(columns) }} as choice_columns,
            {{ dbt_confidence.choice_confidence("[x, i, p, item]") }} as choice_list,
            {{ dbt_confidence.score_confidence(columns) }} as score_columns,
            {{ dbt_confidence.score_confidence("[x, i, p, item]") }} as score_list,
            {{ dbt_confidence.noul_confidence("x + 0") }} as noul
        from main.distributions
    """,
    "bins": """
        select
            count(*) filter (where {{ dbt_confidence.calibration_bin("(k / bins)::double", "bins") }} <> least(k, bins - 1)) as doubles,
            count(*) filter (where {{ dbt_confidence.calibration_bin("(k / bins)::float", "bins") }} <> least(k, bins - 1)) as floats,
            count(*) filter (where k > 0 and {{ dbt_confidence.calibration_bin("k / bins - 1e-12", "bins") }} <> k - 1) as just_under,
            count({{ dbt_confidence.calibration_bin("k / bins", "bins") }}) as binned
        from (select bins, unnest(generate_series(0, bins)) as k from unnest([1, 5, 10, 20, 100, 1000]) as t(bins))
    """,
    "score": """
        {% set score = dbt_confidence.confidence_score({
            "model_confidence": 74, "data_quality": 95, "training_similarity": 88,
            "ensemble_consensus": 85, "historical_accuracy": 90,
        }) %}
        select {{ score }} as score, {{ dbt_confidence.confidence_level("score") }} as level
    """,
    "flags": """
        select {{ dbt_confidence.edge_case_flags({
            "a b": {"critical": true, "normal_range": [0, 9]}, "tenure": {"min_history": 2}, "plan": {},
        }) }} as flags
        from (values (1, '2', 'x'), (null, '2', 'x'), (10, '1', 'x'), (1, 'nan', ' '), (1, '1,250', 'x')) as t("a b", tenure, plan)
    """,
    "valid_distribution": """
        {{ dbt_confidence.test_valid_distribution(
            '(from (values (0.5, 0.5), (1.00001, 0), (0.5, 0.6)) as t("p cat", "p dog"))', columns=["p cat", "p dog"]
        ) }}
    """,
    "from_columns": """
        {{ dbt_confidence.predictions_from_columns(
            "(select 0.7::float as \\"p it's\\", '0.3' as p_no)", {"it's": "p it's", "no": "p_no"}
        ) }}
    """,
    "from_rows": """
        {{ dbt_confidence.predictions_from_rows(
            "(from (values (1, 'high', 0.9, 2), (1, 'low', 0.1, 1), (1, 'low', 0.1, 1)) as t(id, level, p, rank))",
            group_by=["id"], option_column="level", probability_column="p", order_column="rank",
        ) }}
    """,
    "from_map": """
        {{ dbt_confidence.predictions_from_map("(select map {'10': 0.25, '9': 0.75} as probabilities)", "probabilities") }}
    """,
    "from_json": """
        {{ dbt_confidence.predictions_from_map(
            "(from (values ('{\\"high\\": 1}'), ('{broken')) as t(ps))", "ps", options=["low", "high"]
        ) }}
    """,
    "from_responses": """
        {{ dbt_confidence.predictions_from_responses(
            "main.responses", truths_column="truth", levels={"urgency": ["low", "normal", "high"]}
        ) }}
    """,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(
        tmp_path_factory.mktemp("macros"),
        variables={"confidence_predictions": "{{ ref('shop', 'from_responses') }}"},
        distributions=[
            dict(zip(["x", "i", "p", "item"], ps, strict=True), n=n)
            for n, ps in enumerate(DISTRIBUTIONS + INVALID)
        ],
        responses=[
            {key: value if key == "id" else json.dumps(value) for key, value in response.items()}
            for response in RESPONSES
        ],
    )
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    return project.run()


def test_lists_and_columns_give_the_formulas(project):
    actual = project.frame("from formulas order by n")[: len(DISTRIBUTIONS)]
    ps = np.array(DISTRIBUTIONS)
    choice = np.maximum(0, (ps.max(axis=1) - 0.25) / 0.75)
    score = np.maximum(0, 1 - (ps * abs(np.arange(4) - ps.argmax(axis=1)[:, None])).sum(axis=1))
    for form in ("columns", "list"):
        np.testing.assert_allclose(actual[f"choice_{form}"], choice, atol=1e-11)
        np.testing.assert_allclose(actual[f"score_{form}"], score, atol=1e-11)
    np.testing.assert_allclose(actual.noul, abs(2 * ps[:, 0] - 1), atol=1e-11)


def test_invalid_input_gives_null(project):
    actual = project.frame("from formulas order by n")[len(DISTRIBUTIONS) :]
    assert actual.filter(regex="choice|score").isna().all(axis=None)
    assert list(actual.noul.isna()) == [False, True, True, True, False]


def test_every_decimal_edge_is_exact(project):
    assert project.row("from bins") == {"doubles": 0, "floats": 0, "just_under": 0, "binned": 1142}


def test_score_and_level(project):
    assert project.row("from score") == {"score": 84.8, "level": "high"}


def test_valid_distribution_takes_any_column_name_and_float_noise(project):
    assert project.rows('select "p dog"::double as p from valid_distribution') == [{"p": 0.6}]


def test_edge_case_flags(project):
    assert [row["flags"] for row in project.rows("from flags")] == [
        [],
        ["missing_features"],
        ["extreme_value", "limited_history"],
        ["missing_features"],
        ["invalid_input"],
    ]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("from_columns", [(["it's", "no"], [0.7, 0.3])]),
        ("from_rows", [(["low", "high"], [0.1, 0.9])]),
        ("from_map", [(["9", "10"], [0.75, 0.25])]),
        ("from_json", [(["low", "high"], [0, 1]), (["low", "high"], None)]),
    ],
)
def test_helpers(project, model, expected):
    assert [
        (row["options"], row["probabilities"]) for row in project.rows(f"from {model}")
    ] == expected


def test_responses(project):
    rows = project.rows(
        "select model_id, prediction_id, answer, outcome from confidence_scores order by all"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("it's a.b", "a", "y", None),
        ("refund", "a", "true", "true"),
        ("stars", "a", "10", None),
        ("summary", "a", None, None),
        ("unanswered", "c", None, None),
        ("urgency", "a", "high", "high"),
        ("urgency", "b", "low", "low"),
    ]
    assert project.row("from confidence_scores where model_id = 'stars'")["expected_level"] == 10


def test_analysts_need_no_dbt_even_in_a_renamed_file(project, tmp_path):
    copy = shutil.copy(project.database, tmp_path / "renamed.duckdb")
    with duckdb.connect() as analyst:
        analyst.execute(f"attach '{copy}' as other (read_only)")
        schema = "other.main_confidence"
        assert analyst.sql(f"""
            select
                {schema}.noul_confidence(0.1),
                {schema}.choice_confidence([0.40, 0.38, 0.22]),
                {schema}.score_confidence([0, 0.01, 0.07, 0.92]),
                {schema}.score_confidence([0.5, null]),
                {schema}.calibration_bin(0.29, 100),
                {schema}.calibration_bin(1.1, 10),
                (select is_complete from {schema}.confidence_run)
        """).fetchall() == [(0.8, 0.1, 0.91, None, 29, None, True)]
