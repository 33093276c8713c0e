{# A value of unknown type as a double. Through text, a 4-byte 0.7 stays 0.7. #}
{% macro exact_double(value) -%}
    case
        when typeof({{ value }}) in ('FLOAT', 'float')
        then try_cast(cast({{ value }} as string) as double)
        else try_cast({{ value }} as double)
    end
{%- endmacro %}
