{% macro noul_confidence(p) -%}
    {%- set p = "try_cast(" ~ p ~ " as double)" -%}
    case
        when {{ dbt_confidence.is_probability(p) }}
        then {{ dbt_confidence.as_confidence("abs(2 * " ~ p ~ " - 1)") }}
    end
{%- endmacro %}
