{# Half up, alike on every engine. Twelve digits turn 0.7999999999999999 into the 0.8 of a bar. #}
{% macro rounded(value, digits=12) -%}
    {%- set scale = "1e" ~ digits -%}
    (floor(({{ value }}) * {{ scale }} + 0.5000001e0) / {{ scale }})
{%- endmacro %}


{# A formula's result, rounded and kept from 0 to 1. #}
{% macro as_confidence(value) -%}
    least(1e0, greatest(0e0, {{ dbt_confidence.rounded(value) }}))
{%- endmacro %}
