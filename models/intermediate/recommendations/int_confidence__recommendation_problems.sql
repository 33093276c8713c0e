{{ config(enabled=is_enabled()) }}

with
    unscored as (
        select is_simulated, recommendation_id, entity_id, finding, history_days, idle_days
        from {{ ref("dbt_confidence", "int_confidence__results") }}
        where scenarios is null
    ),

    scenarios as {{ inlined() }} (
        select * from {{ ref("dbt_confidence", "stg_confidence__scenarios") }}
    ),

    unpaired as (select recommendation_id from unscored where not is_simulated),

    -- Only what Python could not pair is searched row by row.
    suspects as (
        select *
        from scenarios
        semi join unpaired using (recommendation_id)
        union all
        select *
        from scenarios
        where recommendation_id is null
    ),

    scenario_problems as ({{ scenario_problems("suspects") }}),

    proposals as (
        select recommendation_id, entity_id, is_supplied, lacks_history
        from {{ ref("dbt_confidence", "int_confidence__proposals") }}
    ),

    entity_problems as (
        select recommendation_id, entity_id, problem_code as code, problem, problem_value as detail
        from proposals
        inner join {{ ref("dbt_confidence", "int_confidence__histories") }} using (entity_id)
        where problem_code is not null
        union all
        select recommendation_id, entity_id, 'no_history', 'there is no demand history', null
        from proposals
        where lacks_history
        union all
        select
            recommendation_id,
            entity_id,
            finding,
            'the demand history needs 28 days with real spend',
            'it has ' || cast(history_days as string)
        from unscored
        where finding = 'short_history'
        union all
        select
            recommendation_id,
            entity_id,
            finding,
            'the demand history is stale: it has no real spend in its last 8 weeks',
            'none for ' || cast(idle_days as string) || ' days'
        from unscored
        where finding = 'idle_history'
    ),

    problems as (
        select
            'confidence_scenarios' as input,
            recommendation_id,
            row_id,
            code,
            problem,
            value,
            problem as cause
        from scenario_problems
        union all
        select
            'confidence_demand_history',
            null,
            concat_ws(' / ', entity_id, cast(date as string)),
            problem_code,
            problem,
            problem_value,
            null
        from {{ ref("dbt_confidence", "stg_confidence__demand_history") }}
        where problem_code is not null
        union all
        select
            'confidence_proposals',
            recommendation_id,
            recommendation_id,
            problem_code,
            problem,
            problem_value,
            problem
        from {{ ref("dbt_confidence", "stg_confidence__proposals") }}
        where problem_code is not null
        union all
        select
            'confidence_proposals',
            recommendation_id,
            recommendation_id,
            code,
            problem,
            concat_ws(': ', entity_id, detail),
            concat('for ', entity_id, ', ', problem, coalesce(' (' || detail || ')', ''))
        from entity_problems
        union all
        select distinct
            'confidence_proposals',
            recommendation_id,
            recommendation_id,
            'shared_id',
            'the recommendation_id is in both confidence_scenarios and confidence_proposals',
            recommendation_id,
            'the recommendation_id is in two inputs'
        from proposals
        where is_supplied
    )

select
    input,
    cast(null as string) as model_id,
    nullif(row_id, '') as row_id,
    code,
    problem,
    value,
    recommendation_id,
    cause
from problems
