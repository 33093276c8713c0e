{# ln(p / (1 - p)), finite at 0 and 1. #}
{% macro log_odds(p, margin="1e-6") -%}
    {%- set clipped = dbt_confidence.clip_probability(p, margin) -%}
    case
        when {{ p }} is not null  -- greatest and least pass over a null
        then ln({{ clipped }} / (1 - {{ clipped }}))
    end
{%- endmacro %}
