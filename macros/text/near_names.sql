{# Whether two names differ only in case and separators, or are one number: YAML reads 4.10 as 4.1. #}
{% macro is_respelt(a, b) -%}
    (
        {{ dbt_confidence._bare(a) }} = {{ dbt_confidence._bare(b) }}
        or coalesce(try_cast({{ a }} as double) = try_cast({{ b }} as double), false)
    )
{%- endmacro %}


{# Whether one name may be a slip for the other. The first letters agree, as a prefix may negate. #}
{% macro is_near(a, b) -%}
    {%- set bare_a, bare_b = dbt_confidence._bare(a), dbt_confidence._bare(b) -%}
    (
        {{ dbt_confidence.is_respelt(a, b) }}
        or (
            greatest(length({{ a }}), length({{ b }})) >= 5
            and lower(left({{ a }}, 1)) = lower(left({{ b }}, 1))
            and levenshtein({{ bare_a }}, {{ bare_b }}) <= 2
        )
    )
{%- endmacro %}


{% macro is_part(part, whole) -%}
    (
        length({{ part }}) >= 3
        and instr({{ dbt_confidence._bare(whole) }}, {{ dbt_confidence._bare(part) }}) > 0
    )
{%- endmacro %}


{% macro _bare(name) -%} translate(lower({{ name }}), ' _-/', '') {%- endmacro %}
