{# Those of `declared_edge_cases` that one feature's value can show. #}
{% macro feature_checks() %}
    {{ return(dict(dbt_confidence.declared_edge_cases().items() | selectattr("1.condition"))) }}
{% endmacro %}


{# The `value` of a check's rule, under the names that its condition uses. #}
{% macro check_parameters(check, value) %}
    {{ return(dict(zip(check.parameters, value)) if check.parameters else {check.rule: value}) }}
{% endmacro %}


{% macro is_missing_too_much(missing, features) -%}
    (2 * ({{ missing }}) > {{ features }})
{%- endmacro %}
