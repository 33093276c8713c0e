{# The four formulas as functions of the public schema, for analysts who have no dbt. #}
{% macro store_confidence_functions() -%}
    {%- for name, parameters, body in [
        ("noul_confidence", "p", dbt_confidence.noul_confidence("p")),
        ("choice_confidence", "ps", dbt_confidence.choice_confidence("ps")),
        ("score_confidence", "ps", dbt_confidence.score_confidence("ps")),
        ("calibration_bin", "p, bins", dbt_confidence.calibration_bin("p", "bins")),
    ] if execute -%}
        {%- do dbt_confidence.store_function(this.replace_path(identifier=name), parameters, body) -%}
    {%- endfor -%}
{%- endmacro %}
