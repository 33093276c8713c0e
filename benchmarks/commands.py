"""The command line and the cookbook's queries, on a small warehouse and a large one."""

import re
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path

import duckdb
from dbt_confidence.cli import _parser
from dbt_confidence.cli.inputs import load_inputs
from dbt_confidence.cli.job import make_job
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse
from harness import ROOT

from benchmarks.data import churn
from benchmarks.measure import print_header, print_row, process, timed

COMMAND = Path(sys.executable).with_name("dbt-confidence")
SIZES = (10_000, 10_000_000)
WIDTHS = (50, 500, 3_000)


def measure(folder: Path, rows: int) -> dict[str, object]:
    folder.mkdir()
    duckdb.from_arrow(churn(rows)["predictions"]).to_csv(str(folder / "predictions.csv"))
    commands = {
        "run, from CSV": "run predictions.csv --target-accuracy 0.95 --out .",
        "explain": f"explain {rows // 2}",
        "report": "report",
        "export": "export",
        "export, Parquet": "export --format parquet",
    }
    results: dict[str, object] = {
        name: process(COMMAND, *line.split(), cwd=folder) for name, line in commands.items()
    }
    results["report.html"] = f"{(folder / 'report.html').stat().st_size / 1e6:.1f} MB"

    queries = re.findall(
        r"```sql\n(.*?)```", (ROOT / "docs" / "cookbook.md").read_text(), re.DOTALL
    )
    with duckdb.connect(folder / "confidence.duckdb", read_only=True) as warehouse:
        warehouse.execute("use main_confidence")
        times = [timed(lambda sql: warehouse.execute(sql).fetchall(), sql)[0] for sql in queries]
    return results | {"the slowest cookbook query": f"{max(times):.2f} s"}


def read_wide(folder: Path, features: int) -> str:
    """The time to read 100 rows of decimal commas, without the dbt run, or to refuse them."""
    names = [f"f{n}" for n in range(features)]
    rows = [["probability", *names], *[["0,25"] * (features + 1)] * 100]
    (folder / "wide.csv").write_text("\n".join(map(";".join, rows)))
    flags = _parser().parse_args(["run", f"{folder}/wide.csv", "--out", ".", "--features", *names])

    def read() -> str:
        with closing(Warehouse(Path(":memory:"), read_only=False)) as warehouse:
            try:
                with redirect_stdout(None):
                    load_inputs(warehouse, make_job(flags))
            except Refusal:
                return ", refused"
        return ""

    seconds, result = min(timed(read) for _ in range(3))
    return f"{seconds:.2f} s{result}"


def main(folder: Path) -> None:
    results = [measure(folder / str(rows), rows) for rows in SIZES]
    print_header("", *(f"{rows:,} predictions" for rows in SIZES))
    for name in results[0]:
        print_row(name, *(result[name] for result in results))
    print_header("", *(f"{features:,} features" for features in WIDTHS))
    print_row("reading 100 rows", *(read_wide(folder, features) for features in WIDTHS))
