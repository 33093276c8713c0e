{% macro predictions_from_map(relation, column, options=none) -%}
    {%- set column = dbt_confidence.quote_name(column) -%}
    with
        maps as (
            select
                {{ dbt_confidence.all_but(column) }}, {{ dbt_confidence.text_map(column) }} as _map
            from {{ relation }}
        ),

        keyed as (
            select
                *,
                {{ dbt_confidence.literal_list(options | map("string")) if options else dbt_confidence.ordered_keys("_map") }}
                as options
            from maps
        )

    select
        {{ dbt_confidence.all_but("_map") }},
        {{ dbt_confidence.numbers_under("_map", "options") }} as probabilities
    from keyed
{%- endmacro %}


{# The keys that have a value, in a fixed order: levels by number ("10" after "9"), then names. #}
{% macro ordered_keys(map) -%}
    {%- set keys = dbt_confidence.list_filter("map_keys(" ~ map ~ ")", "_key", dbt_confidence.map_item(map, "_key") ~ " is not null") -%}
    {%- set sortable -%}
        coalesce(lpad(cast(try_cast(_key as int) + 5000000000 as string), 10, '0'), 'zzzzzzzzzz') || _key
    {%- endset -%}
    {{ dbt_confidence.list_map(
        dbt_confidence.list_sort(dbt_confidence.list_map(keys, "_key", sortable)), "_sorted", "substr(_sorted, 11)"
    ) }}
{%- endmacro %}


{# The numbers under `keys`. A key that is left out has probability 0. #}
{% macro numbers_under(map, keys) -%}
    case
        when {{ map }} is not null
        then
            {{ dbt_confidence.list_map(keys, "_key", "try_cast(coalesce(" ~ dbt_confidence.map_item(map, "_key") ~ ", '0') as double)") }}
    end
{%- endmacro %}
