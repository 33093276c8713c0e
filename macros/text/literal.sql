{# A Jinja value as SQL. Users' text reaches SQL only through this macro. #}
{% macro literal(value) -%}
    {%- if value is none -%} {{ return("null") }}
    {%- elif value is boolean or value is integer -%} {{ return(value | string | lower) }}
    {%- elif value is number -%} {{ return(value ~ ("" if "e" in value | string else "e0")) }}
    {%- else -%} {{ return(dbt_confidence.quote_text(value | string)) }}
    {%- endif -%}
{%- endmacro %}
