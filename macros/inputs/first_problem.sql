{#
    The columns `problem_code`, `problem` and `problem_value`, from the first of `checks` that a row
    fails. Each check is (a code of its own, the condition of a bad row, the problem in words, the
    offending value). Logic reads the code, and only people read the words.
#}
{% macro first_problem(checks) -%}
    case
        {%- for code, condition, _, _ in checks %}
            when {{ condition }} then '{{ code }}'
        {% endfor %}
    end as problem_code,
    case
        problem_code
        {%- for code, _, words, _ in checks %}
            when '{{ code }}' then {{ dbt_confidence.literal(words) }}
        {%- endfor %}
    end as problem,
    case
        problem_code
        {%- for code, _, _, value in checks if value != "null" %}
            when '{{ code }}' then cast({{ value }} as string)
        {%- endfor %}
    end as problem_value
{%- endmacro %}
