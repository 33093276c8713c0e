"""Simulated and supplied scenarios against NumPy and Polars, from and to the same DuckDB file."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from campaign_worlds import history_frame, near_break_even
from dbt_confidence.engine import DuckDB
from dbt_confidence.recommendations import simulation, supplied
from dbt_confidence.recommendations.arrays import conformed
from harness import Project

from benchmarks.measure import dbt_run, print_header, print_row, ratio, timed

SCENARIOS, HORIZON, TAIL, DAYS = 2000, 30, 0.05, 91
SUPPLIED = """
    select 'r' || n // 10000 as recommendation_id, n % 2000 as scenario_id,
        ['current', 'a', 'b', 'c', 'd'][n // 2000 % 5 + 1] as setting,
        hash(n // 10000, n % 2000) % 1000 + hash(n) % 10000 / 100 as profit
    from range(10_000_000) as t(n)
    order by hash(n)
"""


def numpy_loop(project: Project) -> pl.DataFrame:
    """A campaign at a time, vectorised over scenarios. It takes demand to be steady, as it is
    here, so it does less than we do: no forecast, no backtest and no guards."""
    rng, weeks, rows = np.random.default_rng(0), DAYS // 7, []
    with project.connect() as warehouse:
        history = pl.DataFrame(warehouse.sql("from demand_history order by entity_id, date"))
        proposals = pl.DataFrame(warehouse.sql("from proposals order by entity_id"))
    spends, revenues = (history[x].to_numpy().reshape(-1, DAYS) for x in ("spend", "revenue"))
    for proposal, spend, revenue in zip(
        proposals.iter_rows(named=True), spends, revenues, strict=True
    ):
        now, new, power = (
            proposal[x] for x in ("current_spend", "recommended_spend", "elasticity")
        )
        demand = proposal["margin"] * revenue * (now / spend) ** power
        runs = np.convolve(np.r_[demand, demand[:6]], np.ones(7), "valid") - 7 * demand.mean()
        drawn = runs[rng.integers(DAYS, size=(4 + weeks, SCENARIOS))]
        error = (
            drawn[:4].sum(axis=0) * np.sqrt(HORIZON / 28) + drawn[4:].sum(axis=0) * HORIZON / DAYS
        )
        freedom = 1.5 * (weeks - 1)
        error *= np.sqrt(weeks / (weeks - 1) * freedom / rng.chisquare(freedom, SCENARIOS))
        earnings = np.maximum(
            28 * demand.mean() + demand.reshape(-1, 7)[:, :2].sum() / weeks + error, 0
        )
        gains = np.sort(earnings * ((new / now) ** power - 1) - HORIZON * (new - now))
        rows.append(
            {
                "recommendation_id": proposal["recommendation_id"],
                "confidence": (gains >= 0).mean(),
                "probability_of_loss": (earnings < HORIZON * now).mean(),
                "expected_gain": gains.mean(),
                "cvar": gains[: int(TAIL * SCENARIOS)].mean(),
                "gain_quantiles": gains[np.linspace(0, SCENARIOS - 1, 101).astype(int)].tolist(),
            }
        )
    return pl.DataFrame(rows).with_columns(setting=pl.lit("recommended"))


def with_polars(project: Project) -> pl.DataFrame:
    with project.connect() as warehouse:
        rows = pl.DataFrame(warehouse.sql("from scenarios")).lazy()
    keys, profit, gain = ["recommendation_id", "scenario_id"], pl.col.profit, pl.col.gain
    scenarios = rows.group_by(keys).agg(
        current=profit.filter(pl.col.setting == "current").first(), best=profit.max()
    )
    return (
        rows.filter(pl.col.setting != "current")
        .join(scenarios, on=keys)
        .with_columns(gain=profit - pl.col.current)
        .group_by("recommendation_id", "setting")
        .agg(
            confidence=(gain >= 0).mean(),
            tie_share=(gain == 0).mean(),
            probability_of_loss=(pl.col.current < 0).mean(),
            probability_best=(profit == pl.col.best).mean(),
            expected_gain=gain.mean(),
            gains=gain.sort(),
        )
        .with_columns(
            cvar=pl.col.gains.list.head(int(TAIL * SCENARIOS)).list.mean(),
            gains=pl.col.gains.list.gather_every(SCENARIOS // 100),
        )
        .collect()
    )


def python_step(project: Project, is_simulated: bool) -> pa.Table:
    """Our part that matches the peers: from the file to the statistics."""
    with project.connect() as warehouse:
        schema = DuckDB().collect(warehouse.sql("from int_confidence__no_results")).schema
        if is_simulated:
            proposals = warehouse.sql("from int_confidence__proposals")
            results = DuckDB().map_groups(
                proposals, "contest", conformed(simulation.simulate, schema), schema
            )
        else:
            lists = warehouse.sql("from int_confidence__scenario_lists")
            results = DuckDB().map_groups(
                lists, "recommendation_id", conformed(supplied.pair_scenarios, schema), schema
            )
        return results.read_all()


def main(folder: Path) -> None:
    proposals, spend, revenue, _ = near_break_even("steady", campaigns=10_000, days=DAYS)
    history = history_frame(proposals.entity_id, spend, revenue)
    jobs = {
        "10,000 proposals": ({"proposals": proposals, "demand_history": history}, numpy_loop, 0.1),
        "10M supplied rows": ({"scenarios": SUPPLIED}, with_polars, 1e-9),
    }
    print_header("job", "peer", "our Python step", "peer / step", "dbt run")
    for number, (name, (inputs, peer, tolerance)) in enumerate(jobs.items()):
        project = Project(folder / str(number), **inputs)
        whole = min(dbt_run(project, "--full-refresh") for _ in range(2))
        step, _ = timed(python_step, project, "proposals" in inputs, patience=9)
        theirs, expected = timed(peer, project, patience=9)
        query = "select recommendation_id, setting, confidence from confidence_recommendations"
        both = pl.from_pandas(project.frame(query)).join(
            expected, on=["recommendation_id", "setting"]
        )
        assert len(both) == len(expected)
        assert (both["confidence"] - both["confidence_right"]).abs().mean() < tolerance
        print_row(name, f"{theirs:.1f} s", f"{step:.1f} s", ratio(theirs, step), whole)
