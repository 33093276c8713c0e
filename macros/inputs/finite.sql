{# The value, or null for an infinity and for NaN, which both engines sort above every number. #}
{% macro finite(value) -%}
    case when abs({{ value }}) <= 1.7976931348623157e308 then {{ value }} end
{%- endmacro %}
