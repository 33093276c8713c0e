{# `p`, which is not null, kept at least `margin` from 0 and from 1. #}
{% macro clip_probability(p, margin="1e-6") -%}
    least(greatest({{ p }}, {{ margin }}), 1 - {{ margin }})
{%- endmacro %}
