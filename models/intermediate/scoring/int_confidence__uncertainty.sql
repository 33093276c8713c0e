{{ config(enabled=is_enabled()) }}

-- What a prediction's draws say: the spread of its probability, and where the doubt comes from.
with
    draws as {{ inlined() }} (
        select * from {{ ref("dbt_confidence", "stg_confidence__draws") }} where problem is null
    ),

    per_draw as (
        select
            model_id,
            prediction_id,
            {{ quantile(list_item("distribution", "answer_position"), "0.025") }}
            as probability_low,
            {{ quantile(list_item("distribution", "answer_position"), "0.975") }}
            as probability_high,
            avg({{ list_item("distribution", "answer_position") }}) as probability_mean,
            avg({{ list_sum(list_map("distribution", "_p", entropy_term("_p"))) }}) as aleatoric
        from draws
        group by model_id, prediction_id
    ),

    mean_distribution as (
        select
            model_id, prediction_id, avg({{ list_item("distribution", "position") }}) as probability
        from
            (
                select *, {{ unnest(list_range(1, list_length("distribution"))) }} as position
                from draws
            ) as by_option
        group by model_id, prediction_id, position
    ),

    overall as (
        select model_id, prediction_id, sum({{ entropy_term("probability") }}) as entropy
        from mean_distribution
        group by model_id, prediction_id
    )

select
    model_id,
    prediction_id,
    probability_low,
    probability_high,
    {{ rounded("probability_mean") }} as probability_mean,
    {{ rounded("aleatoric") }} as aleatoric,
    {{ rounded("greatest(0, overall.entropy - aleatoric)") }} as epistemic
from per_draw
inner join overall using (model_id, prediction_id)
