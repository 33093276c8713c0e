{{ config(enabled=is_enabled()) }}

{%- set features, checks = features(), feature_checks() %}
{%- set profile = optional_ref("int_confidence__training_profile") %}
{%- set predictions = ref("dbt_confidence", "stg_confidence__predictions") %}

-- One row per feature value that is missing, at its default, or unusual.
with
    profiles as (
        select
            training_set, slot, max(mean) as mean, max(deviation) as deviation, true as is_profiled
        from {{ profile }}
        group by training_set, slot
    ),

    rules as (
        select *, {{ option_key("default_category") }} as default_key
        from
            (
                select model_id, feature_set, training_set
                from {{ ref("dbt_confidence", "int_confidence__models") }}
            ) as models
        inner join
            ({{ literal_rows(feature_rule_columns(), features.rules) }}) as rules using (
                feature_set
            )
        left join profiles using (training_set, slot)
    ),

    known as (
        select training_set, slot, category, true as is_known
        from {{ profile }}
        where category is not null
    ),

    prediction_values as (
        {{ feature_values(predictions, ["model_id", "prediction_id"], features.columns, "prediction_id is not null") }}
    ),

    compared as (
        select
            {{ broadcast("rules") }} model_id,
            prediction_id,
            feature,
            number,
            category,
            is_critical,
            {%- for check in checks.values() if check.rule %}
                {{ (check.parameters or [check.rule]) | join(", ") }},
            {%- endfor %}
            mean,
            deviation,
            is_profiled and category is not null and is_known is null as is_unseen,
            number is null and category is null as is_missing,
            coalesce(number = default_number or category = default_key, false) as is_default
        from prediction_values
        inner join rules using (model_id, slot)
        left join known using (training_set, slot, category)
    ),

    findings as (
        select
            *
            {%- for type, check in checks.items() %}
                ,
                coalesce({{ modules.re.sub("[{}]", "", check.condition) }}, false) as is_{{ type }}
            {%- endfor %}
        from compared
    )

select *
from findings
where is_missing or is_default {%- for type in checks %} or is_{{ type }} {%- endfor %}
