{% macro choice_confidence(ps) -%}
    {%- set distribution = dbt_confidence.distribution_facts(ps) -%}
    case
        when {{ distribution.is_valid }}
        then {{ dbt_confidence.lead_over_chance(distribution.top, distribution.size) }}
    end
{%- endmacro %}


{% macro lead_over_chance(top, size) -%}
    {%- set lead = "(" ~ top ~ " * " ~ size ~ " - 1) / (" ~ size ~ " - 1)" -%}
    case when {{ size }} = 1 then 1e0 else {{ dbt_confidence.as_confidence(lead) }} end
{%- endmacro %}
