"""Finds outcomes that repeat by a column, such as daily forecasts of one race.

A certificate counts each entity once. Rows of one race that pass for many would prove too much.
"""

from dbt_confidence.cli.files import Loaded
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse

MOST_CELLS = 4_000_000
NOT_ENTITIES = ("outcome", "answer", "probability", "probabilities", "model_id", "prediction_id")


def refuse_repeats(warehouse: Warehouse, tables: dict[str, str], loaded: Loaded) -> None:
    """A column is plainly an entity when it has far more values than there are outcomes, yet rows
    that share a value all but never differ in outcome, where by chance many would.
    """
    table = tables["predictions"]
    types = warehouse.types(table)
    taken = {loaded.slots.get(name) for name in NOT_ENTITIES}
    slots = [slot for slot in loaded.contents.columns if slot not in taken]
    model = "model_id::text" if "model_id" in types else "''"
    sources = [f"select _row, outcome::text from {table}"] if "outcome" in types else []
    if "outcomes" in tables:
        sources.append(f"""
            select ours._row, theirs.outcome::text
            from {table} as ours join {tables["outcomes"]} as theirs
            on ours.prediction_id::text = theirs.prediction_id::text
        """)
    if "entity_id" in types or not sources or not slots:
        return

    for found in warehouse.rows(f"""
        with labelled as (
            select _row, {model} as model, min(lower(truth)) as truth
            from ({" union all ".join(sources)}) as truths(_row, truth) join {table} using (_row)
            where truth is not null group by all order by _row limit {MOST_CELLS // len(slots)}
        ),
        cells as (
            from (
                select model, truth, {", ".join(f"coalesce({x}::text, '') as {x}" for x in slots)}
                from labelled join file on _row = file.rowid + 1
            ) unpivot (value for slot in ({", ".join(slots)}))
        ),
        models as (
            select model, count(*) as outcomes, 1 - max(size) / sum(size) as chance
            from (select model, truth, count(*) as size from labelled group by all) group by all
        ),
        groups as (
            select model, slot, value, sum(size) as total, max(size) as agreeing
            from (select model, slot, value, truth, count(*) as size from cells group by all)
            group by all
        )
        select slot, sum(total) as labelled, count(*) as entities
        from groups join models using (model)
        group by model, slot, outcomes, chance
        having entities >= 3 * outcomes
            and labelled >= 2 * entities
            and (labelled - entities) * chance >= 20
            and sum(total - agreeing) <= 0.02 * (labelled - entities) * chance
            -- A column that is blank for one outcome describes it, and a fraction is a score.
            and not bool_or(regexp_full_match(value, '|-?\\d*[.,]\\d*[1-9]\\d*([eE].*)?'))
        order by entities, slot limit 1
    """):
        name = loaded.contents.columns[found["slot"]].strip()
        raise Refusal(
            f"the outcomes repeat by `{name}`: {found['labelled']:,} rows share the outcomes of "
            f"its {found['entities']:,} values, and a certificate would count each many times. "
            f"Give --entity '{name}', or --independent if each row really is a case of its own."
        )
