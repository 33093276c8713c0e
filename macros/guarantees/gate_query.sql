{#
    A test's query: the rows of `relation` that have the given `keys` and do not pass. When no row
    has them it gives one of nulls, so that a misspelt name or an empty table opens no gate.
#}
{% macro gate_query(relation, keys, passes, shown) -%}
    select {{ shown | join(", ") }}
    from (select 1 as one) as at_least_one
    left join
        (
            select *, 1 as one
            from {{ relation }}
            where
                true
                {% for name, value in keys.items() if value is not none %}
                    {% set text = value | string | lower if value is boolean else value | string %}
                    and {{ name }} = {{ dbt_confidence.literal(text) }}
                {% endfor %}
        ) as asked using (one)
    where not coalesce({{ passes }}, false)
{%- endmacro %}
