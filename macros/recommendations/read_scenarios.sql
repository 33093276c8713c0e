{# The rows of a scenario input, each with the columns of `first_problem`. #}
{% macro read_scenarios(input) -%}
    select
        recommendation_id,
        scenario_id,
        case when lower(trim(setting)) = 'current' then 'current' else setting end as setting,
        profit,
        {{ dbt_confidence.first_problem([
            ("missing_id", "recommendation_id is null", "recommendation_id is missing", "shown"),
            ("missing_scenario", "scenario_id is null", "scenario_id is missing", "shown"),
            ("missing_setting", "setting is null", "setting is missing", "shown"),
            ("bad_profit", "profit is null or abs(profit) > 1e100", "profit is missing or not a finite number", "shown"),
        ]) }}
    from
        (
            select
                {% for name in ["recommendation_id", "scenario_id", "setting"] %}
                    {{ dbt_confidence.input_column(input, name) }} as {{ name }},
                {% endfor %}
                {{ dbt_confidence.input_column(input, "profit", "number") }} as profit,
                {{ dbt_confidence.input_column(input, "profit") }} as shown
            from {{ input.relation }}
        ) as typed
{%- endmacro %}
