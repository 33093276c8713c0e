{# All that is wrong with `scenarios`, a step of rows from `read_scenarios`: `recommendation_id`, `row_id`, `code`, `problem`, `value`. #}
{% macro scenario_problems(scenarios) -%}
    with
        cells as (
            select
                recommendation_id,
                scenario_id,
                setting,
                min(profit) filter (where problem_code is null) as lowest,
                max(profit) filter (where problem_code is null) as highest,
                count(*) over (partition by recommendation_id, scenario_id) as settings
            from {{ scenarios }}
            where recommendation_id is not null and scenario_id is not null and setting is not null
            group by recommendation_id, scenario_id, setting
        ),

        recommendations as (
            select
                recommendation_id,
                count(distinct setting) as all_settings,
                bool_or(setting = 'current') as has_current,
                min(setting) as first_setting
            from cells
            group by recommendation_id
        )

    select distinct
        recommendation_id,
        concat_ws(' / ', recommendation_id, scenario_id, setting) as row_id,
        problem_code as code,
        problem,
        problem_value as value
    from {{ scenarios }}
    where problem_code is not null
    union all
    select
        recommendation_id,
        concat_ws(' / ', recommendation_id, scenario_id, setting),
        'conflicting_rows',
        'rows for this scenario and setting have different profits',
        cast(lowest as string) || ' and ' || cast(highest as string)
    from cells
    where lowest < highest
    union all
    select
        recommendation_id,
        concat_ws(' / ', recommendation_id, scenario_id, setting),
        'unpaired',
        'the scenario is unpaired: another setting has no row for it',
        cast(settings as string) || ' of ' || cast(all_settings as string) || ' settings'
    from cells
    inner join recommendations using (recommendation_id)
    where settings < all_settings
    union all
    select
        recommendation_id,
        recommendation_id,
        case when has_current then 'only_current' else 'no_current' end,
        case
            when has_current
            then 'there is no setting other than current'
            else 'there is no setting named current'
        end,
        first_setting
    from recommendations
    where not has_current or all_settings = 1
{%- endmacro %}
