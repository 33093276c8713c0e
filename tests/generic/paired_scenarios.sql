{# Fails with each row that would send a recommendation in a table of scenarios to review. #}
{% test paired_scenarios(model) %}
    {% set columns = {} %}
    {% for name in ["recommendation_id", "scenario_id", "setting", "profit"] %}
        {% do columns.update({name: {"name": name, "type": "string", "family": "text"}}) %}
    {% endfor %}
    with
        scenarios as ({{ dbt_confidence.read_scenarios({"relation": model, "columns": columns}) }}),

        problems as ({{ dbt_confidence.scenario_problems("scenarios") }})

    select *
    from problems
{% endtest %}
