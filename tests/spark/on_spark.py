"""Runs a copy of a DuckDB project on a Spark cluster of two executor processes, on loopback."""

import shutil
import sys
from pathlib import Path

import pyspark
import yaml
from harness import run_dbt

OPT_IN = {"+submission_method": "session", "+file_format": "parquet"}
CLUSTER = {
    "spark.master": "local-cluster[2, 1, 4096]",
    "spark.executor.memory": "4g",
    "spark.driver.memory": "2g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "4",
}


def run_on_spark(twin, folder, *arguments, inputs=None, spark=None):
    """`twin` is the DuckDB project's folder. `inputs` maps vars to Parquet files."""
    folder.mkdir(exist_ok=True)
    for name in ("packages.yml", "dbt_packages", "macros", "models", "seeds", "tests"):
        if (twin / name).exists() and not (folder / name).exists():
            (folder / name).symlink_to(twin / name)

    project = yaml.safe_load((twin / "dbt_project.yml").read_text())
    project.setdefault("models", {}).setdefault("dbt_confidence", {}).update(OPT_IN)
    for name, path in (inputs or {}).items():
        project["vars"][name] = f"parquet.`{path}`"
    output = {"type": "spark", "method": "session", "host": "localhost", "schema": "main"}
    output |= {"threads": 2, "server_side_parameters": CLUSTER | (spark or {})}
    profile = {project["profile"]: {"target": "spark", "outputs": {"spark": output}}}
    (folder / "dbt_project.yml").write_text(yaml.dump(project, sort_keys=False))
    (folder / "profiles.yml").write_text(yaml.dump(profile))

    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    try:
        return run_dbt(folder, *arguments, env=environment)
    finally:
        # The cluster's workers keep their logs in Spark's own folder.
        shutil.rmtree(Path(pyspark.__file__).parent / "work", ignore_errors=True)


def export_inputs(project, folder):
    """A `Project`'s input tables as Parquet files, for `run_on_spark`."""
    folder.mkdir(exist_ok=True)
    with project.connect() as connection:
        for name in project.inputs:
            connection.execute(f"copy main.{name} to '{folder / name}.parquet'")
    return {f"confidence_{name}": folder / f"{name}.parquet" for name in project.inputs}
