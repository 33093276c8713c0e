{{ config(enabled=is_enabled()) }}
{#- As in python/dbt_confidence/ranking/tiers.py. #}
{%- set cuts, luck = range(6), "4e-9" %}
{%- set shortfall %}
    {{ list_item("tiers.safe_scores", "_s") }}
    - {{ list_item("tiers.weights", "2 * _s - 1") }} * {{ list_item("terms", "2 * _s - 1") }}
    - {{ list_item("tiers.weights", "2 * _s") }} * {{ list_item("terms", "2 * _s") }}
{%- endset %}
{%- set worst = list_filter(
    list_range(1, list_length("shortfalls")), "_s", list_item("shortfalls", "_s") ~ " > worst_shortfall / 3",
) %}

-- The learnt rank and chance of each row, for the models that learnt either.
with
    rankings as (select * from {{ optional_ref("int_confidence__rankings") }} as learnt),

    tiers as (select * from rankings where part = 'tier'),

    folds as (select * from rankings where part = 'fold'),

    words as (
        select model_id, {{ list_agg(signal_words("signal", "method"), ["number"]) }} as clauses
        from rankings
        where part = 'signal'
        group by model_id
    ),

    ladders as (
        select
            model_id
            {%- for tier in cuts %}
                ,
                max(weights) filter (
                    where part = 'tier' and number = {{ tier }}
                ) as weights_{{ tier }},
                max(cut - intercept) filter (where number = {{ tier }}) as cut_{{ tier }}
            {%- endfor %}
        from rankings
        where part <> 'signal'
        group by model_id
    ),

    -- A row belongs to the first tier whose cut it is under. The last tier has no cut.
    placed as (
        select
            {{ broadcast("ladders") }} model_id,
            prediction_id,
            fold,
            terms,
            case
                {%- for tier in cuts %}
                    when
                        coalesce(
                            {{ list_dot("terms", "weights_" ~ tier) }} + {{ luck }} * luck
                            < cut_{{ tier }},
                            true
                        )
                    then {{ tier }}
                {%- endfor %}
                else {{ cuts | length }}
            end as tier
        from {{ ref("dbt_confidence", "int_confidence__signals") }}
        inner join ladders using (model_id)
    ),

    scored as (
        select
            {{ broadcast("tiers, folds") }} placed.model_id,
            placed.prediction_id,
            (tiers.intercept + {{ list_dot("terms", "tiers.weights") }} - tiers.middle)
            / tiers.spread as place,
            tiers.low,
            tiers.high,
            folds.intercept + {{ list_dot("terms", "folds.weights") }} as log_odds,
            {{ list_map(list_range(1, list_length("tiers.safe_scores")), "_s", shortfall) }}
            as shortfalls
        from placed
        left join tiers on placed.model_id = tiers.model_id and placed.tier = tiers.number
        left join folds on placed.model_id = folds.model_id and placed.fold = folds.number
    ),

    compared as (
        select *, greatest({{ list_max("shortfalls") }}, 1e-3) as worst_shortfall from scored
    )

select
    {{ broadcast("words") }} model_id,
    prediction_id,
    {{ rounded("low + (high - low) * " ~ sigmoid("place"), 10) }} as rank,
    case
        when log_odds is not null then {{ rounded(sigmoid("log_odds"), 10) }}
    end as probability_correct,
    nullif(
        {{ list_join(list_map(worst, "_s", list_item("clauses", "_s")), "' and '") }}, ''
    ) as held_back_by
from compared
inner join words using (model_id)
