{# An aggregate: entities among the rows where `condition` holds, each of which stands for `rows`
   predictions. Intervals count each entity once. #}
{% macro count_entities(condition="true", rows="labelled") -%}
    (
        sum(case when {{ condition }} and repeated_entity_id is null then {{ rows }} else 0 end)
        + count(distinct case when {{ condition }} then repeated_entity_id end)
    )
{%- endmacro %}
