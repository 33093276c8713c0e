"""The generic tests, attached to a user's models."""

import json

import pytest
from harness import Project

PREDICTIONS = """
    select model_id, i as prediction_id, if(i % 2 = 0, 0.99, 0.01) as probability,
        (i % 2 = 0) <> (i % 100 < errors) as outcome
    from range(2000) as rows(i),
        (values ('good', 2), ('o''verconfident', 30)) as t(model_id, errors)
    union all select 'unlabelled', 1, 0.9, null
"""
BAD = "o'verconfident"

# A test's name, its arguments and the number of rows on which it fails.
CASES = [
    ("calibration_error_below", {"max_ece": 0.05, "model_id": "good"}, 0),
    ("calibration_error_below", {"max_ece": 0.05, "model_id": BAD}, 1),
    ("calibration_error_below", {"max_ece": 0.05, "model_id": BAD, "calibrated": True}, 0),
    ("calibration_error_below", {"max_ece": 0.05, "model_id": "misspelt"}, 1),
    ("calibration_error_below", {"max_ece": 0.05}, 2),
    ("certified_threshold", {"model_id": "good", "min_coverage": 0.9}, 0),
    ("certified_threshold", {"model_id": "good", "certify_group": True}, 0),
    ("certified_threshold", {"model_id": BAD}, 2),
    ("certified_threshold", {"model_id": "misspelt"}, 1),
    ("certified_threshold", {}, 3),
    ("valid_distribution", {"columns": ["a", "b"]}, 3),
    ("valid_distribution", {"column_name": "both_of_them"}, 3),
]


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generic")
    project = Project(folder, {"target_accuracy": 0.95}, predictions=PREDICTIONS)
    project.write(
        "models/answers.sql",
        "select a, b, [a, b] as both_of_them"
        " from (values (0.5, 0.5), (0.5, 0.51), (0.5, 0.6), (-0.5, 1.5), (null, 1)) as t(a, b)",
    )
    tests = [
        {f"dbt_confidence.{name}": {"name": f"case_{i}", "arguments": arguments}}
        for i, (name, arguments, _) in enumerate(CASES)
    ]
    project.write("models/answers.yml", {"models": [{"name": "answers", "data_tests": tests}]})
    project.dbt(
        "build", "--select", "+test_name:certified_threshold", "+case_0", "answers", succeeds=False
    )
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    return {result["unique_id"].split(".")[2]: result["failures"] for result in results}


@pytest.mark.parametrize("case", range(len(CASES)))
def test_failing_rows(failures, case):
    assert failures[f"case_{case}"] == CASES[case][2]
