{# ln(n!) for a whole number n of at least 0. #}
{% macro log_factorial(n) -%}
    {{ return(adapter.dispatch("log_factorial", "dbt_confidence")("(" ~ n ~ ")")) }}
{%- endmacro %}

{% macro default__log_factorial(n) -%} lgamma({{ n }} + 1e0) {%- endmacro %}

{% macro spark__log_factorial(n) -%}
    {#- `factorial` stops at 20. From there Stirling's series is right to 12 decimals. -#}
    case
        when {{ n }} <= 20
        then ln(factorial(cast({{ n }} as int)))
        else
            ({{ n }} + 0.5e0) * ln({{ n }})
            - {{ n }}
            + ln(2 * pi()) / 2
            + 1e0 / 12 / {{ n }}
            - pow({{ n }}, -3) / 360
            + pow({{ n }}, -5) / 1260
    end
{%- endmacro %}
