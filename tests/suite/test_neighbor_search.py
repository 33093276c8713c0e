"""The neighbour search against brute force, through real DuckDB and without dbt."""

import pickle
import shutil
import subprocess
import sys
from collections import Counter
from decimal import Decimal, InvalidOperation
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from dbt_confidence.engine import DuckDB
from dbt_confidence.neighbors import find_neighbors, finder
from dbt_confidence.neighbors.finder import SCHEMA, Finder
from scipy.spatial.distance import cdist

FIGURES = ["mean_distance", "typical_distance", "far_distance", "distance_p_value", "vote_share"]


def text(values):
    return pa.array([None if value is None else str(value) for value in values], pa.string())


def feature(values):
    values = np.asarray(values)
    return pa.array(values, from_pandas=True) if values.dtype.kind == "f" else text(values)


def table(defaults, features, overrides):
    columns = {name: text(values) for name, values in (defaults | overrides).items()}
    return pa.table(columns | {f"f{i}": feature(values) for i, values in enumerate(features)})


def make_cases(*features, **overrides):
    rows = np.random.default_rng(0).permutation(len(features[0]))
    defaults = {
        "model_id": [None] * len(rows),
        "case_id": rows,
        "entity_id": [f"e{row}" for row in rows],
        "outcome": rows % 3,
        "noul_outcome": [["true", "false", None, "true"][row % 4] for row in rows],
    }
    return table(defaults, features, overrides)


def make_queries(*features, **overrides):
    rows = range(len(features[0]))
    defaults = {
        "model_id": ["m"] * len(rows),
        "prediction_id": rows,
        "entity_id": [f"e{2 * row}" if row % 2 else f"new{row}" for row in rows],
    }
    return table(defaults, features, overrides).append_column("input_hash", pa.array(rows, "int64"))


def model(columns, **settings):
    defaults = {"model_id": "m", "neighbors": 10, "distance_scale": "standard", "is_noul": False}
    return defaults | {"distance_columns": [f"f{i}" for i in range(columns)]} | settings


def run(queries, cases, *models):
    with duckdb.connect() as session:
        tables = [queries, cases, pa.Table.from_pylist(list(models))]
        result = find_neighbors(DuckDB(), *map(session.from_arrow, tables)).read_all()
    assert result.schema == SCHEMA
    result.validate(full=True)
    return result.sort_by("input_hash").to_pylist()


def id_order(case):
    try:
        return 0, Decimal(case["case_id"]), ""
    except InvalidOperation:
        return 1, 0, case["case_id"]


def rounded(distances):
    fraction, exponent = np.frexp(distances)
    return np.ldexp(np.floor(fraction * 2**36 + 0.5), exponent - 36)


def brute_force(queries, cases, settings):
    """The documented definition, with no index."""
    outcome = "noul_outcome" if settings["is_noul"] else "outcome"
    usable = [
        case
        for case in sorted(cases.to_pylist(), key=id_order)
        if case["model_id"] in (None, settings["model_id"]) and case[outcome] is not None
    ]
    asked = [row for row in queries.to_pylist() if row["model_id"] == settings["model_id"]]
    rows, count = usable + asked, len(usable)
    distances = np.zeros((len(rows), count))
    for name in settings["distance_columns"]:
        if cases[name].type == pa.string():
            codes = np.unique([repr(row[name]) for row in rows], return_inverse=True)[1]
            distances += codes[:, None] != codes[:count]
            continue
        values = np.array([row[name] for row in rows], float)
        known = values[:count][~np.isnan(values[:count])]
        if len(known):
            clipped = known.clip(*np.percentile(known, [1, 99]))
            scale = next((part.std() for part in (clipped, known) if np.ptp(part)), 1)
            values[np.isnan(values)] = np.median(known)
            scale = scale if settings["distance_scale"] == "standard" else 1
            distances += np.abs(values[:, None] - values[:count]) / scale

    entities = np.unique([row["entity_id"] for row in rows], return_inverse=True)[1]
    ranked = np.argsort(rounded(distances), axis=1, kind="stable")
    nearest = [
        order[entities[order] != entity][: settings["neighbors"]]
        for order, entity in zip(ranked, entities, strict=True)
    ]
    means = [rounded(distances[i, n].mean()) if len(n) else None for i, n in enumerate(nearest)]
    reference = np.array([mean for mean in means[:count] if mean is not None])
    for row, found, mean in zip(asked, nearest[count:], means[count:], strict=True):
        votes = [*Counter(usable[i][outcome] for i in found).most_common(2), (None, 0), (None, 0)]
        comparable = len(reference) and mean is not None
        yield {
            **{name: row[name] for name in ("model_id", "prediction_id", "input_hash")},
            "neighbor_ids": [usable[i]["case_id"] for i in found],
            "mean_distance": mean,
            "typical_distance": np.median(reference) if len(reference) else None,
            "far_distance": np.percentile(reference, 99) if len(reference) else None,
            "distance_p_value": (
                (1 + (reference >= mean).sum()) / (1 + len(reference)) if comparable else None
            ),
            "vote": votes[0][0] if votes[0][1] > votes[1][1] else None,
            "vote_share": votes[0][1] / len(found) if len(found) else None,
        }


