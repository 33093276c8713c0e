"""Growth on Spark, from its event log: 8 features, 100,000 training cases, two executors."""

import json
from collections import defaultdict
from pathlib import Path
from time import perf_counter

from harness import Project
from on_spark import export_inputs, run_on_spark

from benchmarks.data import churn, churn_settings
from benchmarks.measure import print_header, print_row

FEATURES = 8
RECORDING = {
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.eventLog.logStageExecutorMetrics": "true",
    "spark.executor.metrics.pollingInterval": "500ms",
    "spark.sql.shuffle.partitions": "8",
}


def read_events(folder: Path) -> list[str]:
    shuffled = results = heap = 0
    rows_by_stage = defaultdict(list)
    [log] = folder.glob("app-*")
    for event in map(json.loads, log.open()):
        if metrics := event.get("Task Metrics"):
            shuffled += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
            results += metrics["Result Size"]
            rows = metrics["Shuffle Read Metrics"]["Total Records Read"]
            rows_by_stage[event["Stage ID"]].append(rows)
        elif event.get("Executor ID") == "driver" and "Executor Metrics" in event:
            heap = max(heap, event["Executor Metrics"]["JVMHeapMemory"])
    alone = max(max(rows) for rows in rows_by_stage.values() if max(rows) > 0.9 * sum(rows))
    return [*(f"{size / 1e6:,.0f} MB" for size in (shuffled, results, heap)), f"{alone:,}"]


def main(folder: Path) -> None:
    print_header(
        "predictions",
        "dbt run",
        "shuffled",
        "sent to the driver",
        "driver's peak heap",
        "most rows left to one task",
    )
    for rows in (10_000, 1_000_000, 5_000_000):
        here = folder / str(rows)
        project = Project(here / "twin", churn_settings(FEATURES), **churn(rows, FEATURES, 100_000))
        project.configure()
        inputs, events = export_inputs(project, here / "inputs"), here / "events"
        events.mkdir()
        start = perf_counter()
        recording = RECORDING | {"spark.eventLog.dir": str(events)}
        run_on_spark(project.folder, here / "spark", "run", inputs=inputs, spark=recording)
        print_row(f"{rows:,}", f"{perf_counter() - start:.0f} s", *read_events(events))
