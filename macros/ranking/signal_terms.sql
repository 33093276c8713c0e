{#
    Each signal's two terms, for a row of int_confidence__signals' last step. A higher term vouches
    more for the answer, and a row that lacks a signal has its lowest terms. Confidence comes first,
    and signals whose input is not set are left out.
#}
{% macro signal_terms() %}
    {% set certainty = dbt_confidence.certainty %}
    {% set signals = {
        "confidence": ["certainty", "confidence"],
        "lead": [
            "coalesce(ln((probability + 1e-4) / (runner_up_probability + 1e-4)), 0)",
            "coalesce(probability - runner_up_probability, 0)",
        ],
        "answer_frequency": ["rarity", "excess"],
        "answer_confidence": [
            "least(certainty, 3) * answer_lift",
            "1 / (1 + exp(1.7e0 * (answer_mean - confidence) / answer_spread))",
        ],
        "data_quality": [
            "coalesce(data_quality / 100, 0)", "case when data_quality >= 100 then 1e0 else 0e0 end",
        ],
    } %}
    {% if dbt_confidence.has_input("confidence_training_cases") %}
        {% do signals.update({
            "neighbor_vote": ["coalesce(vote_for, 0)", certainty("0.9e0 * coalesce(vote_for, 0)")],
            "neighbor_distance": ["coalesce(distance_p_value, 0)", "coalesce(training_similarity / 100, 0)"],
        }) %}
    {% endif %}
    {% if dbt_confidence.has_input("confidence_draws") %}
        {% do signals.update({"draws": [certainty("coalesce(draws_mean, 0)"), "coalesce(draws_low, 0)"]}) %}
    {% endif %}
    {{ return(signals) }}
{% endmacro %}


{# The same for one second opinion. Without one, both are 0, as for one that is sure of another answer. #}
{% macro opinion_terms(agrees, confidence) %}
    {% set sure = "coalesce(" ~ confidence ~ ", 0.5e0)" %}
    {{ return([
        "case when " ~ agrees ~ " then 1 + " ~ sure ~ " else 1 - " ~ sure ~ " end",
        "case when " ~ agrees ~ " then " ~ dbt_confidence.certainty(sure) ~ " else 0e0 end",
    ]) }}
{% endmacro %}


{# From 0 at `p` = 0, it grows like the log-odds, up to about 9. #}
{% macro certainty(p) -%} {{ return("ln(1.0001e0 / (1.0001e0 - " ~ p ~ "))") }} {%- endmacro %}
