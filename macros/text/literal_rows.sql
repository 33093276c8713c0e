{# A select of constant rows. `columns` maps names to types, as for `engine_type`; each row is a dict of Jinja values. #}
{% macro literal_rows(columns, rows=[]) -%}
    select
        {%- for name, type in columns.items() %}
            cast(
                {{ name }} as {{ dbt_confidence.engine_type(type) }}
            ) as {{ name }}{{ "," if not loop.last }}
        {%- endfor %}
    from
        (
            values
                {%- for row in rows or [{}] %}
                    {%- set cells = [] %}
                    {%- for name in columns %}
                        {%- set value = row.get(name) %}
                        {%- set is_list = value is sequence and value is not string %}
                        {%- do cells.append(
                            "null" if value is none
                            else dbt_confidence.literal_list(value) if is_list
                            else dbt_confidence._literal_in_lines(value)
                        ) %}
                    {%- endfor %}
                    {{ dbt_confidence.sql_call("", cells) }}{{ "," if not loop.last }}
                {%- endfor %}
        ) as {{ dbt_confidence.sql_call("constants", columns | list) }}
        {{ "where false" if not rows }}
{%- endmacro %}


{% macro _literal_in_lines(value) %}
    {% if value is not string or value | length <= 90 %}
        {{ return(dbt_confidence.literal(value)) }}
    {% endif %}
    {% set lines = [] %}
    {% for start in range(0, value | length, 90) %}
        {% do lines.append(dbt_confidence.literal(value[start : start + 90])) %}
    {% endfor %}
    {{ return(lines | join("\n|| ")) }}
{% endmacro %}
