"""Adds `submission_method: session` to dbt-spark, which sends Python models only to Databricks.

Nothing changes for a model that does not ask for it.
"""

from typing import Any

from dbt.adapters.spark import SparkAdapter


class SessionJob:
    """Runs a Python model in the Spark session that dbt already has."""

    def __init__(self, model: dict[str, Any], credentials: Any) -> None:
        pass

    def submit(self, compiled_code: str) -> None:
        from pyspark.sql import SparkSession  # Other connection methods do not install it.

        exec(compiled_code, {"spark": SparkSession.builder.getOrCreate()})


def register() -> None:
    own = SparkAdapter.python_submission_helpers.fget
    SparkAdapter.python_submission_helpers = property(
        lambda adapter: own(adapter) | {"session": SessionJob}
    )