def assert_matches_brute_force(queries, cases, *models):
    expected = [row for settings in models for row in brute_force(queries, cases, settings)]
    expected.sort(key=lambda row: row["input_hash"])
    for got, wanted in zip(run(queries, cases, *models), expected, strict=True):
        assert got == {
            name: pytest.approx(value, rel=1e-9, abs=0) if isinstance(value, float) else value
            for name, value in wanted.items()
        }


COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "integer": lambda rng, n: rng.integers(0, 5, n).astype(float),
    "tenths": lambda rng, n: rng.integers(0, 30, n) / 10,
    "skewed": lambda rng, n: rng.lognormal(0, 4, n),
    "timestamp": lambda rng, n: 1.7e12 + rng.integers(0, 1000, n),
    "finer_than_float32": lambda rng, n: rng.integers(0, 3, n) * 1e3 + rng.normal(size=n) * 1e-5,
    "gappy": lambda rng, n: np.where(rng.random(n) < 0.4, np.nan, rng.normal(size=n)),
    "rare": lambda rng, n: (rng.random(n) < 0.005).astype(float),
    "constant": lambda rng, n: np.full(n, 0.1),
    "empty": lambda rng, n: np.full(n, np.nan),
    "few_levels": lambda rng, n: rng.choice(np.array(["a", "b", "", None]), n),
    "many_levels": lambda rng, n: rng.integers(0, 300, n),
}


def generated(rng, kinds, cases, queries):
    columns = [COLUMNS[kind](rng, cases + queries) for kind in kinds]
    return [column[cases:] for column in columns], [column[:cases] for column in columns]


@pytest.mark.parametrize("scale", ["standard", "raw"])
@pytest.mark.parametrize("kind", COLUMNS)
def test_each_kind_of_column(kind, scale):
    asked, known = generated(np.random.default_rng(1), [kind] * 3, 600, 100)
    settings = model(3, distance_scale=scale)
    assert_matches_brute_force(make_queries(*asked), make_cases(*known), settings)


