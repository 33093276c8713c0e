{# The form in which options, outcomes and categories are compared: trimmed, lower case, 3.0 as 3. #}
{% macro option_key(text) -%}
    {{ dbt_confidence.whole_number_key("lower(trim(" ~ text ~ "))") }}
{%- endmacro %}


{# 11.0 as 11, since data frames write whole numbers so. Other text stays: 4.10 is not 4.1. #}
{% macro whole_number_key(text) -%}
    case
        when {{ text }} not like '%.%0'
        then {{ text }}
        when {{ dbt_confidence.matches(text, "^-?[0-9]+[.]0+$") }}
        then split_part({{ text }}, '.', 1)
        else {{ text }}
    end
{%- endmacro %}
