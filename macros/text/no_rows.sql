{# Stands in for a relation with these `columns`. #}
{% macro no_rows(columns) %}
    {{ return("(" ~ dbt_confidence.literal_row(columns) ~ "\nwhere false)") }}
{% endmacro %}


{# The select of a public table whose inputs are not set: the columns of its YAML, and no rows. #}
{% macro empty_table() %}
    {% set columns = dict(zip(model.columns, model.columns.values() | map(attribute="data_type"))) %}
    {{ return("select * from " ~ dbt_confidence.no_rows(columns) ~ " as unset") }}
{% endmacro %}
