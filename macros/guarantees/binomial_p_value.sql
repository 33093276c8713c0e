{#
    The chance of at most `errors` errors in `n` trials that each fail at `rate`. Only terms within
    ten standard deviations and 40 more are summed: the rest are too small to change a double.
#}
{% macro binomial_p_value(errors, n, rate) -%}
    {%- set errors, n = "cast(" ~ errors ~ " as bigint)", "cast(" ~ n ~ " as bigint)" -%}
    {%- set rate = "cast(" ~ rate ~ " as double)" -%}
    {%- set mean = n ~ " * " ~ rate -%}
    {%- set reach = "\n(10 * sqrt(" ~ mean ~ " * (1 - " ~ rate ~ ")) + 40)\n" -%}
    {%- set first -%}
        cast(greatest(0, least({{ errors }}, {{ mean }}) - {{ reach }}) as bigint)
    {%- endset -%}
    {%- set term -%}
        exp(
            {{ dbt_confidence.log_factorial(n) }}
            - {{ dbt_confidence.log_factorial("_k") }}
            - {{ dbt_confidence.log_factorial(n ~ " - _k") }}
            + _k * ln({{ rate }})
            + ({{ n }} - _k) * ln(1 - {{ rate }})
        )
    {%- endset -%}
    {%- set terms = dbt_confidence.list_map(dbt_confidence.list_range(first, errors), "_k", term) -%}
    case
        when not coalesce({{ errors }} >= 0 and {{ n }} >= 0 and {{ rate }} between 0 and 1, false)
        then null
        when {{ errors }} >= least({{ n }}, {{ mean }} + {{ reach }}) or {{ rate }} = 0
        then 1e0
        when {{ rate }} = 1
        then 0e0
        else least(1e0, {{ dbt_confidence.list_sum(terms) }})
    end
{%- endmacro %}
