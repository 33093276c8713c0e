{% macro confidence_level(score) -%}
    case when {{ score }} >= 80 then 'high' when {{ score }} >= 50 then 'medium' else 'low' end
{%- endmacro %}
