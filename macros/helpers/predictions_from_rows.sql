{% macro predictions_from_rows(
    relation, group_by=["prediction_id"], option_column="option", probability_column="probability", order_column=none
) -%}
    {%- set keys = [] -%}
    {%- for name in group_by %} {% do keys.append(dbt_confidence.quote_name(name)) %} {% endfor -%}
    {%- set order = ["_order", "try_cast(_option as double)", "_option", "_probability"] -%}
    select
        {{ keys | join(", ") }},
        {{ dbt_confidence.list_agg("_option", order) }} as options,
        {{ dbt_confidence.list_agg("_probability", order) }} as probabilities
    from
        (
            select distinct
                {{ keys | join(", ") }},
                {{ dbt_confidence.quote_name(order_column) if order_column else 0 }} as _order,
                cast({{ dbt_confidence.quote_name(option_column) }} as string) as _option,
                {{ dbt_confidence.exact_double(dbt_confidence.quote_name(probability_column)) }}
                as _probability
            from {{ relation }}
        ) as by_option
    group by {{ keys | join(", ") }}
{%- endmacro %}
