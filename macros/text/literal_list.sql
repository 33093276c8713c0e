{# A Jinja list as a SQL list. #}
{% macro literal_list(values) %}
    {% set items = [] %}
    {% for value in values %} {% do items.append(dbt_confidence.literal(value)) %} {% endfor %}
    {{ return(dbt_confidence.list_of(items)) }}
{% endmacro %}
