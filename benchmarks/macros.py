"""The formulas in SQL against fetching the rows and using NumPy and scikit-learn."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import Project
from sklearn.calibration import calibration_curve

from benchmarks.measure import print_header, print_row, ratio, timed

ROWS, OPTIONS = 10_000_000, 4
COLUMNS = [f"p{n}" for n in range(OPTIONS)]


def matrix(table: pa.Table) -> np.ndarray:
    """(options, rows)."""
    if "ps" in table.column_names:
        return np.asarray(table["ps"].combine_chunks().values).reshape(-1, OPTIONS).T
    return np.stack([np.asarray(column) for column in table.columns])


def checked(ps: np.ndarray, confidence: np.ndarray) -> float:
    is_valid = (abs(ps.sum(axis=0) - 1) <= 0.005 * OPTIONS) & (ps.min(axis=0) >= 0)
    return float(confidence.mean(where=is_valid))


def noul(table: pa.Table) -> float:
    p = np.asarray(table["p0"])
    return float(abs(2 * p - 1).mean(where=(p >= 0) & (p <= 1)))


def choice(table: pa.Table) -> float:
    ps = matrix(table)
    return checked(ps, np.maximum(0, (ps.max(axis=0) * OPTIONS - 1) / (OPTIONS - 1)))


def score(table: pa.Table) -> float:
    ps = matrix(table)
    mode = ps.argmax(axis=0).astype(np.int8)
    spread = sum(ps[level] * abs(level - mode) for level in range(OPTIONS))
    return checked(ps, np.maximum(0, 1 - spread))


def bins(table: pa.Table) -> float:
    actual, _ = calibration_curve(np.asarray(table["outcome"]), np.asarray(table["p0"]), n_bins=10)
    return float(actual.mean())


def mean_of(call: str) -> str:
    return f"select avg({{{{ dbt_confidence.{call} }}}}) from main.answers"


BINS = """
    select avg(rate) from (
        select avg(outcome::int) as rate, avg(p0) from main.answers
        group by {{ dbt_confidence.calibration_bin("p0", 10) }}
    )
"""
CASES: dict[str, tuple[str, str, Callable[[pa.Table], float]]] = {
    "noul": (mean_of("noul_confidence('p0')"), "p0", noul),
    "choice, columns": (mean_of(f"choice_confidence({COLUMNS})"), ", ".join(COLUMNS), choice),
    "choice, list": (mean_of("choice_confidence('ps')"), "ps", choice),
    "score, columns": (mean_of(f"score_confidence({COLUMNS})"), ", ".join(COLUMNS), score),
    "score, list": (mean_of("score_confidence('ps')"), "ps", score),
    "calibration bins": (BINS, "p0, outcome", bins),
}


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    ps = rng.dirichlet([0.5] * OPTIONS, ROWS)
    lists = pa.ListArray.from_arrays(np.arange(ROWS + 1) * OPTIONS, ps.ravel())
    columns = dict(zip(COLUMNS, ps.T, strict=True))
    project = Project(
        folder, answers=pa.table(columns | {"ps": lists, "outcome": rng.random(ROWS) < ps[:, 0]})
    )
    for number, (sql, _, _) in enumerate(CASES.values()):
        project.write(f"models/case_{number}.sql", sql)
    project.run()

    print_header("formula", "SQL", "NumPy", "NumPy / SQL")
    with project.connect() as warehouse:

        def in_python(columns: str, peer: Callable[[pa.Table], float]) -> float:
            return peer(pa.table(warehouse.sql(f"select {columns} from answers")))

        for number, (name, (_, *peer)) in enumerate(CASES.items()):
            ours, [[result]] = timed(
                lambda sql: warehouse.sql(sql).fetchall(), f"from case_{number}", patience=9
            )
            theirs, expected = timed(in_python, *peer, patience=9)
            np.testing.assert_allclose(result, expected, 1e-9)
            print_row(name, f"{ours:.2f} s", f"{theirs:.2f} s", ratio(theirs, ours))
