{# Half a log-odds wide. The offset keeps round probabilities, such as 0.5, off the edges. #}
{% macro probability_bin(p) -%}
    cast(floor(2 * {{ dbt_confidence.log_odds(p, "1e-5") }} + 0.123e0) as int)
{%- endmacro %}
