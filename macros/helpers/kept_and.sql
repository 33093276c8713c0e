{# A select list of the user's `kept` columns, then of those `columns` that they do not replace. #}
{% macro kept_and(kept, columns) -%}
    {%- for name in kept %} {{ dbt_confidence.quote_name(name) }}, {% endfor %}
    {%- for name, value in columns.items() if name not in kept | map("lower") %}
        {{ value }} as {{ name }}{{ "," if not loop.last }}
    {%- endfor %}
{%- endmacro %}
