{#
    A select of the rows of `neighbors`, with `similar_case_details` for those that have any: a JSON
    list of them, nearest first, each with its id, outcome and context.

    Each place in the list has a join of its own. Gathering the lists by `group by` would be shorter,
    but would hold every list at once.
#}
{% macro with_similar_case_details(neighbors, training_cases) -%}
    {%- set settings = dbt_confidence.settings() -%}
    {%- set most = ([settings] + settings.models.values() | list) | map(attribute="neighbors") | max | int -%}
    {%- set fields, slots = {"case_id": "case_id", "outcome": "outcome"}, [] -%}
    {%- for column in dbt_confidence.context_columns() if column.in_training and column.label | lower not in fields -%}
        {#- JSON has no NaN and no infinity. -#}
        {%- set value = dbt_confidence.finite(column.slot) if column.in_training.family in ["float", "double"] else column.slot -%}
        {%- do fields.update({column.label: "case when " ~ column.condition ~ " then " ~ value ~ " end"}) -%}
        {%- do slots.append(column.slot) -%}
    {%- endfor -%}
    with
        places as {{ dbt_confidence.inlined() }} (
            select
                model_id,
                neighbor_ids,
                {{ dbt_confidence.unnest(dbt_confidence.list_range(1, dbt_confidence.list_length("neighbor_ids"))) }}
                as place
            from {{ neighbors }}
        ),

        used as (
            select distinct
                model_id, place, {{ dbt_confidence.list_item("neighbor_ids", "place") }} as case_id
            from places
        ),

        cases as (
            select model_id as owner, {{ (["case_id", "outcome"] + slots) | join(", ") }}
            from {{ training_cases }}
            where problem is null
        ),

        -- A model's own case stands for a shared one with the same id.
        found as (
            select
                used.*
                {%- for name in ["outcome"] + slots %}
                    ,
                    case
                        when own.case_id is null then shared.{{ name }} else own.{{ name }}
                    end as {{ name }}
                {%- endfor %}
            from used
            left join cases as own on used.case_id = own.case_id and used.model_id = own.owner
            left join cases as shared on used.case_id = shared.case_id and shared.owner is null
        ),

        described as (
            select
                model_id,
                place,
                case_id,
                cast({{ dbt_confidence.json_object(fields) }} as string) as detail
            from found
        )

    select
        items.*,
        case
            when {{ dbt_confidence.list_length("neighbor_ids") }} > 0
            then
                '['
                || concat_ws(',' {%- for n in range(1, most + 1) %}, at_{{ n }}.detail {% endfor %})
                || ']'
        end as similar_case_details
    from {{ neighbors }} as items
    {%- for n in range(1, most + 1) %}
        left join
            (select * from described where place = {{ n }}) as at_{{ n }}
            on items.model_id = at_{{ n }}.model_id
            and {{ dbt_confidence.list_item("neighbor_ids", n) }} = at_{{ n }}.case_id
    {%- endfor %}
{%- endmacro %}
