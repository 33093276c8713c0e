{# One of `costs` for a prediction. In the settings' columns, -1 stands for `value_at_stake`. #}
{% macro cost_of(setting) -%}
    case when {{ setting }} < 0 then abs(value_at_stake) else {{ setting }} end
{%- endmacro %}
