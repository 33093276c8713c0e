{# `name(arguments)`, on one line if that is short and else one to a line, for those who read the SQL. #}
{% macro sql_call(name, arguments) %}
    {% set line = arguments | join(", ") %}
    {% set is_short = line | length <= 80 and "\n" not in line %}
    {{ return(name ~ "(" ~ (line if is_short else "\n" ~ arguments | join(",\n") ~ "\n") ~ ")") }}
{% endmacro %}
