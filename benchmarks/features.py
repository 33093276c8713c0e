"""Each feature through dbt, SQL and the command line, on 100,000 predictions and on 1M."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from completions import chat
from harness import Project

from benchmarks.commands import COMMAND
from benchmarks.measure import dbt_run, model_seconds, print_header, print_row, process, timed

SIZES = (100_000, 1_000_000)
SETTINGS = {"target_accuracy": 0.9, "certificate_days": 365, "review_capacity": 200}
RESPONSE = json.dumps(chat({"yes": 0.9, "no": 0.1}))


def chance(salt: int | str) -> str:
    return f"hash(n, {salt}) / 2 ** 64"


EMBEDDING = f"[({chance('k')} - probability / 2)::float for k in range(3, 67)] as embedding"


def rows(size: int) -> str:
    """A year of calibrated predictions. The `truth` of the oldest 30% is their `outcome`."""
    return f"""
        select
            n, n as prediction_id, date '2026-01-01' + (365 * n // {size})::int as predicted_at,
            sin({chance(1)} * pi() / 2) ** 2 as probability, {chance(2)} < probability as truth,
            case when n < 0.3 * {size} then truth end as outcome
        from range({size}) as t(n)
    """


class Job(NamedTuple):
    inputs: dict[str, str]
    """Queries on `main.rows`."""

    settings: dict[str, Any] | None = None
    helper: str | None = None


def choices(columns: str) -> dict[str, str]:
    query = f"""
        select n as prediction_id, predicted_at, 0.01 + 0.99 * probability as p, {columns},
            'option ' || (n + (not outcome)::int) % 150 as outcome
        from main.rows
    """
    return {"predictions": query}


JOBS = {
    "plain": Job({"predictions": "from main.rows"}),
    "outcomes apart, a tenth with two reviews": Job(
        {
            "predictions": "select * exclude outcome from main.rows",
            "outcomes": """
                select prediction_id, outcome, predicted_at + 3 as observed_at,
                    if(n % 10 = 0, 'review', 'observed') as source, 'r' || (n + k) % 7 as reviewer
                from main.rows, range(2) as t(k)
                where outcome is not null and (k = 0 or n % 10 = 0)
            """,
        }
    ),
    "entities scored 20 times": Job(
        {"predictions": "select *, n % (count(*) over () // 20) as entity_id from main.rows"}
    ),
    "two versions": Job(
        {
            "predictions": """
                select *, 'v' || k as model_id, 'churn' as question
                from main.rows, range(2) as t(k) where n % 2 = 0
            """
        }
    ),
    "recall and costs": Job(
        {"predictions": "select *, n % 100 as value_at_stake from main.rows"},
        {"target_recall": 0.9, "costs": {"review": 5, "wrong": "value_at_stake"}},
    ),
    "a ranking learnt from second opinions": Job(
        {
            "predictions": "from main.rows",
            "second_opinions": f"""
                select prediction_id, truth = ({chance(3)} < 0.9) as predicted_outcome
                from main.rows
            """,
        }
    ),
    "log-probabilities": Job(
        {"answers": f"select n as custom_id, outcome, '{RESPONSE}' as response from main.rows"},
        helper='predictions_from_logprobs("main.answers", kind="noul", keep=["outcome"])',
    ),
    "five sampled answers a row": Job(
        {
            "answers": f"""
                select prediction_id, predicted_at, ['b', 'a'][1 + outcome::int] as outcome,
                    if({chance("k")} < probability, 'a', 'b') as answer
                from main.rows, range(3, 8) as t(k)
            """
        },
        helper="""predictions_from_samples(
            "main.answers", ["prediction_id", "predicted_at", "outcome"], options=["a", "b"]
        )""",
    ),
    "embeddings of 64, and 10,000 cases": Job(
        {
            "predictions": f"select *, {EMBEDDING} from main.rows",
            "training_cases": f"""
                select -n - 1 as case_id, truth as outcome, {EMBEDDING}
                from main.rows where n < 10000
            """,
        },
        {"features": {"embedding": {"type": "embedding"}}},
    ),
    "a best budget for every 100 rows": Job(
        {
            "predictions": "from main.rows",
            "proposals": """
                select n // 100 as recommendation_id, n // 100 as entity_id, 100 as current_spend,
                    0.5 as margin, 0.5 as elasticity
                from main.rows where n % 100 = 0
            """,
            "demand_history": """
                select n // 100 as entity_id, date '2026-01-01' + (n % 100)::int as date,
                    100 as spend, 300 + n // 100 % 300 * probability as revenue
                from main.rows
            """,
        }
    ),
    "top picks of 150": Job(
        choices("p as probability, 'option ' || n % 150 as answer, 150 as option_count")
    ),
    "lists of 150": Job(
        choices("""
            ['option ' || k for k in range(150)] as options,
            [if(k = n % 150, p, (1 - p) / 149) for k in range(150)] as probabilities
        """)
    ),
}


def build(folder: Path, job: Job, size: int) -> Project:
    project = Project(folder, SETTINGS | (job.settings or {}), rows=rows(size), **job.inputs)
    project.inputs -= {"rows", "answers"}
    if job.helper:
        call = f"{{{{ config(materialized='table') }}}} {{{{ dbt_confidence.{job.helper} }}}}"
        project.write("models/read.sql", call)
        project.variables["confidence_predictions"] = "{{ ref('shop', 'read') }}"
    return project


def measure(project: Project) -> list[str]:
    def command(*words: str) -> Callable[[], object]:
        return lambda: process(COMMAND, *words, "--warehouse", project.database)

    cost = dbt_run(project)
    step, seconds = max(model_seconds(project).items(), key=lambda pair: pair[1])
    query = "select action, avg(probability_correct) from confidence_scores group by all"
    others = [
        lambda: project.rows(query),
        command("report"),
        command("export", "--format", "xlsx"),
    ]
    times = (f"{timed(work, patience=0.1)[0]:.1f} s" for work in others)
    return [str(cost), f"{step.split('__')[-1]}, {seconds:.1f} s", *times]


def main(folder: Path) -> None:
    print_header("feature", "rows", "dbt run", "slowest step", "SQL", "report", "workbook")
    for name, job in JOBS.items():
        for size in SIZES:
            print_row(name, f"{size:,}", *measure(build(folder / "job", job, size)))
            shutil.rmtree(folder / "job")
