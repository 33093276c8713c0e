{% macro data_quality(missing, at_default=0, age_days=0) -%}
    greatest(
        0e0,
        100
        - 10 * ({{ missing }})
        - 5 * ({{ at_default }})
        - case when {{ age_days }} > 7 then least(30, 2 * ({{ age_days }})) else 0 end
    )
{%- endmacro %}
