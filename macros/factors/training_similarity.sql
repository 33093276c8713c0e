{# 100 at the training cases' `typical` distance and 50 at their `far` one; 0 with nothing to compare. #}
{% macro training_similarity(distance, typical, far, scale) -%}
    case
        when {{ distance }} is null
        then 0e0
        when {{ scale }} = 'raw'
        then greatest(0e0, 100 - 2 * {{ distance }})
        when {{ distance }} <= {{ typical }}
        then 100e0
        when {{ far }} > {{ typical }}
        then
            greatest(0e0, 100 - 50 * ({{ distance }} - {{ typical }}) / ({{ far }} - {{ typical }}))
        else 0e0
    end
{%- endmacro %}
