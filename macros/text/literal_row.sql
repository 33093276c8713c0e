{# A select of one constant row, as for `literal_rows`. What `row` lacks is null. #}
{% macro literal_row(columns, row={}) %}
    {% set cells = [] %}
    {% for name, type in columns.items() %}
        {% set value = dbt_confidence.literal(row[name]) if name in row else "null" %}
        {% do cells.append("cast(" ~ value ~ " as " ~ dbt_confidence.engine_type(type) ~ ") as " ~ name) %}
    {% endfor %}
    {{ return("select\n" ~ cells | join(",\n")) }}
{% endmacro %}
