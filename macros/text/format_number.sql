{# A number for a sentence: at most `digits` decimals, and no trailing zeros. #}
{% macro format_number(value, digits=2) -%}
    {%- set text = "cast(try_cast(" ~ value ~ " as decimal(18, " ~ digits ~ ")) as string)" -%}
    coalesce(
        {{ dbt_confidence.without_trailing_zeros(text) if digits else text }},
        cast({{ value }} as string)
    )
{%- endmacro %}


{# For text that has a decimal point: 2.50 as 2.5, and 2.00 as 2. #}
{% macro without_trailing_zeros(text) -%}
    {{ dbt_confidence.trim_end(dbt_confidence.trim_end(text, "'0'"), "'.'") }}
{%- endmacro %}
