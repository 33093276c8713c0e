{# The ends of the 95% Wilson interval for a `rate` seen in `n` trials; null when n is 0. #}
{% macro wilson_low(rate, n) -%} {{ dbt_confidence._wilson(rate, n, "-", 0) }} {%- endmacro %}

{% macro wilson_high(rate, n) -%} {{ dbt_confidence._wilson(rate, n, "+", 1) }} {%- endmacro %}

{% macro _wilson(rate, n, sign, end) -%}
    {%- set z = 1.959963984540054 -%}
    {%- set p, n, z2 = "cast(" ~ rate ~ " as double)", "(" ~ n ~ ")", z * z ~ "e0" -%}
    case
        when {{ n }} > 0 and {{ p }} = {{ end }}
        then {{ end }}
        when {{ n }} > 0
        then
            (
                {{ n }} * {{ p }}
                + {{ z2 }}
                / 2 {{ sign }} {{ z }}e0
                * sqrt({{ n }} * {{ p }} * (1 - {{ p }}) + {{ z2 }} / 4)
            )
            / ({{ n }} + {{ z2 }})
    end
{%- endmacro %}
