{# After a step's `as`: run it anew wherever it is used, and do not hold its rows in memory. #}
{% macro inlined() -%} {{ return(adapter.dispatch("inlined", "dbt_confidence")()) }} {%- endmacro %}

{% macro default__inlined() -%} {{ return("not materialized") }} {%- endmacro %}

{% macro spark__inlined() -%} {{ return("") }} {%- endmacro %}


{# After `select`: the joined `step` is small, so copy it to every task. Spark cannot tell that of a
   computed step, and would gather all of a model's rows in one task to meet it. #}
{% macro broadcast(step) -%}
    {{ return(adapter.dispatch("broadcast", "dbt_confidence")(step)) }}
{%- endmacro %}

{% macro default__broadcast(step) -%} {{ return("") }} {%- endmacro %}

{% macro spark__broadcast(step) -%} {{ return("/*+ broadcast(" ~ step ~ ") */") }} {%- endmacro %}


{# An aggregate: the exact, interpolated quantile at a constant `share`. #}
{% macro quantile(value, share) -%}
    {{ return(adapter.dispatch("quantile", "dbt_confidence")(value, share)) }}
{%- endmacro %}

{% macro default__quantile(value, share) -%} quantile_cont({{ value }}, {{ share }}) {%- endmacro %}

{% macro spark__quantile(value, share) -%} percentile({{ value }}, {{ share }}) {%- endmacro %}


{# Stores a SQL expression as a function of the database, where the engine has such functions. #}
{% macro store_function(name, parameters, body) -%}
    {{ return(adapter.dispatch("store_function", "dbt_confidence")(name, parameters, body)) }}
{%- endmacro %}

{% macro default__store_function(name, parameters, body) -%}
    {% do run_query("create or replace macro " ~ name ~ "(" ~ parameters ~ ") as " ~ body) %}
{%- endmacro %}

{% macro spark__store_function(name, parameters, body) -%} {%- endmacro %}


{# In a select list: every column but `column`, which may be several. #}
{% macro all_but(column) -%}
    {{ return(adapter.dispatch("all_but", "dbt_confidence")(column)) }}
{%- endmacro %}

{% macro default__all_but(column) -%} * exclude ({{ column }}) {%- endmacro %}

{% macro spark__all_but(column) -%} {{ return("* except (" ~ column ~ ")") }} {%- endmacro %}