@pytest.mark.parametrize("seed", range(30))
def test_random_mixtures(seed):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(list(COLUMNS), rng.choice([1, 2, 4, 9, 40]))
    count = rng.choice([1, 2, 9, 64, 65, 129, 321, 700])
    asked, known = generated(rng, kinds, count, rng.choice([1, 64, 300]))
    cases = make_cases(*known, entity_id=[f"e{e}" for e in rng.integers(0, 1 + count // 3, count)])
    settings = model(
        len(kinds),
        neighbors=int(rng.choice([1, 3, 10, 100])),
        distance_scale=str(rng.choice(["standard", "raw"])),
        is_noul=bool(seed % 2),
    )
    assert_matches_brute_force(make_queries(*asked), cases, settings)


def test_models_use_their_own_settings_and_cases():
    rng = np.random.default_rng(2)
    asked, known = generated(rng, ["few_levels", "normal", "integer"], 300, 200)
    assert_matches_brute_force(
        make_queries(*asked, model_id=rng.choice(list("abcde"), 200)),
        make_cases(*known, model_id=rng.choice(np.array(["a", "b", "unused", None]), 300)),
        model(3, model_id="a"),
        model(2, model_id="b", is_noul=True),
        model(3, model_id="c"),
        model(3, model_id="d"),
        model(1, model_id="e", neighbors=3),
    )


def test_ties_go_to_numbers_by_value_and_then_to_text():
    ids = ["-9007199254740993", "-9007199254740992", "-3", "1.5", "2", "10", "1e3"]
    ids += ["9999999999999999999", "10000000000000000000", "10000000000000000001"]
    ids += ["", "0x1", "10a", "B", "a", "inf", "nan", "é"]
    cases = make_cases([1.0] * len(ids), case_id=ids[::-1])
    [row] = run(make_queries([1.0]), cases, model(1, neighbors=100))
    assert row["neighbor_ids"] == ids


def test_sums_that_differ_only_by_rounding_error_tie():
    cases = make_cases([0.1, 0.3], [0.2, 0.0], case_id=[1, 2])
    [row] = run(make_queries([0.0], [0.0]), cases, model(2, distance_scale="raw"))
    assert row["neighbor_ids"] == ["1", "2"]


def test_identical_cases():
    same, other = run(make_queries([5.0, 6.0]), make_cases([5.0] * 20), model(1))
    assert (same["mean_distance"], same["far_distance"], same["distance_p_value"]) == (0, 0, 1)
    assert (other["mean_distance"], other["distance_p_value"]) == (1, 1 / 21)


def test_one_wild_training_value_does_not_hide_a_unit_error():
    values = np.append(np.random.default_rng(3).normal(50, 10, 999), 999999)
    ordinary, tenfold = run(make_queries([50.0, 500.0]), make_cases(values), model(1))
    assert tenfold["distance_p_value"] <= 0.01 < ordinary["distance_p_value"]


def test_snapshots_of_one_entity_do_not_make_new_entities_look_far():
    rng = np.random.default_rng(4)
    snapshots = rng.normal(size=(4, 1500)).repeat(12, axis=1) + rng.normal(0, 0.01, (4, 18_000))
    cases = make_cases(*snapshots, entity_id=np.arange(18_000) // 12)
    rows = run(make_queries(*rng.normal(size=(4, 4000))), cases, model(4))
    assert 0.004 < np.mean([row["distance_p_value"] <= 0.01 for row in rows]) < 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["standard", "raw"])
@pytest.mark.parametrize("size", [1e308, 1e39, 1.0, 1e-310])
def test_extreme_magnitudes(size, scale):
    known = np.random.default_rng(5).uniform(-1, 1, (3, 300)) * size
    asked = np.hstack([known[:, :1], np.full((3, 1), 1.7e308), np.full((3, 1), -1.7e308)])
    cases = make_cases(*known, case_id=range(300))
    rows = run(make_queries(*asked), cases, model(3, distance_scale=scale))
    assert rows[0]["neighbor_ids"][0] == "0"
    for row in rows:
        assert len(set(row["neighbor_ids"])) == 10
        assert np.isfinite([row[name] for name in SCHEMA.names if "distance" in name]).all()


def test_a_wild_query_value_does_not_drown_the_other_columns():
    cases = make_cases([0.0, 1.0, 1.0], [7.0, 3.0, 7.0], case_id=[1, 2, 3])
    [row] = run(make_queries([1e200], [7.0]), cases, model(2, distance_scale="raw"))
    assert row["neighbor_ids"] == ["3", "1", "2"]
    assert row["mean_distance"] == pytest.approx(1e200)


def test_the_search_is_exact_in_a_deep_tree_on_every_core():
    rng = np.random.default_rng(7)
    known, asked = rng.integers(0, 40, (6, 15_000)), rng.integers(-5, 45, (6, 600))
    cases = make_cases(*known.astype(float), case_id=range(15_000), entity_id=range(15_000))
    rows = run(make_queries(*asked.astype(float)), cases, model(6, distance_scale="raw"))
    nearest = cdist(asked.T, known.T, "cityblock").argsort(axis=1, kind="stable")[:, :10]
    assert [row["neighbor_ids"] for row in rows] == nearest.astype(str).tolist()


@pytest.mark.parametrize("kind", ["normal", "constant", "integer"])
@pytest.mark.parametrize("others", [0, 3, 40])
def test_cases_that_are_nearly_all_of_one_entity(kind, others):
    rng = np.random.default_rng(8)
    asked, known = generated(rng, [kind] * 2, 700, 100)
    cases = make_cases(*known, entity_id=np.minimum(rng.permutation(700), others))
    queries = make_queries(*asked, entity_id=rng.choice([0, others, 999], 100))
    assert_matches_brute_force(queries, cases, model(2))


def test_a_number_that_no_case_has_is_left_out():
    cases = make_cases([1.0, 2.0], [np.nan, np.nan])
    [row] = run(make_queries([1.0], [70.0]), cases, model(2, distance_scale="raw"))
    assert row["mean_distance"] == 0.5


@pytest.mark.parametrize("kept", [0, 2])
def test_no_usable_case(kept):
    cases = make_cases([1.0, 2.0], model_id=["other", "m"], entity_id=["a", "new0"])[:kept]
    [row] = run(make_queries([1.0]), cases, model(1))
    assert [row[name] for name in SCHEMA.names[2:-1]] == [[], *[None] * 6]


def test_a_query_of_an_unknown_model_is_named():
    with pytest.raises(ValueError, match="'stranger'"):
        run(make_queries([1.0], model_id=["stranger"]), make_cases([1.0]), model(1))


def test_results_ignore_row_order_batches_and_pickling():
    rng = np.random.default_rng(6)
    asked, known = generated(rng, ["normal", "tenths", "many_levels"], 12_000, 1000)
    queries, cases, models = make_queries(*asked), make_cases(*known), [model(3)]
    kernel = Finder(cases.take(rng.permutation(len(cases))), pa.Table.from_pylist(models))
    parts = []
    for rows in np.split(rng.permutation(1000), [0, 1, 70]):
        kernel = pickle.loads(pickle.dumps(kernel))
        parts.append(kernel(queries.take(rows)))
    assert pa.concat_tables(parts).sort_by("input_hash").to_pylist() == run(queries, cases, *models)


def test_models_with_equal_settings_share_one_index_across_batches(monkeypatch):
    built, build = [], finder.Index
    monkeypatch.setattr(finder, "Index", lambda *args: built.append(args) or build(*args))
    models = [model(1, model_id=str(i)) for i in range(50)] + [model(1, neighbors=2)]
    kernel = Finder(make_cases(np.arange(99.0)), pa.Table.from_pylist(models))
    queries = make_queries(np.arange(50.0), model_id=range(50))
    assert len(kernel(queries[:20])) + len(kernel(queries[20:])) == 50
    assert len(built) == 1


def test_no_queries_means_no_numba():
    script = """
import pickle, sys
kernel, queries = pickle.load(sys.stdin.buffer)
assert len(kernel(queries)) == 0 and "numba" not in sys.modules
"""
    kernel = Finder(make_cases([1.0]), pa.Table.from_pylist([model(1)]))
    given = pickle.dumps((kernel, make_queries([1.0])[:0]))
    subprocess.run([sys.executable, "-c", script], input=given, check=True)


def test_machine_code_is_kept_until_any_file_of_the_search_changes(tmp_path):
    shutil.copy(Path(finder.__file__).with_name("compiling.py"), tmp_path)
    (tmp_path / "kernel.py").write_text(
        "from compiling import compiled\nfrom constants import SIZE\n"
        "@compiled\ndef size(): return SIZE\n"
        "print(size(), len(size.stats.cache_hits))"
    )
    printed = []
    for size in (1, 1, 2):
        (tmp_path / "constants.py").write_text(f"SIZE = {size}")
        command = [sys.executable, "-B", "-c", "import kernel"]
        printed.append(subprocess.check_output(command, cwd=tmp_path, text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["2", "0"]]
