{% macro score_confidence(ps) -%}
    {%- set distribution = dbt_confidence.distribution_facts(ps) -%}
    case when {{ distribution.is_valid }} then {{ dbt_confidence.concentration(distribution) }} end
{%- endmacro %}


{% macro concentration(distribution) -%}
    {%- set size = distribution.size -%}
    {#- The mean of abs(i - (K - 1) / 2) over K levels, in closed form. -#}
    {%- set flat = "(floor(" ~ size ~ " * " ~ size ~ " / 4) / " ~ size ~ ")" -%}
    case
        when {{ size }} = 1
        then 1e0
        else
            {{ dbt_confidence.as_confidence("1 - (" ~ dbt_confidence._spread(distribution) ~ ")\n/ " ~ flat) }}
    end
{%- endmacro %}


{# The mean distance from the mode, which is the lowest of the likeliest levels. #}
{% macro _spread(distribution) -%}
    {%- set ps = distribution.ps -%}
    {%- if ps is string -%}
        {%- set mode = dbt_confidence.list_position(ps, distribution.top) -%}
        {%- set offsets = dbt_confidence.list_range("1 - " ~ mode, distribution.size ~ " - " ~ mode) -%}
        {{ dbt_confidence.list_dot(ps, dbt_confidence.list_map(offsets, "_offset", "cast(abs(_offset) as double)")) }}
    {%- else -%}
        case
            {%- for at_mode in ps %}
                {%- set mode = loop.index %}
                when true {% for later in ps[mode:] %} and {{ at_mode }} >= {{ later }} {% endfor %}
                then 0 {% for p in ps %} + {{ (loop.index - mode) | abs }} * {{ p }} {% endfor %}
            {%- endfor %}
        end
    {%- endif -%}
{%- endmacro %}
