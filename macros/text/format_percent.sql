{# A rate for a sentence: 0.875 as 87.5%. #}
{% macro format_percent(rate, digits=1) -%}
    ({{ dbt_confidence.format_number("100 * (" ~ rate ~ ")", digits) }} || '%')
{%- endmacro %}
