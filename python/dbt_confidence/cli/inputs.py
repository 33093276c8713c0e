"""Turns a job's files into the relations that the package's vars point to."""

from pathlib import Path
from typing import Any

from dbt_confidence.cli import files, ids
from dbt_confidence.cli.job import Job
from dbt_confidence.cli.labels import blank_missing_labels
from dbt_confidence.cli.repeats import refuse_repeats
from dbt_confidence.cli.reviews import store
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse
from dbt_confidence.words import count, printable

SCHEMA = "main_confidence_inputs"

SHAPED_PREDICTIONS = """
{{ config(materialized="view", schema="confidence_inputs") }}
{{ dbt_confidence[var("helper")](**var("helper_arguments")) }}
"""
"""A model that calls one of the package's helpers. Users' names reach it as vars, not as Jinja."""


def load_inputs(
    warehouse: Warehouse, job: Job, folder: Path | None = None
) -> tuple[dict[str, Any], dict[str, str]]:
    """The vars and the models of a dbt project that scores the job, with the folder's answers."""
    warehouse.execute(f"create schema if not exists {SCHEMA}")
    tables = {name: f"{SCHEMA}.{name}" for name in job.sources}
    for name in tables:
        if name != "predictions":
            _load(warehouse, job, name)
    # Last, so that all of the file's columns are still at hand.
    loaded = _load(warehouse, job, "predictions") if "predictions" in tables else None
    blank_missing_labels(warehouse, job, tables)

    variables: dict[str, Any] = {"confidence_settings": job.settings}
    variables |= {f"confidence_{name}": table for name, table in tables.items()}
    if not loaded:
        return variables, {}
    if job.has_target() and not job.is_independent:
        refuse_repeats(warehouse, tables, loaded)
    outcomes = f"{SCHEMA}.outcomes"
    if folder and store.add_to(warehouse, folder, tables, outcomes):
        variables["confidence_outcomes"] = outcomes
    if macro := job.shape.macro(warehouse, tables["predictions"]):
        variables["helper"], variables["helper_arguments"] = macro
        variables["confidence_predictions"] = "{{ ref('command_line', 'shaped_predictions') }}"
        return variables, {"shaped_predictions": SHAPED_PREDICTIONS}
    return variables, {}


def _load(warehouse: Warehouse, job: Job, name: str) -> files.Loaded:
    source, table = job.sources[name], f"{SCHEMA}.{name}"
    if name == "predictions":
        ids.keep_former(warehouse, SCHEMA)
    loaded = files.load(warehouse, source, table)
    [rows] = warehouse.values(f"select count(*) from {table}")
    if not rows and name in ("predictions", "scenarios", "proposals"):
        raise Refusal(f"{source.file} has a header and no rows.")
    left_out = " and ".join(loaded.contents.left_out)
    print(
        printable(
            f"Read {count(rows, 'row')} of {source.file}{left_out and ', leaving out '}{left_out}"
        )
    )

    key = {"predictions": "prediction_id", "training_cases": "case_id"}.get(name)
    if key and key not in loaded.slots:
        if name == "predictions" and "id" not in loaded.slots:
            ids.add_ids(warehouse, SCHEMA, loaded)
        else:
            value = "id" if "id" in loaded.slots else "'case-' || _row"
            warehouse.execute(
                f"create or replace table {table} as select *, {value} as {key} from {table}"
            )
    if name == "predictions":
        job.shape.add_constants(warehouse, table)
    return loaded
