{#
    A select of the length that each of `embeddings` should have for each `owner` of training cases:
    the commonest among the cases that all models share (the owner ''), or else among its own.
#}
{% macro embedding_lengths(cases, embeddings) -%}
    select
        owner
        {%- for feature in embeddings %}
            ,
            coalesce(
                max(case when owner = '' then {{ feature.slot }}_length end) over (),
                {{ feature.slot }}_length
            ) as {{ feature.slot }}_length
        {%- endfor %}
    from
        (
            select
                owner
                {%- for feature in embeddings %}
                    ,
                    max_by(dimensions, cases * 1e9 + dimensions) filter (
                        where slot = '{{ feature.slot }}'
                    ) as {{ feature.slot }}_length
                {%- endfor %}
            from
                (
                    {%- for feature in embeddings %}
                        select
                            coalesce(model_id, '') as owner,
                            '{{ feature.slot }}' as slot,
                            {{ dbt_confidence.list_length(feature.slot) }} as dimensions,
                            count(*) as cases
                        from {{ cases }}
                        where {{ dbt_confidence.list_length(feature.slot) }} > 0
                        group by all {{ "union all" if not loop.last }}
                    {%- endfor %}
                ) as counted
            group by owner
        ) as commonest
{%- endmacro %}


{#
    A select of `step`, a `typed_rows` of `input`, with `bad_embedding`: the first fault in words, or
    null. A faulty embedding becomes null, so that the search never meets one. `cases` sets the lengths.
#}
{% macro checked_embeddings(step, input, features, cases, owner) -%}
    {%- set embeddings = features | selectattr("type", "eq", "embedding") | list -%}
    {%- if not embeddings -%} select *, cast(null as string) as bad_embedding from {{ step }}
    {%- else -%}
        {%- set slots = embeddings | map(attribute="slot") | list -%}
        with
            lengths as ({{ dbt_confidence.embedding_lengths(cases, embeddings) }}),

            with_faults as (
                select
                    {{ dbt_confidence.broadcast("own, shared") }} {{ step }}.*
                    {%- for slot in slots %}
                        ,
                        {{ dbt_confidence._embedding_fault(slot, "coalesce(own." ~ slot ~ "_length, shared." ~ slot ~ "_length)") }}
                        as {{ slot }}_fault
                    {%- endfor %}
                from {{ step }}
                left join lengths as own on {{ owner }} = own.owner
                left join lengths as shared on shared.owner = ''
            )

        select
            {{ dbt_confidence.all_but(slots | join(", ") ~ ", " ~ slots | join("_fault, ") ~ "_fault") }},
            {%- for slot in slots %}
                case when {{ slot }}_fault is null then {{ slot }} end as {{ slot }},
            {%- endfor %}
            coalesce(
                {%- for feature in embeddings %}
                    case
                        when {{ feature.is_used[input.name] }}
                        then
                            {{ dbt_confidence.literal(feature.name ~ " ") }}
                            || {{ feature.slot }}_fault
                    end,
                {%- endfor %}
                null
            ) as bad_embedding
        from with_faults
    {%- endif -%}
{%- endmacro %}


{% macro _embedding_fault(vector, expected) -%}
    {%- set length, limit = dbt_confidence.list_length(vector), dbt_confidence.limits().dimensions -%}
    {%- set lowest, highest = dbt_confidence.list_min(vector), dbt_confidence.list_max(vector) -%}
    case
        when {{ length }} > {{ limit }}
        then 'has ' || {{ length }} || ' dimensions, and the limit is {{ limit }}'
        when {{ length }} <> {{ expected }}
        then 'has ' || {{ length }} || ' dimensions, not ' || {{ expected }}
        when
            {{ dbt_confidence.list_count(vector) }} < {{ length }}
            or {{ lowest }} < -1e38
            or {{ highest }} > 1e38
        then 'holds a value that is not a finite number'
        when {{ length }} = 0 or ({{ lowest }} = 0 and {{ highest }} = 0)
        then 'is all zeros'
    end
{%- endmacro %}


{# For `first_problem`, after `checked_embeddings`. #}
{% macro embedding_check() %}
    {{ return(("bad_embedding", "bad_embedding is not null", "an embedding cannot be used", "bad_embedding")) }}
{% endmacro %}
