{# What one other method's opinion is worth. Both confidences are from 0 to 1. #}
{% macro consensus(agrees, confidence, other_confidence) -%}
    case
        when {{ agrees }}
        then 50 * ({{ confidence }} + coalesce({{ other_confidence }}, 0.5e0))
        else 30e0
    end
{%- endmacro %}
