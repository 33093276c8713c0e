{# All the columns of the table called `alias`, as one JSON object. #}
{% macro row_as_json(alias) -%}
    {{ return(adapter.dispatch("row_as_json", "dbt_confidence")(alias)) }}
{%- endmacro %}

{% macro default__row_as_json(alias) -%} to_json({{ alias }}) {%- endmacro %}

{% macro spark__row_as_json(alias) -%} to_json(struct({{ alias }}.*)) {%- endmacro %}
