{# The edge cases that a row shows on its own, as a list. `features` is written as in the settings. #}
{% macro edge_case_flags(features) -%}
    {%- set allowed = {"features": dbt_confidence.declared_settings().prediction.features} -%}
    {%- do dbt_confidence.check_settings({"features": features}, allowed, "edge_case_flags") -%}
    {%- set checks = dbt_confidence.feature_checks().items() | rejectattr("1.needs_training") | list -%}
    {%- set tests, missing = {}, ["0"] -%}
    {%- for name, rules in dbt_confidence.rules_by_feature(features).items() -%}
        {%- set is_missing = dbt_confidence._is_missing(dbt_confidence.quote_name(name)) -%}
        {%- set number = dbt_confidence.finite("try_cast(" ~ dbt_confidence.quote_name(name) ~ " as double)") -%}
        {%- set own_checks = checks | selectattr("1.rule", "in", rules) | list -%}
        {%- do missing.append("cast(" ~ is_missing ~ " as int)") -%}
        {%- if rules.critical -%}
            {%- do tests.setdefault("missing_features", []).append(is_missing) -%}
        {%- endif -%}
        {%- if own_checks or rules.type == "number" -%}
            {%- do tests.setdefault("invalid_input", []).append(number ~ " is null and not " ~ is_missing) -%}
        {%- endif -%}
        {%- for type, check in own_checks -%}
            {%- set values = dbt_confidence.check_parameters(check, rules[check.rule]) -%}
            {%- do tests.setdefault(type, []).append(check.condition.format(number=number, **values)) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- do tests.setdefault("missing_features", []).append(
        dbt_confidence.is_missing_too_much(missing | join("\n+ "), features | length)
    ) -%}

    {%- set flags = [] -%}
    {%- for type in dbt_confidence.declared_edge_cases() if type in tests -%}
        {%- do flags.append("\ncase when " ~ tests[type] | join("\nor ") ~ " then '" ~ type ~ "' end") -%}
    {%- endfor -%}
    {{ dbt_confidence.list_filter(dbt_confidence.list_of(flags), "_flag", "_flag is not null") }}
{%- endmacro %}


{% macro _is_missing(value) -%}
    coalesce(
        lower(trim(cast({{ value }} as string)))
        in ('', 'nan', '-nan', 'inf', '-inf', 'infinity', '-infinity'),
        true
    )
{%- endmacro %}
