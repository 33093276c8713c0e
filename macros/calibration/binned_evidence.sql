{#
    A query: `backtests`, with the `bin` of each row's `place` under its model's settings.
    A quantile bin is the share of rows with a lower value, so equal values are never split.
#}
{% macro binned_evidence(backtests, models, place) -%}
    with
        evidence as {{ dbt_confidence.inlined() }} (
            select backtests.*, models.bins, models.bin_strategy, models.period
            from {{ backtests }} as backtests
            inner join {{ models }} as models on backtests.model_id = models.model_id
        ),

        tied as (
            select model_id, bins, {{ place }}, sum(labelled) as tied
            from evidence
            where bin_strategy = 'quantile'
            group by model_id, bins, {{ place }}
        ),

        ranked as (
            {{ dbt_confidence.running_totals("tied", {"up_to": "tied"}, [place], ["model_id"]) }}
        ),

        totals as (select model_id, sum(tied) as total from tied group by model_id),

        quantiles as (
            select
                {{ dbt_confidence.broadcast("totals") }} model_id,
                {{ place }},
                floor(bins * (up_to - tied) / total) as quantile_bin
            from ranked
            inner join totals using (model_id)
        )

    select evidence.*, cast(coalesce(quantiles.quantile_bin, evidence.{{ place }}) as int) as bin
    from evidence
    left join quantiles using (model_id, {{ place }})
{%- endmacro %}
