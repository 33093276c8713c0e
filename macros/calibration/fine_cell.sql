{#
    The cell of a histogram that stands in for a sort of values from 0 to 1. Cells are a thousandth
    of a log-odds wide, so they still tell 0.99999 from 0.999999.
#}
{% macro fine_cell(value) -%}
    cast(floor(1000 * {{ dbt_confidence.log_odds(value, "1e-12") }}) as int)
{%- endmacro %}
