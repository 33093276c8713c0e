{# Checks for `first_problem` that `column` is an amount of money. Each shows the column `shown`. #}
{% macro amount_checks(column, is_required=true, is_signed=false) %}
    {% set is_bad = (column ~ " is null or " if is_required else "") ~ "abs(" ~ column ~ ") > 1e15" %}
    {% set words = " is missing or not" if is_required else " is not" %}
    {% set checks = [("bad_" ~ column, is_bad, column ~ words ~ " a number up to 10^15", "shown")] %}
    {% if not is_signed %}
        {% do checks.append(("negative_" ~ column, column ~ " < 0", column ~ " is negative", "shown")) %}
    {% endif %}
    {{ return(checks) }}
{% endmacro %}
