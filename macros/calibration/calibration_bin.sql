{#
    The 0-based bin of a probability: [start, end), the last one closed. `floor(p * bins)` puts 0.29
    in bin 28 of 100, so this finds the nearest edge and compares with it in p's own precision.
#}
{% macro calibration_bin(p, bins=10) -%}
    {%- set value = "try_cast(" ~ p ~ " as double)" -%}
    {%- set nearest = "floor(" ~ value ~ " * (" ~ bins ~ ") + 0.5e0)" -%}
    {%- set edge = nearest ~ " / (" ~ bins ~ ")" -%}
    cast(
        case
            when {{ value }} between 0 and 1 and ({{ bins }}) >= 1
            then
                least(
                    ({{ bins }}) - 1,
                    {{ nearest }} - cast(
                        {{ value }} < case
                            when typeof({{ p }}) in ('FLOAT', 'float')
                            then cast(cast({{ edge }} as float) as double)
                            else {{ edge }}
                        end as int
                    )
                )
        end as int
    )
{%- endmacro %}
