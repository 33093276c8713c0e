{# Why a score is under `bar`: the factor that costs it the most. #}
{% macro low_score_reason(bar) -%}
    {%- set consensus -%}
        case
            when has_opinion is null then 'similar training cases do not clearly back the answer'
            when not has_opinion then 'there is no second opinion'
            else 'second opinions do not clearly back the answer'
        end
    {%- endset -%}
    {%- set record -%}
        case
            when measured_accuracy is null
            then 'few predictions like it have an outcome'
            else 'predictions like it were often wrong'
        end
    {%- endset -%}
    {%- set words = {
        "model_confidence": "'the model is unsure'",
        "data_quality": "'features are missing, at their defaults or stale'",
        "training_similarity": "'few training cases are like this one'",
        "ensemble_consensus": consensus,
        "historical_accuracy": record,
    } -%}
    coalesce(
        'Score '
        || {{ dbt_confidence.format_number("confidence_score") }}
        || ' is under '
        || {{ dbt_confidence.format_number(bar) }}
        || ', mostly because '
        || case
            greatest(
                {%- for factor in words %}
                    weights_{{ factor }} * (100 - {{ factor }}){{ "," if not loop.last }}
                {%- endfor %}
            )
            {%- for factor in words %}
                when weights_{{ factor }} * (100 - {{ factor }})
                then
                    {{ words[factor] }}
                    || ' ({{ factor | replace("_", " ") }} '
                    || {{ dbt_confidence.format_number(factor, 0) }}
                    || ').'
            {%- endfor %}
        end,
        'No factor that has a weight could be measured.'
    )
{%- endmacro %}
