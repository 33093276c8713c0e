{# The calibration table of `backtests`: one row per model and bin, and with `by_period` per period too. #}
{% macro calibration_table(backtests, models, by_period) -%}
    with
        counted as (
            select
                model_id,
                bins,
                bin_strategy,
                period,
                {% if by_period %}
                    {{ dbt_confidence.period_start("period", dbt_confidence.as_date("day")) }}
                    as first_day,
                {% endif %}
                bin,
                cast(sum(labelled) as bigint) as total_predictions,
                cast(sum(positives) as bigint) as actual_positives,
                {{ dbt_confidence.count_entities() }} as entities,
                sum(positives) / sum(labelled) as actual_rate,
                sum(probability_sum) / sum(labelled) as predicted_rate,
                sum(calibrated_sum) / sum(labelled) as calibrated_rate,
                min(place) as lowest,
                min({{ dbt_confidence.as_date("day") }}) as oldest,
                max({{ dbt_confidence.as_date("day") }}) as newest
            from ({{ dbt_confidence.binned_evidence(backtests, models, "place") }}) as binned
            group by all
        ),

        -- A quantile bin ends where the next starts. Every period has the same edges.
        quantile_edges as (
            select
                model_id,
                bin,
                case when bin = 0 then 0e0 else min(lowest) end as bin_start,
                lead(min(lowest), 1, 1e0) over (partition by model_id order by bin) as bin_end
            from counted
            where bin_strategy = 'quantile'
            group by model_id, bin
        )

    select
        model_id,
        bin,
        coalesce(bin_start, bin / bins) as probability_bin_start,
        coalesce(bin_end, (bin + 1) / bins) as probability_bin_end,
        total_predictions,
        actual_positives,
        actual_rate,
        {{ dbt_confidence.wilson_low("actual_rate", "entities") }} as actual_rate_low,
        {{ dbt_confidence.wilson_high("actual_rate", "entities") }} as actual_rate_high,
        predicted_rate,
        calibrated_rate,
        abs(actual_rate - predicted_rate) as calibration_error,
        {% if by_period %}
            first_day as period_start,
            {{ dbt_confidence.period_end("period", "first_day") }} as period_end
        {% else %}
            min(oldest) over (partition by model_id) as period_start,
            max(newest) over (partition by model_id) as period_end
        {% endif %}
    from counted
    left join quantile_edges using (model_id, bin)
{%- endmacro %}
