{# What one probability adds to a distribution's entropy, in bits. #}
{% macro entropy_term(p) -%}
    case when {{ p }} > 0 then - ({{ p }}) * log2({{ p }}) else 0e0 end
{%- endmacro %}
