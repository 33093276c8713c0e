{# Says in the run's output what was wrong with the inputs. No warning, as --warn-error would stop on one. #}
{% macro print_problems() -%}
    {%- set query -%}
        select input, problem, count(*) as row_count, min(model_id) as model_id, count(row_id) = 0 as is_general
        from {{ this }}
        group by input, problem
        order by is_general desc, row_count desc, input, problem
        limit 10
    {%- endset -%}
    {%- for input, problem, rows, model_id, is_general in (run_query(query) if execute else []) -%}
        {%- set scope = "model " ~ model_id if is_general and model_id and rows == 1 else rows ~ (" row" if rows == 1 else " rows") -%}
        {%- do log(dbt_confidence.printable("dbt_confidence: " ~ input ~ ", " ~ scope ~ ": " ~ problem ~ ". See " ~ this.identifier ~ "."), info=true) -%}
    {%- endfor -%}
{%- endmacro %}
