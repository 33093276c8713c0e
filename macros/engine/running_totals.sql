{#
    A select of `step` with `totals`: for each name, the sum of its SQL over the rows so far, within
    `partition_by`. `order_by` lists ascending columns without nulls, and must leave no ties.
#}
{% macro running_totals(step, totals, order_by, partition_by=[]) -%}
    {{ return(adapter.dispatch("running_totals", "dbt_confidence")(step, totals, order_by, partition_by)) }}
{%- endmacro %}


{% macro default__running_totals(step, totals, order_by, partition_by) -%}
    select
        *
        {%- for name, value in totals.items() %}
            , {{ "row_number()" if value == 1 else "sum(" ~ value ~ ")" }} over so_far as {{ name }}
        {%- endfor %}
    from {{ step }}
    window
        so_far as (
            {{ "partition by " ~ partition_by | join(", ") if partition_by }}
            order by {{ order_by | join(", ") }}
            rows unbounded preceding
        )
{%- endmacro %}


{# A window would pass a whole model through one task. This cuts the order into ranges at sampled
   keys, sums within each range, and adds the totals of the ranges before. #}
{% macro spark__running_totals(step, totals, order_by, partition_by) -%}
    {%- set key = "struct(" ~ (partition_by + order_by) | join(", ") ~ ")" -%}
    {%- set by_range = (partition_by + ["_range"]) | join(", ") -%}
    with
        cuts as (
            select collect_list(_key) as _cuts
            from (select {{ key }} as _key from {{ step }} order by xxhash64(_key), _key limit 63)
        ),

        ranged as (
            select
                {{ dbt_confidence.all_but("_cuts") }},
                size(filter(_cuts, _cut -> _cut <= {{ key }})) as _range
            from (select *, (select _cuts from cuts) as _cuts from {{ step }})
        ),

        earlier as (
            select
                {{ by_range }}
                {%- for name, value in totals.items() %}
                    ,
                    sum(sum({{ value }})) over (
                        {{ "partition by " ~ partition_by | join(", ") if partition_by }}
                        order by _range
                    )
                    - sum({{ value }}) as _before_{{ name }}
                {%- endfor %}
            from ranged
            group by {{ by_range }}
        )

    select
        {{ dbt_confidence.broadcast("earlier") }}
        {{ dbt_confidence.all_but("_range, _before_" ~ totals | join(", _before_")) }}
        {%- for name, value in totals.items() %}
            ,
            _before_{{ name }} + sum({{ value }}) over (
                partition by {{ by_range }}
                order by {{ order_by | join(", ") }}
                rows unbounded preceding
            ) as {{ name }}
        {%- endfor %}
    from ranged
    inner join earlier using ({{ by_range }})
{%- endmacro %}
