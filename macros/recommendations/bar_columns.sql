{# For a select list: the bars that a kernel judges by. `own_limit` comes before the setting. #}
{% macro bar_columns(own_limit="null") -%}
    {%- set setting, literal = dbt_confidence.settings(), dbt_confidence.literal -%}
    cast({{ literal(setting.recommendation_bar) }} as double) as recommendation_bar,
    cast({{ literal(setting.tail) }} as double) as tail,
    cast(coalesce({{ own_limit }}, {{ literal(setting.max_tail_loss) }}) as double) as max_tail_loss
{%- endmacro %}
