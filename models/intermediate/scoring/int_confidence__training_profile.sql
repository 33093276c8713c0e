{{ config(enabled=is_enabled()) }}

{%- set cases = ref("dbt_confidence", "stg_confidence__training_cases") %}

-- What each training set saw: a row per number feature, and a row per level of a category.
with
    case_values as {{ inlined() }} (
        {{ feature_values(cases, ["model_id"], features().columns | rejectattr("type", "eq", "embedding") | list, "problem is null") }}
    ),

    training_sets as (
        select distinct training_set from {{ ref("dbt_confidence", "int_confidence__models") }}
    ),

    training_values as (
        select model_id as training_set, slot, number, category
        from case_values
        where model_id is not null
        union all
        select training_set, slot, number, category
        from case_values
        cross join training_sets
        where model_id is null
    )

select training_set, slot, category, avg(number) as mean, stddev_samp(number) as deviation
from training_values
-- Larger numbers overflow a variance.
where abs(number) < 1e150 or category is not null
group by training_set, slot, category
