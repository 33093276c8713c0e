{#
    A select with one row per row of `relation` and feature in `columns`: `keys`, slot, number,
    category. An embedding's number is its length. A select per feature would take the planner
    longer than the rows take to read.
#}
{% macro feature_values(relation, keys, columns, condition="true") -%}
    {%- set cells = [] -%}
    {%- for column in columns or [{"slot": ""}] -%}
        {%- set number = dbt_confidence.list_length(column.slot) if column.type == "embedding" else column.slot -%}
        {%- do cells.append(dbt_confidence.record({
            "slot": "'" ~ column.slot ~ "'",
            "number": "cast(" ~ (number if column.type in ["number", "embedding"] else "null") ~ " as double)",
            "category": column.slot if column.type == "category" else "cast(null as string)",
        })) -%}
    {%- endfor -%}
    select
        {{ keys | join(", ") }}, cell.slot as slot, cell.number as number, cell.category as category
    from
        (
            select
                {{ keys | join(", ") }},
                {{ dbt_confidence.unnest(dbt_confidence.list_of(cells)) }} as cell
            from {{ relation }}
            where {{ condition if columns else "false" }}
        ) as cells
{%- endmacro %}
