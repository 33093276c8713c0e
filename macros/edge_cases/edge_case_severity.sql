{% macro edge_case_severity(edge_case_type) -%}
    case
        {{ edge_case_type }}
        {%- for type, edge_case in dbt_confidence.declared_edge_cases().items() %}
            when '{{ type }}' then '{{ edge_case.severity }}'
        {%- endfor %}
    end
{%- endmacro %}
