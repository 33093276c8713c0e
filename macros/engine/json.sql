{# A JSON object from a dict of names and SQL expressions. #}
{% macro json_object(fields) -%}
    {{ return(adapter.dispatch("json_object", "dbt_confidence")(fields)) }}
{%- endmacro %}

{% macro default__json_object(fields) -%}
    json_object(
        {% for name, value in fields.items() %}
            {{ dbt_confidence.literal(name) }}, {{ value }}{{ ', ' if not loop.last }}
        {% endfor %}
    )
{%- endmacro %}

{% macro spark__json_object(fields) -%}
    to_json(
        named_struct(
            {% for name, value in fields.items() %}
                {{ dbt_confidence.literal(name) }}, {{ value }}{{ ', ' if not loop.last }}
            {% endfor %}
        ),
        map('ignoreNullFields', 'false')
    )
{%- endmacro %}


{# A MAP, a struct, JSON or JSON text as a map from text to text; null if it is no object. #}
{% macro text_map(value) -%}
    {{ return(adapter.dispatch("text_map", "dbt_confidence")(value)) }}
{%- endmacro %}

{% macro default__text_map(value) -%}
    try_cast(try_cast({{ value }} as json) as map(string, string))
{%- endmacro %}

{% macro spark__text_map(value) -%}
    {#- `to_json` takes no plain text, so the value goes through it inside an array. -#}
    from_json(get_json_object(to_json(array({{ value }})), '$[0]'), 'map<string, string>')
{%- endmacro %}


{# The value under a key of a map, else null. #}
{% macro map_item(map, key) -%}
    {{ return(adapter.dispatch("map_item", "dbt_confidence")(map, key)) }}
{%- endmacro %}

{% macro default__map_item(map, key) -%} map_extract_value({{ map }}, {{ key }}) {%- endmacro %}

{% macro spark__map_item(map, key) -%} try_element_at({{ map }}, {{ key }}) {%- endmacro %}
