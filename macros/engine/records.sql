{# An aggregate: the group's rows, in any order, as a list of structs. `fields` maps names to SQL. #}
{% macro record_list(fields) -%}
    {{ return(adapter.dispatch("record_list", "dbt_confidence")(fields)) }}
{%- endmacro %}

{% macro default__record_list(fields) -%} list({{ dbt_confidence.record(fields) }}) {%- endmacro %}

{% macro spark__record_list(fields) -%}
    collect_list({{ dbt_confidence.record(fields) }})
{%- endmacro %}


{# A struct. `fields` maps names to SQL. #}
{% macro record(fields) -%}
    {{ return(adapter.dispatch("record", "dbt_confidence")(fields)) }}
{%- endmacro %}

{% macro default__record(fields) -%}
    struct_pack(
        {%- for name, value in fields.items() %}
            {{ name }} := {{ value }}{{ "," if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}

{% macro spark__record(fields) -%}
    named_struct(
        {%- for name, value in fields.items() %}
            '{{ name }}', {{ value }}{{ "," if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}
